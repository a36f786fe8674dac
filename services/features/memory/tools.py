"""The `memory` tools, with which both agents and the page search the past."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import LogEntry
from gofer.services.core.chat import roster
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.features import activity
from gofer.services.features.memory.search.finder import Hit, LogSearch
from gofer.services.features.triggers.recurrence import parse_time

TEXT_CHARS = 2000
NEIGHBOUR_CHARS = 300


class Passage(Shape):
    id: int
    text: str
    timestamp: str
    tag: str
    """Only a user_message is the person's own words."""
    agent: str | None
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Memory:
    finder: LogSearch

    @tool(effect="read")
    async def search(
        self,
        caller: Caller,
        query: str = "",
        from_: str | None = None,
        to: str | None = None,
        limit: Annotated[int, Field(ge=1, le=500)] = 10,
    ) -> list[Passage]:
        """Search the whole conversation and every agent's log, by words, local times or both."""
        return await self.find(caller, query, {"from": from_, "to": to}, limit)

    async def find(
        self, caller: Caller, query: str, period: dict[str, str | None], limit: int
    ) -> list[Passage]:
        """`period` holds the start and the end, under the names to use for them in an error."""
        start, end = period.items()
        zone, now = await caller.store.read(preferences.timezone), caller.store.db.clock()
        since, until = _time(*start, zone, now, False), _time(*end, zone, now, True)
        hits = await self.finder.find(caller.store, query, since=since, until=until, limit=limit)
        return await caller.store.read(lambda tx: [_passage(tx, hit, zone) for hit in hits])

    @tool(effect="read", listed=False)
    async def activity(
        self,
        caller: Caller,
        agent: str | None = None,
        status: str | None = None,
        tool: str | None = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
    ) -> list[dict[str, Any]]:
        """The history of what agents did, newest first: runs, their scripts, tool calls and cost.

        Args:
            status: done, failed, stopped or waiting.
            tool: Only runs that called this tool, such as "mail.archive".
        """

        def read(tx: Tx) -> list[dict[str, Any]]:
            found = activity.find_runs(tx, agent=agent, status=status, tool=tool, limit=limit)
            return [dict(activity.detail(tx, run["id"])) for run in found]

        return await caller.store.read(read)


def _time(
    field: str, text: str | None, zone: ZoneInfo, now: datetime, is_end: bool
) -> datetime | None:
    if not (text := (text or "").strip()):
        return None
    if text.lower() == "now":
        return now + timedelta(seconds=1)
    try:
        whole_day = is_end and re.fullmatch(r"\d{4}-\d\d-\d\d", text)
        return parse_time(f"{text}T23:59:59" if whole_day else text, zone)
    except GoferError:
        message = f'`{field}` must be a local time such as "2027-03-01T18:00", a date, or "now".'
        plain = f"“{text[:80]}” is not a date or a time."
        raise GoferError("invalid_arguments", message, plain=plain) from None


def _passage(tx: Tx, hit: Hit, zone: ZoneInfo) -> Passage:
    def beside(row: LogEntry | None) -> str | None:
        return log.cut(row.text, NEIGHBOUR_CHARS) if row else None

    entry = hit.entry
    return Passage(
        id=entry.id,
        text=log.cut(entry.text, TEXT_CHARS),
        timestamp=entry.created_at.astimezone(zone).isoformat(timespec="seconds"),
        tag=entry.tag,
        agent=roster.name_of(tx, entry.agent_id) if entry.agent_id else None,
        before=beside(hit.before),
        after=beside(hit.after),
    )
