"""Notes which of the links that a script hands on came from outside, and not from its model."""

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
        self._handed_on: list[str] = []

    async def call(self, journal: Journal, path: str, arguments: Any) -> Answer:
        """The toolbox's answer, with no wait after it, so that answers keep their order."""
        self._hand_on(arguments)
        answer = await self._toolbox.call(journal, path, arguments)
        found = self._from_calendar if path.startswith("calendar.") else self._quoted
        found.update(self._toolbox.catalog.quoted(path, arguments, answer.value))
        return answer

    def keep(self, tx: Tx, result: ScriptResult) -> None:
        self._hand_on([result.output, result.stdout, result.variables])
        from_events = self._from_calendar.intersection(self._handed_on)
        written = _written_to_calendar(tx) if from_events else ""
        known = self._quoted | {link for link in from_events if link not in written}
        handed_on = [link for link in dict.fromkeys(self._handed_on) if link in known]
        addresses.keep(tx, handed_on[-MAX_KEPT:])

    def _hand_on(self, value: Any) -> None:
        if self._quoted or self._from_calendar:
            self._handed_on += links.links_in(jsontext.dumps(value))


def _written_to_calendar(tx: Tx) -> str:
    """An agent can put any address in an event, and read it back."""
    by_agents = calls.c.tool.startswith("calendar.")
    rows = tx.all(calls, by_agents, effect="write", order=calls.c.id.desc(), limit=RECENT_EVENTS)
    return jsontext.dumps([row.arguments for row in rows])
