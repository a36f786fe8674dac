"""Parses a subscribed calendar, and answers questions about it. Both happen in the worker."""

import pickle
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from gofer.services.features.calendar.agenda import Agenda, Span


@dataclass(frozen=True)
class Feed:
    events: int
    problems: list[str]
    # The server only keeps these and hands them back, so they stay pickled, which is far smaller.
    items: bytes


def read(data: bytes, name: str, own: ZoneInfo, now: datetime) -> Feed:
    from gofer.services.features.calendar.ics import items

    file = items.read(data, name, own, now)
    return Feed(len(file.items), file.problems, pickle.dumps(file.items))


def agenda(feed: Feed, span: Span, calendar: str) -> Agenda:
    from gofer.services.features.calendar import occurrences

    return occurrences.within(pickle.loads(feed.items), feed.problems, span, calendar)
