"""Keeps scheduled work that schedules more from multiplying, or from going on for ever."""

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import runs, triggers
from gofer.services.core.toolbox import Caller

MAX_GENERATION = 10
MAX_PENDING = 20
FIX = "Tell the person, who can ask for it themselves."


def generation(tx: Tx, caller: Caller) -> int:
    """How many triggers in a row have each set off the next, with no message from the person."""
    count = int(tx.one(runs, id=caller.run_id).generation) if caller.run_id else 0
    if count >= MAX_GENERATION:
        message = f"Nothing was changed: {count} triggers in a row have each set off the next."
        raise GoferError("endless", message, fix=FIX)
    return count


def check(tx: Tx, caller: Caller, kind: str, *, repeats: bool) -> None:
    if kind == "reminder" or not generation(tx, caller):
        return
    offspring = (triggers.c.generation > 0) & (triggers.c.kind != "reminder")
    if (
        repeats
        or len(tx.all(triggers, offspring, status="active", limit=MAX_PENDING)) >= MAX_PENDING
    ):
        message = (
            "Nothing was stored: scheduled work may set tasks and scripts only to run once, "
            f"and at most {MAX_PENDING} at a time."
        )
        raise GoferError("endless", message, fix=FIX)
