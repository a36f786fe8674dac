"""Writes the invitation that a mail carries, and describes a received one in plain words."""

from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import icalendar

from gofer.services.base.errors import GoferError
from gofer.services.base.text import visible
from gofer.services.base.text.jsontext import digest
from gofer.services.features.calendar.agenda import DAY, Span
from gofer.services.features.calendar.ics import components, event, writer
from gofer.services.features.calendar.ics.components import Component, Property
from gofer.services.features.calendar.ics.zones import FileZones
from gofer.services.features.mail.mailbox import Contact
from gofer.services.features.mail.mime.headers import one_line

MAX_EVENTS = 100
_METHODS = {
    "REQUEST": "Invitation",
    "CANCEL": "Cancellation",
    "REPLY": "Answer to an invitation",
    "COUNTER": "Proposal of another time",
}
_TIMES = {
    "RECURRENCE-ID": "Only the occurrence of",
    "DTSTART": "Starts",
    "DTEND": "Ends",
    "DUE": "Due",
    "EXDATE": "Except",
    "RDATE": "Also",
}
_FIELDS = _TIMES | {
    "DURATION": "Lasts",
    "RRULE": "Repeats",
    "LOCATION": "Where",
    "ORGANIZER": "Organizer",
    "ATTENDEE": "Guests",
    "DESCRIPTION": "Notes",
    "COMMENT": "Comment",
}


@dataclass(frozen=True)
class MeetingRequest:
    """Its text says all that its attachment does, because the person approves the text."""

    title: str
    span: Span
    location: str
    notes: str
    organizer: Contact
    guests: list[Contact]

    def as_text(self) -> str:
        zone = "" if self.span.all_day else f" ({self.span.tz.key})"
        place = f"\nWhere: {self.location}" if self.location else ""
        return f"{self.notes}\n\n{self.title}\nWhen: {self.span.in_words()}{zone}{place}".strip()

    def as_ics(self, cause: str, now: datetime) -> bytes:
        span, meeting = self.span, icalendar.Event()
        start, end = (t.date() for t in span.local) if span.all_day else (span.start, span.end)
        meeting.add("UID", digest(cause)[:32])
        meeting.add("SEQUENCE", 0)
        for name, time in {"DTSTAMP": now.astimezone(UTC), "DTSTART": start, "DTEND": end}.items():
            meeting.add(name, time)
        texts = {"SUMMARY": self.title, "LOCATION": self.location, "DESCRIPTION": self.notes}
        for name, text in texts.items():
            if text:
                meeting.add(name, visible.clean(text))
        asked = {"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"}
        people = [("ORGANIZER", self.organizer, {}), *(("ATTENDEE", g, asked) for g in self.guests)]
        for role, person, more in people:
            called = {"CN": one_line(person.name)} if person.name else {}
            meeting.add(role, f"mailto:{person.address}", called | more)
        calendar = writer.new_calendar("REQUEST")
        calendar.add_component(meeting)
        return bytes(calendar.to_ical())


def describe(text: str, name: str) -> str:
    found = components.read(text, name)
    zones = FileZones(found, ZoneInfo("UTC"), datetime.now(UTC).year)
    kind = _METHODS.get(found[0].word("METHOD"), "Event")
    events = [each for each in found if each.name in ("VEVENT", "VTODO")]
    more = [f"And {len(events) - MAX_EVENTS} more."] if events[MAX_EVENTS:] else []
    return (
        "\n\n".join([*(_event(kind, each, zones) for each in events[:MAX_EVENTS]), *more]) or text
    )


def _event(kind: str, source: Component, zones: FileZones) -> str:
    kind = "To-do" if source.name == "VTODO" else kind
    kind = "Cancellation" if source.word("STATUS") == "CANCELLED" else kind
    lines = [f"{kind}: {source.text('SUMMARY')}"]
    for key, label in _FIELDS.items():
        try:
            value = ", ".join(_value(line, zones) for line in source.all(key))
        except (GoferError, OverflowError, ValueError) as error:
            value = f"{source.text(key)} ({error})"
        lines += [f"{label}: {value}"] if value else []
    return "\n".join(lines)


def _value(line: Property, zones: FileZones) -> str:
    if line.name in _TIMES:
        # An all-day event's DTEND is the day after its last.
        last_day = DAY * (line.name == "DTEND")
        return ", ".join(
            str(time) if isinstance(time, datetime) else f"{time - last_day} (all day)"
            for time in zones.times(line)
        )
    if line.name in ("ORGANIZER", "ATTENDEE"):
        address, answer = line.value.rpartition(":")[2], line.parameter("PARTSTAT")
        return f"{address} ({answer.lower()})" if answer else address
    return str(event.duration(line.value)) if line.name == "DURATION" else line.value
