"""Records each time that a trigger fires, and slows or pauses one that keeps failing."""

from datetime import datetime, timedelta

from gofer.services.base.errors import plain_cause
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.model import usage
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import (
    Firing,
    FiringOutcome,
    RunStatus,
    Trigger,
    firings,
    triggers,
)
from gofer.services.core.chat import conversation
from gofer.services.features.triggers import records

MAX_FAILURES = 3
BACKOFF = timedelta(minutes=20)  # It doubles with each failure.
RARE_INTERVAL = timedelta(hours=12)


class FiringView(JsonShape):
    due: str
    at: str
    outcome: FiringOutcome | RunStatus  # The status of its run, if it started one.
    response: str | None
    usage: usage.UsageTotal | None


def record(
    tx: Tx, trigger: Trigger, due: datetime, outcome: FiringOutcome, run_id: int | None = None
) -> None:
    tx.insert(firings, trigger_id=trigger.id, due=due, outcome=outcome, run_id=run_id)
    tx.emit("changed", what="triggers")


def past(tx: Tx, trigger_id: str, limit: int) -> list[FiringView]:
    def view(row: Firing) -> FiringView:
        run = tx.first(tables.runs, id=row.run_id) if row.run_id else None
        turns = [run.reported_by] if run and run.reported_by else []
        return {
            "due": row.due.isoformat(),
            "at": row.created_at.isoformat(),
            "outcome": run.status if run else row.outcome,
            "response": run.response if run else None,
            "usage": usage.total(tx, runs=[run.id], turns=turns) if run else None,
        }

    rows = tx.all(firings, trigger_id=trigger_id, order=firings.c.id.desc(), limit=limit)
    return list(map(view, rows))


def succeeded(tx: Tx, trigger_id: str) -> None:
    tx.update(triggers, {"failures": 0}, id=trigger_id)
    tx.emit("changed", what="triggers")


def failed(tx: Tx, trigger_id: str, cause: str) -> None:
    """Counts a failure. Gofer itself tells the person, since the model may be what is failing."""
    if not (row := tx.first(triggers, id=trigger_id)):
        return
    failures, name = row.failures + 1, f"“{records.label(row)}”"
    tx.update(triggers, {"failures": failures}, id=row.id)
    tx.emit("changed", what="triggers")
    text = None
    if row.status == "active" and failures >= MAX_FAILURES:
        tx.update(triggers, {"status": "paused", "next_trigger": None}, id=row.id)
        text = f"I paused {name} after {failures} failures in a row; resume it on Reminders."
    elif row.next_trigger and row.next_trigger - tx.now < RARE_INTERVAL:
        if row.rule:
            rest = tx.now + BACKOFF * 2**failures
            records.advance(tx, row, max(rest, row.next_trigger - timedelta(seconds=1)))
    elif failures == 1 and (row.status != "paused"):
        # For a rare trigger, waiting for two more failures could take weeks.
        text = f"{name} failed."
    if text:
        conversation.show(tx, "note", f"{text} {plain_cause(cause)}", trigger=row.id, warning=True)
