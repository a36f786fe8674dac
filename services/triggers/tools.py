"""The `triggers` tools."""

from itertools import islice
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import StringConstraints

from services import preferences
from services.errors import GoferError
from services.storage import Row, Tx
from services.toolbox import Caller, Shape, tool
from services.triggers import records
from services.triggers.recurrence import Schedule

Kind = Literal["reminder", "task"]
Payload = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Trigger(Shape):
    id: str
    kind: Kind
    payload: str
    status: Literal["active", "paused", "completed"]
    description: str
    """The stored schedule in words. Confirm this, not what you meant to store."""
    recurrence_rule: str | None
    timezone: str
    next_times: list[str]


@tool(effect="write")
def create(
    tx: Tx,
    caller: Caller,
    payload: Payload,
    kind: Kind = "reminder",
    start_time: str | None = None,
    recurrence_rule: str | None = None,
    timezone: str | None = None,
) -> Trigger:
    """Set a reminder or schedule a task, once or repeating.

    Args:
        payload: For a reminder, the text that the person will see. For a task, the instructions
            that you will get.
        kind: A reminder is only shown. A task wakes you to do some work.
        start_time: Local time, as "2027-03-01T09:00". It sets a rule's time of day.
        recurrence_rule: An RFC 5545 RRULE, as "FREQ=WEEKLY;BYDAY=MO,TH". Omit for once.
        timezone: An IANA name, only if not the person's own zone.
    """
    schedule = Schedule.parse(start_time, recurrence_rule, timezone or preferences.timezone(tx).key)
    values = {"kind": kind, "payload": payload, "agent_id": caller.agent_id, "status": "active"}
    return _view(tx, records.save(tx, None, values, schedule))


@tool(effect="read")
def list_(tx: Tx, include_completed: bool = False) -> list[Trigger]:
    """All reminders and tasks, whichever agent set them, soonest first."""
    return [_view(tx, row) for row in records.listed(tx, include_completed)]


@tool(effect="write")
def update(
    tx: Tx,
    id: str,
    payload: Payload | None = None,
    start_time: str | None = None,
    recurrence_rule: str | None = None,
    status: Literal["active", "paused"] | None = None,
) -> Trigger:
    """Change, pause or resume a trigger. What is omitted stays.

    Args:
        recurrence_rule: "" makes it fire once.
    """
    row = records.find(tx, id)
    schedule = None
    if start_time is not None or recurrence_rule is not None:
        rule = row.rule if recurrence_rule is None else recurrence_rule
        schedule = Schedule.parse(start_time or row.start, rule, row.timezone)
        status = status or ("paused" if row.status == "paused" else "active")
    values = {"payload": payload or row.payload, "status": status or row.status}
    return _view(tx, records.save(tx, row, values, schedule))


@tool(effect="write")
def delete(tx: Tx, id: str) -> None:
    """Cancel a reminder or a task for good."""
    records.remove(tx, records.find(tx, id))


@tool(effect="write", hidden=True)
def restore(tx: Tx, id: str, revision: str | None, before: dict[str, Any] | None) -> None:
    """Undo the change that made `revision`."""
    if not records.restore(tx, id, revision, before):
        raise GoferError("conflict", "That has changed again since, so it was left as it is.")


def _view(tx: Tx, row: Row) -> Trigger:
    schedule = records.schedule_of(row)
    times = []
    if row.next_trigger:
        times = [row.next_trigger, *islice(schedule.after(row.next_trigger), 2)]
    return Trigger(
        id=row.id,
        kind=row.kind,
        payload=row.payload,
        status=row.status,
        description=schedule.describe(),
        recurrence_rule=row.rule,
        timezone=row.timezone,
        next_times=[time.astimezone(ZoneInfo(row.timezone)).isoformat() for time in times],
    )
