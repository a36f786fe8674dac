"""Expands the events of an .ics file into the agenda entries of a span of time."""

from collections.abc import Iterator
from itertools import islice

from gofer.services.features.calendar.agenda import (
    DAY,
    MAX_ENTRIES,
    Agenda,
    AgendaEntry,
    Span,
    too_many,
)
from gofer.services.features.calendar.ics import event, items, series


def within(
    found: list[items.IcsItem], known_problems: list[str], span: Span, calendar: str
) -> Agenda:
    entries: list[AgendaEntry] = []
    problems = list(known_problems)
    for item in found:
        try:
            for each in item.events:
                entries += islice(_entries(each, span, calendar), MAX_ENTRIES + 1)
        except items.FAULTS as error:
            problems.append(item.problem(error))
        if len(entries) > MAX_ENTRIES:
            raise too_many()
    more = [f"and {len(problems) - 3} more"] if problems[3:] else []
    return Agenda(
        entries, [f"{calendar} has an unreadable event: {p}" for p in problems[:3]] + more
    )


def _entries(one: event.IcsEvent, span: Span, calendar: str) -> Iterator[AgendaEntry]:
    source, schedule = one.source, series.schedule_of(one.lines)
    if not schedule or source.name != "VEVENT":
        return
    for time in schedule.after(span.start - one.length - one.shift - DAY):
        if (start := one.later(time, one.shift)) >= span.end:
            return
        when = Span(start, one.later(start, one.length), span.tz, one.all_day)
        if span.overlaps(when):
            guests = [line.value.rpartition(":")[2] for line in source.all("ATTENDEE")]
            # An all-day event is free by default, since holidays and birthdays seldom say so.
            shown = source.word("TRANSP") or ("TRANSPARENT" if one.all_day else "OPAQUE")
            place = source.text("LOCATION")[:300]
            yield AgendaEntry(event.title(source), when, calendar, place, guests, shown == "OPAQUE")
