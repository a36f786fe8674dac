"""Invitations that travel by mail."""

from typing import Any

import icalendar

from services.errors import GoferError

_METHODS = {"REQUEST": "Invitation", "CANCEL": "Cancellation", "REPLY": "Answer to an invitation"}
_FIELDS = {
    "DTSTART": "Starts",
    "DTEND": "Ends",
    "DURATION": "Lasts",
    "RRULE": "Repeats",
    "LOCATION": "Where",
    "ORGANIZER": "Organizer",
    "ATTENDEE": "Guests",
    "DESCRIPTION": "Notes",
}


def describe(text: str, name: str) -> str:
    try:
        calendar = icalendar.Calendar.from_ical(text.encode())
        kind = _METHODS.get(str(calendar.get("METHOD")).upper(), "Event")
        return "\n\n".join(_event(kind, event) for event in calendar.walk("VEVENT")) or text
    except ValueError as error:
        raise GoferError("unreadable", f"{name} is not a valid calendar: {error}") from None


def _event(kind: str, event: icalendar.Component) -> str:
    lines = [f"{label}: {_value(event[key])}" for key, label in _FIELDS.items() if key in event]
    return "\n".join([f"{kind}: {event.get('SUMMARY', '')}", *lines])


def _value(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if isinstance(value, icalendar.vCalAddress):
        answer = value.params.get("PARTSTAT")
        return f"{value.email} ({answer.lower()})" if answer else value.email
    if isinstance(value, dict):  # a rule
        return ";".join(f"{name}={_value(part)}" for name, part in value.items())
    return str(getattr(value, "dt", value))
