"""What a job that crashed leaves behind. It is cleared, or it would wait, unseen, for ever."""

from agents import batches
from services.memory import conversation
from services.storage import Tx
from services.storage.tables import inbox, runs
from services.work import scripts


def clear(tx: Tx, workflow: str, job_id: str, argument: int | str | None, why: str) -> None:
    if workflow == "turn":
        _clear_turn(tx, job_id, why)
    elif workflow == "run":
        # Its start may be what failed, and then it has taken no run yet.
        run = tx.first(runs, workflow=job_id) or tx.first(
            runs, agent_id=argument, status="queued", order=runs.c.id
        )
        if run:
            batches.finish(tx, run.id, "failed", why, 0)
    elif workflow == "script":
        scripts.abandon(tx, why, id=argument)


def _clear_turn(tx: Tx, turn: str, why: str) -> None:
    unclaimed = inbox.c.turn.is_(None) & (inbox.c.id <= int(turn))
    if tx.delete(inbox, unclaimed | (inbox.c.turn == turn)):
        conversation.show(tx, "error", why, turn=turn)
