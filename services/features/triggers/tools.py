"""The `triggers` tools, which set, change and list reminders and scheduled work."""

import re
from itertools import islice
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, StringConstraints

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import MissedRule, Trigger, TriggerKind, TriggerStatus
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.features.mail import query
from gofer.services.features.triggers import (
    approval_rules,
    card_wording,
    firings,
    records,
    runaway,
    undo,
)
from gofer.services.features.triggers.recurrence import Schedule, parse_time, zone

Payload = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_MAIL_OR_TIME = "A reminder or a task waits either for mail or for a time, and keeps to that."
_OFFSET = re.compile(r"[T ]\d.*(Z|[+-]\d\d(:?\d\d)?)\s*$", re.IGNORECASE)


class TriggerInfo(Shape):
    model_config = ConfigDict(title="Trigger")  # The name that models see.

    id: str
    kind: TriggerKind
    payload: str
    status: TriggerStatus
    description: str
    """The stored schedule in words. Confirm this, not what you meant to store."""
    recurrence_rule: str | None
    timezone: str
    next_times: list[str]


@tool(effect="write", standing=approval_rules.for_create, card=card_wording.for_create)
def create(
    tx: Tx,
    caller: Caller,
    payload: Payload,
    kind: TriggerKind = "reminder",
    start_time: Line | None = None,
    recurrence_rule: str | None = None,
    timezone: Line | None = None,
    if_missed: MissedRule = "once",
    when_mail: Line | None = None,
    once: bool = False,
    unless_mail: Line | None = None,
    title: Line | None = None,
) -> TriggerInfo:
    """Set a reminder or schedule work, once or repeating.

    Args:
        payload: A reminder's text, which is only shown; a task's instructions to you; or a
            script's TypeScript, which costs nothing and is reported only if it returns something.
        start_time: Local time, as "2027-03-01T09:00". It sets a rule's time of day.
        recurrence_rule: An RFC 5545 RRULE, as "FREQ=WEEKLY;BYDAY=MO,TH". Omit for once.
        timezone: An IANA name to pin it to. Omit to follow the person.
        if_missed: After downtime: fire once, late; not at all; or for each time.
        when_mail: In place of a time: fire when new mail matches this search; `once`, or always.
        unless_mail: Stay silent if mail matching this search comes between now and then.
        title: What a task or a script is called, for the person.
    """
    values: dict[str, Any] = dict(
        kind=kind, payload=payload, title=title, if_missed=if_missed, once=once
    )
    values |= {
        "agent_id": caller.agent_id,
        "status": "active",
        "generation": runaway.generation(tx, caller),
    }
    for name, search in {"when_mail": when_mail, "unless_mail": unless_mail}.items():
        values[name] = _mail_search(search)
    runaway.check(tx, caller, kind, repeats=bool(recurrence_rule or (when_mail and not once)))
    own_zone = preferences.timezone(tx).key
    if when_mail and (start_time or recurrence_rule or unless_mail):
        raise GoferError(
            "invalid_arguments", "Give whenMail or a time, not both.", plain=_MAIL_OR_TIME
        )
    if when_mail:
        return view(records.save(tx, None, values | {"timezone": own_zone}, None, "set"))
    schedule = Schedule.parse(start_time, recurrence_rule, timezone or own_zone)
    values["pinned"] = (
        bool(timezone) or schedule.timezone != own_zone or _is_instant(start_time, schedule)
    )
    return view(records.save(tx, None, values, schedule, "set"))


@tool(effect="read")
def list_(tx: Tx, include_completed: bool = False) -> list[TriggerInfo]:
    """All triggers, whichever agent set them, soonest first."""
    return [view(row) for row in records.listed(tx, include_completed)]


@tool(effect="write", standing=approval_rules.for_update, card=card_wording.for_change("Change"))
def update(
    tx: Tx,
    caller: Caller,
    id: str,
    payload: Payload | None = None,
    start_time: Line | None = None,
    recurrence_rule: str | None = None,
    timezone: Line | None = None,
    if_missed: MissedRule | None = None,
    when_mail: Line | None = None,
    status: Literal["active", "paused"] | None = None,
) -> TriggerInfo:
    """Change, pause or resume a trigger. What is omitted stays; "" clears a rule or a pin."""
    row = records.find(tx, id)
    timed = (start_time, recurrence_rule, timezone) != (None, None, None)
    if when_mail if row.start else timed:
        raise GoferError(
            "invalid_arguments",
            "A trigger has whenMail or a time, and keeps which.",
            plain=_MAIL_OR_TIME,
        )
    values: dict[str, Any] = {
        "payload": payload or row.payload,
        "if_missed": if_missed or row.if_missed,
    }
    values |= {"when_mail": _mail_search(when_mail) or row.when_mail}
    values |= {"status": status or row.status, "generation": runaway.generation(tx, caller)}
    schedule = None
    if timed:
        runaway.check(tx, caller, row.kind, repeats=bool(recurrence_rule and not row.rule))
        rule = row.rule if recurrence_rule is None else recurrence_rule
        name = row.timezone if timezone is None else timezone or preferences.timezone(tx).key
        schedule = Schedule.parse(start_time or row.start, rule, name)
        pinned = row.pinned if timezone is None else bool(timezone)
        values["pinned"] = (
            pinned or schedule.timezone != zone(name).key or _is_instant(start_time, schedule)
        )
        values["status"] = status or ("paused" if row.status == "paused" else "active")
    verbs = {("active", "paused"): "paused", ("paused", "active"): "resumed"}
    return view(
        records.save(
            tx, row, values, schedule, verbs.get((row.status, values["status"]), "changed")
        )
    )


@tool(
    effect="write",
    standing=approval_rules.for_change("snooze"),
    card=card_wording.for_change("Snooze"),
)
def snooze(tx: Tx, caller: Caller, id: str, until: Line) -> TriggerInfo:
    """Fire at this time, and not before. Works after it has fired, and leaves a series as it is."""
    row, own_zone = records.find(tx, id), preferences.timezone(tx)
    time = parse_time(until, own_zone)
    if time <= tx.now:
        raise GoferError("in_the_past", f"Nothing was changed, because {until} is in the past.")
    status = "paused" if row.status == "paused" and row.rule else "active"
    values = {"status": status, "next_trigger": time, "generation": runaway.generation(tx, caller)}
    moved = (
        Schedule.parse(time.isoformat(), None, row.timezone) if row.start and not row.rule else None
    )
    values["pinned"] = row.pinned or bool(moved and _is_instant(until, moved))
    verb = f"snoozed until {time.astimezone(own_zone):%a %H:%M}"
    return view(records.save(tx, row, values, moved, "snoozed" if moved else verb))


@tool(
    effect="write",
    standing=approval_rules.for_change("skip the next time of"),
    card=card_wording.for_change("Skip the next time of"),
)
def skip_next(tx: Tx, id: str) -> TriggerInfo:
    """Leave out a trigger's next time."""
    row = records.find(tx, id)
    if not row.next_trigger:
        raise GoferError("conflict", "It has no next time to skip.")
    firings.record(tx, row, row.next_trigger, "skipped")
    records.advance(tx, row, row.next_trigger, last_due=row.next_trigger)
    now = records.find(tx, id)
    values = {"status": now.status, "next_trigger": now.next_trigger}
    return view(records.save(tx, row, values, None, "skipped once"))


@tool(
    effect="write",
    listed=False,
    standing=approval_rules.for_change("run"),
    card=card_wording.for_change("Run"),
)
def run_now(tx: Tx, caller: Caller, id: str) -> None:
    """Fire a trigger now, besides its schedule."""
    row = records.find(tx, id)
    soon = {"next_trigger": tx.now, "then_at": row.then_at or row.next_trigger}
    tx.update(tables.triggers, {**soon, "generation": runaway.generation(tx, caller)}, id=row.id)


@tool(
    effect="write",
    standing=approval_rules.for_change("delete", ends=True),
    card=card_wording.for_change("Delete"),
)
def delete(tx: Tx, id: str) -> None:
    """Cancel a trigger for good."""
    records.remove(tx, records.find(tx, id))


@tool(effect="write", hidden=True)
def restore(tx: Tx, id: str, revision: str | None, before: dict[str, Any] | None) -> None:
    """Undo the change that made `revision`."""
    undo.restore(tx, id, revision, before)


def view(row: Trigger) -> TriggerInfo:
    times, schedule = [row.next_trigger] if row.next_trigger else [], records.schedule_of(row)
    if times and schedule:
        times += islice(schedule.after(row.next_trigger), 2)
    return TriggerInfo(
        id=row.id,
        kind=row.kind,
        payload=row.payload,
        status=row.status,
        description=records.describe(row),
        recurrence_rule=row.rule,
        timezone=row.timezone,
        next_times=[time.astimezone(ZoneInfo(row.timezone)).isoformat() for time in times],
    )


def _is_instant(start_time: str | None, schedule: Schedule) -> bool:
    """Whether a single time has an offset, as "in twenty minutes" does. It then never shifts."""
    return schedule.rule is None and bool(_OFFSET.search(start_time or ""))


def _mail_search(search: str | None) -> str | None:
    if search := query.tidy(search or ""):
        query.check(search)
    return search or None
