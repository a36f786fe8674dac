"""Adds and moves events at any provider, each once even if Gofer is killed half-way."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gofer.services.base import preferences
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Connection
from gofer.services.base.text.jsontext import digest
from gofer.services.core.toolbox import Caller
from gofer.services.features.calendar.agenda import AgendaEntry, Span
from gofer.services.features.calendar.calendars import (
    CalendarAccounts,
    NewEvent,
    StoredEvent,
    WritableCalendar,
)


async def add(
    accounts: CalendarAccounts, caller: Caller, account: Connection, event: NewEvent
) -> AgendaEntry:
    async with accounts.writable.opened(caller.store, account) as calendar:
        return await calendar.add(event, _key(caller), is_retry=caller.resumed)


@asynccontextmanager
async def single_event(
    accounts: CalendarAccounts, store: Store, event_id: str
) -> AsyncIterator[tuple[WritableCalendar, StoredEvent]]:
    """Opens an event's calendar and finds the event. A whole series counts as not found."""
    account, own_id = await accounts.locate(store, event_id)
    if account is None:
        raise accounts.no_such_event(event_id)
    async with accounts.writable.opened(store, account) as calendar:
        event = await calendar.find(own_id, await store.read(preferences.timezone))
        if event is None or event.repeats:
            raise accounts.no_such_event(event_id)
        yield calendar, event


async def move(
    calendar: WritableCalendar,
    caller: Caller,
    event: StoredEvent,
    span: Span,
    *,
    notify_guests: bool = False,
) -> StoredEvent:
    """The event itself records the call and its old time, for `moved_from` to find in a replay."""
    note = " ".join([_key(caller), *event.entry.span.texts()])
    return await calendar.move(event, span, note, notify_guests=notify_guests)


def moved_from(event: StoredEvent, caller: Caller) -> Span | None:
    """The event's earlier time, if this very call has moved it already."""
    key, *times = event.move_note.split(" ")
    return Span.parse(times[0], times[1], event.entry.span.tz) if key == _key(caller) else None


def _key(caller: Caller) -> str:
    return digest([caller.store.owner, caller.call_id])[:32]
