"""Ends what a failed job leaves behind, which would otherwise wait unseen for ever."""

from collections.abc import Callable
from typing import Any

from gofer.agents import batches, failed_turns
from gofer.agents.engine.job_types import StartedJob
from gofer.agents.runtime import Runtime
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import Card, inbox, runs
from gofer.services.core.chat import conversation
from gofer.services.core.scripts import scripts
from gofer.services.core.toolbox import approvals, origins

_HAS_ENDED = tables.calls.c.status != "started"


def warn(
    text: str, clear: Callable[[Tx, Any], object] | None = None
) -> Callable[[Tx, Runtime, StartedJob, str], None]:
    """Makes a job's `on_give_up`, which tells the person. `clear` is given the job's argument."""

    def give_up(tx: Tx, runtime: Runtime, job: StartedJob, why: str) -> None:
        if clear:
            clear(tx, job.argument)
        conversation.show(tx, "note", f"{text} {why}", warning=True)

    return give_up


def end_turn(tx: Tx, job: StartedJob, why: str) -> None:
    tx.update(inbox, {"turn": job.id}, inbox.c.turn.is_(None) & (inbox.c.id <= int(job.id)))
    failed_turns.record(tx, job.id, why)


def end_run(tx: Tx, job: StartedJob, why: str) -> None:
    # The job's start may be what failed, and then it has taken no run yet.
    run = tx.first(runs, workflow=job.id) or tx.first(
        runs, agent_id=job.argument, status="queued", order=runs.c.id
    )
    if run:
        batches.finish(tx, run.id, "failed", why, 0)


def end_script(tx: Tx, job: StartedJob, why: str) -> None:
    scripts.abandon(tx, why, id=job.argument)


def give_up_decision(tx: Tx, runtime: Runtime, job: StartedJob, why: str) -> None:
    if script_id := _script_of(tx, job.argument):
        scripts.abandon(tx, why, id=script_id)
    elif card := tx.first(tables.approvals, id=job.argument):
        _give_up_card(tx, runtime, card)
    warn("What you decided on was not finished.")(tx, runtime, job, why)


def calls_of_run(tx: Tx, job: StartedJob) -> int:
    run = tx.first(runs, workflow=job.id)
    return tx.count(tables.calls, _HAS_ENDED, run_id=run.id) if run else 0


def calls_of_script(tx: Tx, job: StartedJob) -> int:
    if not (script_id := _script_of(tx, job.argument)):
        return 0
    inside = tables.calls.c.script_id.startswith(script_id, autoescape=True)
    return tx.count(tables.calls, _HAS_ENDED, inside)


def _script_of(tx: Tx, subject_id: str) -> str | None:
    """The script that a job finishes, if it belongs to no run. The id is its own or a card's."""
    if origins.of_script(tx, subject_id):
        return subject_id
    card = tx.first(tables.approvals, id=subject_id, run_id=None)
    return scripts.outermost(card.script_id) if card and card.script_id else None


def _give_up_card(tx: Tx, runtime: Runtime, card: Card) -> None:
    runtime.approvals.kind_of(card).give_up(tx, card)
    if approvals.find(tx, card.id).status == "approved":
        approvals.change(tx, card.id, status="withdrawn")
