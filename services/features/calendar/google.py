"""The calendar provider for Google Calendar, which is reached through Composio's proxy."""

import asyncio
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.composio import Composio
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.accounts.errors import ComposioError
from gofer.services.features.accounts.providers import ComposioProvider, public_id
from gofer.services.features.calendar.agenda import MAX_ENTRIES, Agenda, AgendaEntry, Span, too_many
from gofer.services.features.calendar.calendars import (
    NewEvent,
    StoredEvent,
    WritableCalendar,
    WritableCalendarProvider,
)

KIND = "googlecalendar"
API = "https://www.googleapis.com/calendar/v3"
CALENDARS = "/users/me/calendarList"
TEXTS = ("summary", "location", "description")
MAX_PAGES = 50
Json = dict[str, Any]


@dataclass
class GoogleCalendarProvider(WritableCalendarProvider, ComposioProvider[WritableCalendar]):
    connector: Connector

    title = "Google Calendar"

    async def account_name(self, composio: Composio, remote_id: str, user_id: str) -> str:
        primary = await composio.proxy(remote_id, user_id, "GET", f"{API}/calendars/primary")
        return str(primary["id"])

    async def open(self, store: Store, account: Connection) -> WritableCalendar:
        user_id = await store.write(connections.composio_user)
        return GoogleCalendar(await self.connector.composio(store), user_id, account)


@dataclass(frozen=True)
class GoogleCalendar:
    """One Google account. An event's own id is `CALENDAR~EVENT`."""

    composio: Composio
    user_id: str
    account: Connection

    async def agenda(self, span: Span) -> Agenda:
        """Reads the calendars that the person has ticked in Google Calendar."""
        found = Agenda()

        async def add(calendar: Json) -> None:
            name = calendar.get("summaryOverride") or calendar.get("summary") or calendar["id"]
            key = "primary" if calendar.get("primary") else calendar["id"]
            window = {"timeMin": span.start.isoformat(), "timeMax": span.end.isoformat()}
            try:
                events = await self._all_pages(
                    _path(key), singleEvents=True, timeZone=span.tz.key, **window
                )
            except GoferError as error:
                found.failed.append(f"{name} could not be read: {error}")
                return
            # An event in a colleague's calendar does not make the person busy.
            is_own = calendar.get("accessRole") in ("owner", "writer")
            for event in filter(_is_on_agenda, events):
                busy = is_own and event.get("transparency") != "transparent"
                found.entries.append(self._entry(event, key, span.tz, name, busy))

        listed = await self._all_pages(CALENDARS)
        await asyncio.gather(*(add(c) for c in listed if c.get("primary") or c.get("selected")))
        return found

    async def find(self, event_id: str, tz: ZoneInfo) -> StoredEvent | None:
        if not (parts := re.fullmatch(r"(.*@.*|primary)~([\w-]+)", event_id)):
            return None
        event = await self._get(_path(parts[1], parts[2]))
        if not event or event.get("status") == "cancelled":
            return None
        return self._stored(event, parts[1], tz)

    async def is_shared(self, event: StoredEvent) -> bool:
        calendar, _ = _split(event)
        if event.entry.guests or calendar == "primary":
            return bool(event.entry.guests)
        listed = await self._call("GET", f"{CALENDARS}/{quote(calendar, safe='')}")
        return listed.get("accessRole") != "owner"

    async def add(self, event: NewEvent, key: str, *, is_retry: bool) -> AgendaEntry:
        """The key becomes the event's id, so Google refuses a second copy."""
        path = _path("primary", key)
        added = await self._get(path) if is_retry else None
        if added is None:
            fields: Json = dict(zip(TEXTS, (event.title, event.location, event.notes), strict=True))
            fields["attendees"] = [{"email": guest} for guest in event.guests]
            body = {"id": key, **{k: v for k, v in fields.items() if v}, **_times(event.span)}
            updates = "all" if event.guests else "none"
            try:
                added = await self._call("POST", _path("primary"), body, sendUpdates=updates)
            except ComposioError as error:
                if not error.unknown and error.status != 409:
                    raise
                if not (added := await self._get_after_failure(path)):
                    raise _outcome_unknown("added") from None
        return self._entry(added, "primary", event.span.tz)

    async def move(
        self, event: StoredEvent, span: Span, note: str, *, notify_guests: bool
    ) -> StoredEvent:
        calendar, path = _split(event)[0], _path(*_split(event))
        body = _times(span) | {"extendedProperties": {"private": {"goferMove": note}}}
        updates = "all" if notify_guests else "none"
        try:
            moved = await self._call("PATCH", path, body, sendUpdates=updates)
        except ComposioError as error:
            if not error.unknown:
                raise
            moved = await self._get_after_failure(path) or {}
            if _move_note(moved) != note:
                raise _outcome_unknown("moved") from None
        return self._stored(moved, calendar, span.tz)

    async def delete(self, event: StoredEvent) -> None:
        await self._call("DELETE", _path(*_split(event)), sendUpdates="none")

    def _stored(self, event: Json, calendar: str, tz: ZoneInfo) -> StoredEvent:
        return StoredEvent(
            f"{calendar}~{event['id']}",
            self._entry(event, calendar, tz),
            [event.get(name, "") for name in TEXTS],
            bool(event.get("recurrence")),
            _move_note(event),
        )

    def _entry(
        self, event: Json, calendar: str, tz: ZoneInfo, name: str = "", busy: bool = True
    ) -> AgendaEntry:
        event_id = public_id(self.account, f"{calendar}~{event['id']}")
        title, place = event.get("summary") or "(No title)", event.get("location", "")
        name = name or (self.account.name if calendar == "primary" else calendar)
        guests = self._guests(event)
        return AgendaEntry(title, _span(event, tz), name, place, guests, busy, event_id)

    def _guests(self, event: Json) -> list[str]:
        """Everyone else who would see a change, which includes another organizer."""
        people = [*event.get("attendees", []), event.get("organizer", {"self": True})]
        others = {p.get("email", "unnamed").lower() for p in people if not p.get("self")}
        hidden = ["others, whom Google does not list"] if event.get("attendeesOmitted") else []
        return sorted(others - {self.account.name}) + hidden

    async def _call(self, method: str, path: str, body: Json | None = None, **params: Any) -> Json:
        answer: Json = await self.composio.proxy(
            connections.remote_id(self.account),
            self.user_id,
            method,
            API + path,
            params=params,
            body=body,
        )
        return answer

    async def _get(self, path: str) -> Json | None:
        try:
            return await self._call("GET", path)
        except GoferError as error:
            if error.code != "not_found":
                raise
            return None

    async def _get_after_failure(self, path: str) -> Json | None:
        """Looks whether a write that got no answer was made. None means that it cannot be told."""
        try:
            return await self._call("GET", path)
        except GoferError:
            return None

    async def _all_pages(self, path: str, **params: Any) -> list[Json]:
        found, token = [], None
        for _ in range(MAX_PAGES):
            page = await self._call("GET", path, maxResults=250, pageToken=token, **params)
            found += page.get("items", [])
            if len(found) > MAX_ENTRIES:
                break
            if not (token := page.get("nextPageToken")):
                return found
        raise too_many()


def _split(event: StoredEvent) -> tuple[str, str]:
    """Google's ids of the calendar and of the event."""
    calendar, _, event_id = event.id.rpartition("~")
    return calendar, event_id


def _path(calendar: str, event: str = "") -> str:
    path = f"/calendars/{quote(calendar, safe='')}/events"
    return f"{path}/{quote(event, safe='')}" if event else path


def _span(event: Json, tz: ZoneInfo) -> Span:
    start, end = event["start"], event["end"]
    if start.get("date"):
        return Span.of_days(date.fromisoformat(start["date"]), date.fromisoformat(end["date"]), tz)
    begins, ends = (datetime.fromisoformat(e["dateTime"]).astimezone(UTC) for e in (start, end))
    return Span(begins, ends, tz)


def _times(span: Span) -> Json:
    """A patch keeps the fields that it omits, so the unused one of date and dateTime is null."""
    return {
        name: {"date": str(time.date()), "dateTime": None, "timeZone": None}
        if span.all_day
        else {"date": None, "dateTime": time.isoformat(), "timeZone": span.tz.key}
        for name, time in zip(("start", "end"), span.local, strict=True)
    }


def _move_note(event: Json) -> str:
    return str(event.get("extendedProperties", {}).get("private", {}).get("goferMove", ""))


def _is_on_agenda(event: Json) -> bool:
    answers = [p.get("responseStatus") for p in event.get("attendees", []) if p.get("self")]
    off = event.get("status") == "cancelled" or "declined" in answers
    return not off and event.get("eventType") != "workingLocation"


def _outcome_unknown(verb: str) -> GoferError:
    message = f"Google did not answer, so the event may or may not have been {verb}."
    return GoferError(
        "outcome_unknown", message, fix="Look with tools.calendar.events before retrying."
    )
