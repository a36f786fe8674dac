"""Gofer with a journal that remembers nothing, to show that the checker notices."""

from gofer.server.cli import main
from gofer.services.base.storage import new_id
from gofer.services.core.toolbox.journal import Journal, JournalCall

if __name__ == "__main__":
    begin = Journal.__init__
    Journal.__init__ = lambda self, caller, record=None: begin(self, caller)
    Journal.identify = lambda self, tool, arguments: JournalCall(new_id(), tool, arguments)
    main()
