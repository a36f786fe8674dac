"""Works out in the worker what importing a file would make, before anything is stored."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from gofer.services.base.errors import GoferError
from gofer.services.features.calendar.ics import items, reminders
from gofer.services.features.calendar.ics.items import IcsItem
from gofer.services.features.calendar.ics.reminders import Reminder

MAX_REMINDERS = 20_000
Plan = list[tuple[IcsItem, list[Reminder]]]


def of_file(data: bytes, name: str, own: ZoneInfo, now: datetime) -> tuple[Plan, list[str]]:
    """Each item with its reminders, and the problems of those that cannot be imported."""
    reading, plan, count = items.read(data, name, own, now), [], 0
    problems = list(reading.problems)
    for item in reading.items:
        try:
            wanted = [
                r
                for event in item.events
                for r in reminders.reminders_for(event, reading.zones, now)
            ]
        except items.FAULTS as error:
            problems.append(item.problem(error))
            continue
        plan.append((replace(item, events=[]), wanted))  # The server needs no raw lines.
        if (count := count + sum(bool(each.schedule) for each in wanted)) > MAX_REMINDERS:
            message = f"{name} would make over {MAX_REMINDERS:,} reminders, so none was made."
            raise GoferError("too_large", message, fix="Split it, or subscribe to it instead.")
    return plan, problems
