"""A trigger fires in the transaction that advances it, so each occurrence fires once."""

from datetime import timedelta

from agents import batches
from services import preferences
from services.memory import conversation
from services.storage import Row, Tx
from services.storage.tables import runs, triggers
from services.triggers import records

LATE = timedelta(seconds=30)


def fire_due(tx: Tx) -> None:
    due = triggers.c.next_trigger <= tx.now
    for trigger in tx.all(triggers, due, order=triggers.c.next_trigger, limit=50):
        _fire(tx, trigger)
        records.advance(tx, trigger)


def _fire(tx: Tx, trigger: Row) -> None:
    due = trigger.next_trigger.astimezone(preferences.timezone(tx)).isoformat()
    late = due if tx.now - trigger.next_trigger > LATE else None
    if trigger.kind == "reminder":
        conversation.show(tx, "reminder", trigger.payload, trigger=trigger.id, late=late)
    elif not tx.first(runs, batches.ACTIVE, trigger_id=trigger.id):
        agent = batches.agent_or(tx, trigger.agent_id, "Scheduler")
        when = f"was due at {due}, and is late: say so" if late else "is due now"
        instructions = f"This scheduled task {when}. Do it; don't schedule it.\n{trigger.payload}"
        firing = f"trigger:{trigger.id}:{due}"
        run = batches.dispatch(tx, agent, instructions, batch=firing, chain=firing)
        tx.update(runs, {"trigger_id": trigger.id}, id=run.id)
