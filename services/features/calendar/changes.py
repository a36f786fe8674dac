"""Adding and moving Google events, each once even if Gofer stops half-way."""

import re
from dataclasses import dataclass, replace
from urllib.parse import quote
from zoneinfo import ZoneInfo

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.journal import digest
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.accounts.errors import ComposioError
from gofer.services.features.calendar.agenda import AgendaEntry, Span
from gofer.services.features.calendar.google import (
    CALENDARS,
    KIND,
    Google,
    Json,
    events_path,
    times_of,
)


@dataclass(frozen=True)
class Found:
    google: Google
    calendar: str
    event: Json
    tz: ZoneInfo

    @property
    def entry(self) -> AgendaEntry:
        return self.google.entry(self.event, self.calendar, self.tz)

    @property
    def path(self) -> str:
        return events_path(self.calendar, self.event["id"])

    async def reaches_others(self) -> bool:
        if self.entry.guests or self.calendar == "primary":
            return bool(self.entry.guests)
        listed = await self.google.call("GET", f"{CALENDARS}/{quote(self.calendar, safe='')}")
        return listed.get("accessRole") != "owner"

    def moved_from(self, caller: Caller) -> Span | None:
        """Where it was, if this very call has moved it."""
        kept = self.event.get("extendedProperties", {}).get("private", {}).get("goferMove", "")
        call, *span = kept.split(" ")
        return Span.parse(span[0], span[1], self.tz) if call == _mark(caller) else None

    def at(self, start: str, end: str | None) -> Span:
        """With no end, it keeps its length."""
        new, old = Span.parse(start, end, self.tz), self.entry.span
        if end or new.all_day != old.all_day:
            return new
        if not new.all_day:
            return replace(new, end=new.start + (old.end - old.start))
        first, days = new.local[0].date(), old.local[1].date() - old.local[0].date()
        return Span.of_days(first, first + days, self.tz)


async def account(connector: Connector, store: Store, address: str | None) -> Google:
    rows = await store.read(connections.listed, KIND)
    if not rows:
        fix = "It can be connected on the Connections page. Subscriptions cannot be changed."
        raise GoferError("not_connected", "No Google Calendar is connected.", fix=fix)
    if found := [row for row in rows if not address or row.name == address.strip().lower()]:
        return Google(connector, store, found[0])
    known = ", ".join(row.name for row in rows)
    raise GoferError("not_found", f"{address} is not connected.", fix=f"Accounts: {known}.")


async def find(connector: Connector, store: Store, event_id: str) -> Found:
    found = await look_up(connector, store, event_id)
    if found and not found.event.get("recurrence"):
        return found
    message = f"{event_id[:80]!r} is not an event in a Google Calendar, so nothing was changed."
    raise GoferError("not_found", message, fix="tools.calendar.events gives the ids.")


async def look_up(connector: Connector, store: Store, event_id: str) -> Found | None:
    parts = re.fullmatch(r"(\d+)~(.*@.*|primary)~([\w-]+)", event_id)
    for row in await store.read(connections.listed, KIND):
        if parts and str(row.id) == parts[1]:
            google = Google(connector, store, row)
            event = await _get(google, events_path(parts[2], parts[3]))
            if event and event.get("status") != "cancelled":
                return Found(google, parts[2], event, await store.read(preferences.timezone))
    return None


async def add(google: Google, caller: Caller, span: Span, fields: Json) -> AgendaEntry:
    event_id = _mark(caller)  # hexadecimal, which Google's ids allow
    path = events_path("primary", event_id)
    event = await _get(google, path) if caller.resumed else None
    if event is None:
        body = {"id": event_id, **{k: v for k, v in fields.items() if v}, **times_of(span)}
        tell = "all" if fields.get("attendees") else "none"
        try:
            event = await google.call("POST", events_path("primary"), body, sendUpdates=tell)
        except ComposioError as error:
            if not error.unknown and error.status != 409:
                raise
            if not (event := await _after_doubt(google, path)):
                raise _unknown("added") from None
    return google.entry(event, "primary", span.tz)


async def move(found: Found, caller: Caller, span: Span, *, tell: bool) -> Found:
    """The event itself records the call and its old time, for a replay to find."""
    kept = " ".join([_mark(caller), *found.entry.span.texts()])
    body = times_of(span) | {"extendedProperties": {"private": {"goferMove": kept}}}
    updates = "all" if tell else "none"
    try:
        event = await found.google.call("PATCH", found.path, body, sendUpdates=updates)
    except ComposioError as error:
        if not error.unknown:
            raise
        event = await _after_doubt(found.google, found.path) or found.event
        if not replace(found, event=event).moved_from(caller):
            raise _unknown("moved") from None
    return replace(found, event=event)


async def _get(google: Google, path: str) -> Json | None:
    try:
        return await google.call("GET", path)
    except GoferError as error:
        if error.code != "not_found":
            raise
        return None


async def _after_doubt(google: Google, path: str) -> Json | None:
    try:
        return await google.call("GET", path)
    except GoferError:
        return None


def _mark(caller: Caller) -> str:
    return digest([caller.store.owner, caller.call_id])[:32]


def _unknown(verb: str) -> GoferError:
    message = f"Google did not answer, so the event may or may not have been {verb}."
    return GoferError(
        "outcome_unknown", message, fix="Look with tools.calendar.events before retrying."
    )
