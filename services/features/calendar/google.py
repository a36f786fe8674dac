"""Google Calendar, through Composio's proxy."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Row, Store
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.composio import Composio
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.calendar.agenda import MAX_ENTRIES, Agenda, AgendaEntry, Span, too_many

KIND = "googlecalendar"
API = "https://www.googleapis.com/calendar/v3"
CALENDARS = "/users/me/calendarList"
MAX_PAGES = 50
Json = dict[str, Any]


async def address_of(composio: Composio, account_id: str) -> str:
    return str((await composio.proxy(account_id, "GET", f"{API}/calendars/primary"))["id"])


@dataclass(frozen=True)
class Google:
    """One account. An event's id is `ACCOUNT~CALENDAR~EVENT`."""

    connector: Connector
    store: Store
    account: Row

    async def call(self, method: str, path: str, body: Json | None = None, **params: Any) -> Json:
        composio, account = await self.connector.composio(self.store), self.account
        async with connections.in_use(self.store, account):
            answer: Json = await composio.proxy(
                account.remote_id, method, API + path, params=params, body=body
            )
        return answer

    async def agenda(self, span: Span) -> Agenda:
        """From the calendars that are ticked in Google Calendar."""
        found = Agenda()

        async def add(calendar: Json) -> None:
            name = calendar.get("summaryOverride") or calendar.get("summary") or calendar["id"]
            key = "primary" if calendar.get("primary") else calendar["id"]
            window = {"timeMin": span.start.isoformat(), "timeMax": span.end.isoformat()}
            try:
                events = await self._all(
                    events_path(key), singleEvents=True, timeZone=span.tz.key, **window
                )
            except GoferError as error:
                found.failed.append(f"{name} could not be read: {error}")
                return
            is_own = calendar.get("accessRole") in ("owner", "writer")  # not a colleague's
            for event in filter(_is_on, events):
                busy = is_own and event.get("transparency") != "transparent"
                found.entries.append(self.entry(event, key, span.tz, name, busy))

        listed = await self._all(CALENDARS)
        await asyncio.gather(*(add(c) for c in listed if c.get("primary") or c.get("selected")))
        return found

    def entry(
        self, event: Json, key: str, tz: ZoneInfo, name: str = "", busy: bool = True
    ) -> AgendaEntry:
        event_id = f"{self.account.id}~{key}~{event['id']}"
        title, place = event.get("summary") or "(No title)", event.get("location", "")
        name = name or (self.account.name if key == "primary" else key)
        return AgendaEntry(
            title, span_of(event, tz), name, place, self.guests(event), busy, event_id
        )

    def guests(self, event: Json) -> list[str]:
        """Everyone else who would see a change."""
        people = [*event.get("attendees", []), event.get("organizer", {"self": True})]
        others = {p.get("email", "unnamed").lower() for p in people if not p.get("self")}
        hidden = ["others, whom Google does not list"] if event.get("attendeesOmitted") else []
        return sorted(others - {self.account.name}) + hidden

    async def _all(self, path: str, **params: Any) -> list[Json]:
        found, token = [], None
        for _ in range(MAX_PAGES):
            page = await self.call("GET", path, maxResults=250, pageToken=token, **params)
            found += page.get("items", [])
            if len(found) > MAX_ENTRIES:
                break
            if not (token := page.get("nextPageToken")):
                return found
        raise too_many()


def events_path(calendar: str, event: str = "") -> str:
    path = f"/calendars/{quote(calendar, safe='')}/events"
    return f"{path}/{quote(event, safe='')}" if event else path


def span_of(event: Json, tz: ZoneInfo) -> Span:
    start, end = event["start"], event["end"]
    if start.get("date"):
        return Span.of_days(date.fromisoformat(start["date"]), date.fromisoformat(end["date"]), tz)
    begins, ends = (datetime.fromisoformat(e["dateTime"]).astimezone(UTC) for e in (start, end))
    return Span(begins, ends, tz)


def times_of(span: Span) -> Json:
    """A patch keeps what it does not name, so the form that is not used is set to null."""
    return {
        name: {"date": str(time.date()), "dateTime": None, "timeZone": None}
        if span.all_day
        else {"date": None, "dateTime": time.isoformat(), "timeZone": span.tz.key}
        for name, time in zip(("start", "end"), span.local, strict=True)
    }


def _is_on(event: Json) -> bool:
    answers = [p.get("responseStatus") for p in event.get("attendees", []) if p.get("self")]
    off = event.get("status") == "cancelled" or "declined" in answers
    return not off and event.get("eventType") != "workingLocation"
