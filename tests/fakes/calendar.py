"""Google Calendar's API behind the Composio stand-in, and a web server for .ics files."""

import re
from copy import deepcopy
from datetime import datetime
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from starlette.requests import Request
from starlette.responses import Response

from tests.fakes.gmail import GoogleError, not_found

CALENDAR = "https://www.googleapis.com/calendar/v3"
PAGE = 2


def ics(*parts):
    """Each part is lines with | between them. One that has no BEGIN is an event."""
    whole = [
        p if p.startswith(("BEGIN", "METHOD")) else f"BEGIN:VEVENT|{p}|END:VEVENT" for p in parts
    ]
    text = "|".join(["BEGIN:VCALENDAR", "VERSION:2.0", *whole, "END:VCALENDAR", ""])
    return text.replace("|", "\r\n").encode()


class Site:
    def __init__(self):
        self.pages = {}  # Each path has bytes or a Response.
        self.requests = []

    async def __call__(self, scope, receive, send):
        self.requests.append(request := Request(scope))
        page = self.pages.get(request.url.path, Response(status_code=404))
        await (Response(page) if isinstance(page, bytes) else page)(scope, receive, send)


class FakeCalendar:
    def __init__(self, address="me@example.com"):
        self.address = address
        self.calendars = {}
        self.events = {}
        self.told = []  # These are the guests whom Google has mailed.
        self.writes = 0
        self.after_write = []  # Each is raised once a coming write has been made.
        self.add_calendar(address, primary=True)

    def add_calendar(self, key, **fields):
        usual = {"id": key, "summary": key, "accessRole": "owner", "selected": True}
        self.calendars[key], self.events[key] = usual | fields, {}

    def add(self, title, start, end, guests=(), calendar=None, **fields):
        events, form = self.events[calendar or self.address], "dateTime" if "T" in start else "date"
        event = {"id": f"event{len(events)}", "summary": title, "status": "confirmed"}
        event |= {"start": {form: start}, "end": {form: end}}
        event |= {"attendees": [{"email": guest} for guest in guests]} if guests else {}
        return events.setdefault(event["id"], event | fields)

    def live(self):
        return [e for e in self.events[self.address].values() if e["status"] != "cancelled"]

    async def __call__(self, gmail, method, path, params, body):
        parts = [self.address if p == "primary" else unquote(p) for p in path.split("/")[1:]]
        match method, *parts:
            case "GET", "users", "me", "calendarList":
                return _page(list(self.calendars.values()), params)
            case ("GET", "users", "me", "calendarList", key) | ("GET", "calendars", key):
                return self.calendars[key]
            case _, "calendars", key, *_ if key not in self.events:
                raise not_found()
            case "GET", "calendars", key, "events":
                assert params["singleEvents"] == "true"
                return _page([e for e in self.events[key].values() if _within(e, params)], params)
            case "POST", "calendars", key, "events":
                if not re.fullmatch("[a-v0-9]{5,1024}", body["id"]):
                    raise GoogleError(400, "Invalid resource id value.", "invalid")
                if body["id"] in self.events[key]:
                    raise GoogleError(409, "The requested identifier already exists.", "duplicate")
                return self._write(key, _patched({"status": "confirmed"}, body), params)
            case _, "calendars", key, "events", event_id if event_id in self.events[key]:
                event = self.events[key][event_id]
                if method == "GET":
                    return event
                changed = self._write(key, _patched(event, body or {"status": "cancelled"}), params)
                return changed if method == "PATCH" else None
        raise not_found()

    def _write(self, key, event, params):
        if any(("date" in event[end]) == ("dateTime" in event[end]) for end in ("start", "end")):
            raise GoogleError(400, "Invalid start time.", "invalid")
        self.events[key][event["id"]] = event
        self.writes += 1
        if params.get("sendUpdates") == "all":
            self.told += [guest["email"] for guest in event.get("attendees", [])]
        if self.after_write:
            raise self.after_write.pop(0)
        return event


def _patched(old, changes):
    new = deepcopy(old)
    for name, value in changes.items():
        new[name] = _patched(new.get(name, {}), value) if isinstance(value, dict) else value
    return {name: value for name, value in new.items() if value is not None}


def _within(event, params):
    def time(given):
        read = datetime.fromisoformat(given.get("dateTime") or given["date"])
        return read.replace(tzinfo=read.tzinfo or ZoneInfo(params["timeZone"]))

    low, high = (datetime.fromisoformat(params[name]) for name in ("timeMin", "timeMax"))
    return (
        event["status"] != "cancelled" and time(event["end"]) > low and time(event["start"]) < high
    )


def _page(items, params):
    at = int(params.get("pageToken", 0))
    more = {"nextPageToken": str(at + PAGE)} if items[at + PAGE :] else {}
    return {"items": items[at : at + PAGE], **more}
