"""The tools that tell what is on, and what time is free, in all of the person's calendars."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Connection
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.features.calendar import agenda
from gofer.services.features.calendar.agenda import MAX_DAYS, Agenda, AgendaEntry, Span
from gofer.services.features.calendar.calendars import CalendarAccounts


class Event(Shape):
    id: str | None
    title: str
    start: str
    end: str
    location: str
    guests: list[str]
    calendar: str


class Events(Shape):
    events: list[Event]
    failed: list[str]


class Slot(Shape):
    start: str
    end: str


class FreeTime(Shape):
    free: list[Slot]
    failed: list[str]


class AgendaTools:
    def __init__(self, accounts: CalendarAccounts) -> None:
        self._accounts = accounts

    @tool(effect="read", quotes=itemgetter("events"))
    async def events(self, caller: Caller, from_: str, to: str) -> Events:
        """All calendars. Times are local; a date alone is that whole day. Report any `failed`."""
        found = await self._agenda(caller.store, await _window(caller.store, from_, to))
        entries = sorted(found.entries, key=lambda e: (e.span.start, e.span.end, e.title))
        return Events(events=list(map(view, entries)), failed=found.failed)

    @tool(effect="read")
    async def free_time(
        self,
        caller: Caller,
        from_: str,
        to: str,
        minutes: Annotated[int, Field(ge=1, le=MAX_DAYS * 1440)],
        hours: str | None = None,
    ) -> FreeTime:
        """Gaps of at least `minutes`, within each day's `hours`, as "09:00-17:00"."""
        span = await _window(caller.store, from_, to)
        found = await self._agenda(caller.store, span)
        soon = caller.store.db.clock().replace(second=0, microsecond=0) + timedelta(minutes=1)
        coming = replace(span, start=max(span.start, soon))
        gaps = agenda.free_spans(found.entries, coming, timedelta(minutes=minutes), hours)
        slots = [Slot(start=start, end=end) for start, end in map(Span.texts, gaps)]
        return FreeTime(free=slots, failed=found.failed)

    async def _agenda(self, store: Store, span: Span) -> Agenda:
        rows = await self._accounts.all(store)
        if not rows:
            fix = "One can be connected on the Connections page."
            raise GoferError("not_connected", "No calendar is connected.", fix=fix)
        each = await asyncio.gather(*(self._one(store, row, span) for row in rows))
        failed = [failure for one in each for failure in one.failed]
        return Agenda([entry for one in each for entry in one.entries], failed)

    async def _one(self, store: Store, row: Connection, span: Span) -> Agenda:
        try:
            async with self._accounts.opened(store, row) as calendar:
                return await calendar.agenda(span)
        except GoferError as error:
            return Agenda(failed=[f"{row.name} could not be read: {error}"])


def view(entry: AgendaEntry) -> Event:
    start, end = entry.span.texts()
    same = {
        name: getattr(entry, name) for name in ("id", "title", "location", "guests", "calendar")
    }
    return Event(start=start, end=end, **same)


async def _window(store: Store, start: str, end: str) -> Span:
    span = Span.parse(start, end, await store.read(preferences.timezone), store.db.clock())
    if (span.end - span.start).days > MAX_DAYS:
        raise GoferError("invalid_arguments", f"Ask for at most {MAX_DAYS} days at a time.")
    return span
