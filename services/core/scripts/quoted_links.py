"""Records the links that a script got from its tools and passed on, as no model made them up."""

from typing import Any

from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import calls
from gofer.services.base.text import jsontext, links
from gofer.services.core.chat import addresses
from gofer.services.core.sandbox import Answer, ScriptResult
from gofer.services.core.toolbox import Journal, Toolbox

MAX_KEPT = 200
RECENT_EVENTS = 500


class QuotedLinks:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._quoted: set[str] = set()
        self._from_calendar: set[str] = set()
        self._passed_on: list[str] = []

    async def call(self, journal: Journal, path: str, arguments: Any) -> Answer:
        """Calls the toolbox. Nothing may be awaited after that, or answers could change order."""
        self._note_passed_on(arguments)
        answer = await self._toolbox.call(journal, path, arguments)
        found = self._from_calendar if path.startswith("calendar.") else self._quoted
        found.update(self._toolbox.catalog.quoted(path, arguments, answer.value))
        return answer

    def keep(self, tx: Tx, result: ScriptResult) -> None:
        self._note_passed_on([result.output, result.stdout, result.variables])
        from_events = self._from_calendar.intersection(self._passed_on)
        written = _written_to_calendar(tx) if from_events else ""
        known = self._quoted | {link for link in from_events if link not in written}
        passed_on = [link for link in dict.fromkeys(self._passed_on) if link in known]
        addresses.keep(tx, passed_on[-MAX_KEPT:])

    def _note_passed_on(self, value: Any) -> None:
        if self._quoted or self._from_calendar:
            self._passed_on += links.links_in(jsontext.dumps(value))


def _written_to_calendar(tx: Tx) -> str:
    """What agents wrote to calendars. Reading such an address back must not make it trusted."""
    by_agents = calls.c.tool.startswith("calendar.")
    rows = tx.all(calls, by_agents, effect="write", order=calls.c.id.desc(), limit=RECENT_EVENTS)
    return jsontext.dumps([row.arguments for row in rows])
