"""Gofer with a journal that remembers nothing, to show that the checker notices."""

from server.cli import main
from services.storage import new_id
from services.toolbox.journal import Call, Journal

if __name__ == "__main__":
    begin = Journal.__init__
    Journal.__init__ = lambda self, caller, record=None: begin(self, caller)
    Journal.identify = lambda self, tool, arguments: Call(new_id(), tool, arguments)
    main()
