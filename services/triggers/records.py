"""Stored triggers. Each change is noted in the chat, with what Undo needs."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from services.errors import GoferError
from services.memory import conversation
from services.storage import Row, Tx, new_id
from services.storage.tables import triggers
from services.triggers.recurrence import Schedule

JUST_NOW = timedelta(seconds=60)  # "in ten seconds" may be past by the time a model has written it
_DEFINITION = ("agent_id", "kind", "payload", "start", "rule", "timezone", "status", "revision")


def find(tx: Tx, trigger_id: str) -> Row:
    if row := tx.first(triggers, id=trigger_id):
        return row
    raise GoferError("not_found", f"There is no trigger {trigger_id!r}.", fix="List them for ids.")


def listed(tx: Tx, include_completed: bool) -> list[Row]:
    where = [] if include_completed else [triggers.c.status != "completed"]
    return tx.all(triggers, *where, order=triggers.c.next_trigger.nulls_last())


def schedule_of(row: Row) -> Schedule:
    return Schedule.parse(row.start, row.rule, row.timezone)


def save(tx: Tx, before: Row | None, values: dict[str, Any], schedule: Schedule | None) -> Row:
    """Create or change a trigger. With no `schedule`, it keeps the one that it has."""
    values = {**values, "revision": new_id()}
    if schedule:
        values |= {"start": schedule.start, "rule": schedule.rule, "timezone": schedule.timezone}
    if values["status"] != "active":
        values["next_trigger"] = None
    elif schedule or (before and before.status != "active"):
        values["next_trigger"] = _first_time(tx, schedule or schedule_of(before), before is None)
    if before is None:
        row = tx.insert(triggers, id=new_id(), **values)
    else:
        [row] = tx.update(triggers, values, id=before.id)
    resumed = before and before.status == "paused" and row.status == "active"
    verb = "paused" if row.status == "paused" else "resumed" if resumed else "changed"
    _note(tx, verb if before else "set", row, before, row.revision)
    return row


def remove(tx: Tx, row: Row) -> None:
    tx.delete(triggers, id=row.id)
    _note(tx, "deleted", row, row, None)


def restore(tx: Tx, trigger_id: str, revision: str | None, before: dict[str, Any] | None) -> bool:
    current = tx.first(triggers, id=trigger_id)
    if (current.revision if current else None) != revision:
        return current is None and before is None
    tx.delete(triggers, id=trigger_id)
    if before:
        row = tx.insert(triggers, id=trigger_id, **before)
        if row.status == "active":
            advance(tx, row)
    tx.emit("changed", what="triggers")
    return True


def advance(tx: Tx, row: Row) -> None:
    """Move on to the first time after now, so that what was missed fires only once."""
    upcoming = next(schedule_of(row).after(tx.now), None)
    status = "active" if upcoming else "completed"
    tx.update(triggers, {"next_trigger": upcoming, "status": status}, id=row.id)
    tx.emit("changed", what="triggers")


def _first_time(tx: Tx, schedule: Schedule, is_new: bool) -> datetime:
    since = tx.now - JUST_NOW if is_new and schedule.rule is None else tx.now
    if time := next(schedule.after(since), None):
        return time
    now = tx.now.astimezone(ZoneInfo(schedule.timezone))
    raise GoferError(
        "in_the_past",
        f"Nothing was stored, because that schedule ({schedule.describe()}) is in the past.",
        fix=f"It is now {now:%Y-%m-%dT%H:%M} in {schedule.timezone}.",
    )


def _note(tx: Tx, verb: str, row: Row, before: Row | None, revision: str | None) -> None:
    definition = before and {name: getattr(before, name) for name in _DEFINITION}
    undo = ("triggers.restore", {"id": row.id, "revision": revision, "before": definition})
    text = f"{row.kind.capitalize()} {verb}: {row.payload} · {schedule_of(row).describe()}"
    conversation.note(tx, text, undo=undo, trigger=row.id)
    tx.emit("changed", what="triggers")
