"""Undoes one change to a trigger.

What has happened to the trigger since then stays: it may have fired, kept failing, or followed the
person to another time zone.
"""

from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import Trigger, firings, triggers
from gofer.services.core.chat import conversation
from gofer.services.features.triggers import records, zones
from gofer.services.features.triggers.firings import MAX_FAILURES

_PROGRESS = ("status", "next_trigger", "last_due", "then_at", "advanced_at", "timezone", "failures")


def restore(tx: Tx, trigger_id: str, revision: str | None, before: dict[str, Any] | None) -> None:
    """`revision` is what the change left, and `before` what it found. None means no trigger."""
    current = tx.first(triggers, id=trigger_id)
    if current is None and revision and before:
        raise GoferError("conflict", f"That {before['kind']} has been deleted since.")
    if current and current.revision != revision:
        message = f"That {current.kind} has changed again since, so it was left as it is."
        raise GoferError("conflict", message, fix="Undo the later change first.")
    tx.delete(triggers, id=trigger_id)
    tx.emit("changed", what="triggers")
    if not before:
        return
    row = tx.insert(triggers, id=trigger_id, **records.from_json(before))
    has_fired = current is not None and _has_fired(tx, row, current)
    if current and not has_fired and current.last_due not in (None, row.last_due):
        skipped = tx.first(firings, trigger_id=row.id, order=firings.c.id.desc())
        if skipped and skipped.outcome == "skipped" and current.advanced_at != row.advanced_at:
            tx.delete(firings, id=skipped.id)
    if current and row.status == "active" and _keeps_progress(row, current, has_fired):
        tx.update(triggers, {name: getattr(current, name) for name in _PROGRESS}, id=row.id)
        return
    zones.follow(tx)
    row = records.find(tx, trigger_id)
    if row.next_trigger and row.next_trigger <= tx.now:
        _catch_up(tx, row, has_fired)


def _has_fired(tx: Tx, before: Trigger, current: Trigger) -> bool:
    later = firings.c.created_at > (before.advanced_at or before.created_at)
    fired = tx.first(firings, later, firings.c.outcome != "skipped", trigger_id=before.id)
    return fired is not None and (not before.start or current.advanced_at != before.advanced_at)


def _keeps_progress(before: Trigger, current: Trigger, has_fired: bool) -> bool:
    """Whether the trigger reached its present state by firing, and not through the change."""
    is_same = (before.start, before.rule, before.pinned) == (
        current.start,
        current.rule,
        current.pinned,
    )
    is_same &= not before.pinned or before.timezone == current.timezone
    is_by_itself = current.status != "paused" or current.failures >= MAX_FAILURES
    return has_fired and is_same and is_by_itself


def _catch_up(tx: Tx, row: Trigger, has_fired: bool) -> None:
    """Handles a restored trigger that is overdue.

    A series goes on with its next time. A last time that never fired fires now, late.
    """
    schedule, since = records.schedule_of(row), records.horizon(tx, row)
    is_last = not schedule or not next(schedule.after(since), None)
    if is_last and not has_fired and row.if_missed != "skip":
        return
    records.advance(tx, row, since)
    if is_last and not has_fired:
        text = f"“{records.label(row)}” is back, but its time has passed, so it will not fire."
        conversation.show(tx, "note", text, trigger=row.id)
