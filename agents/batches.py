"""The batch manager: ends runs, and hands their results to the interaction agent once."""

from dataclasses import dataclass
from typing import Any

from gofer.agents import inbox
from gofer.agents.engine.steps import commit
from gofer.agents.runtime import Runtime
from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Store, Tx, new_id
from gofer.services.base.storage.tables import ACTIVE_RUN, UNFINISHED_RUN, LogEntry, Run, runs
from gofer.services.core.chat import roster
from gofer.services.core.scripts import large_values
from gofer.services.core.scripts.runs import children, resume
from gofer.services.core.toolbox import approvals
from gofer.services.core.toolbox.journal import tools_used
from gofer.services.features.triggers import firings

ENDED = runs.c.status.in_(("done", "failed", "stopped", "waiting"))
RESPONSE_CHARS = 8000


@dataclass(frozen=True)
class ExecutionResult:
    success: bool
    response: str
    tools_executed: list[str]  # This comes from the journal, so a model cannot make it up.


def result_of(tx: Tx, run: Run) -> ExecutionResult:
    return ExecutionResult(run.status == "done", run.response or "", tools_used(tx, run.id, "ok"))


def finish(
    tx: Tx, run_id: int, status: str, response: str, patience: float, transcript: Any = None
) -> None:
    """Ends or pauses a run. A paused one keeps its `transcript`.

    Its result waits up to `patience` seconds for the other runs of its batch.
    """
    end = {"status": status, "response": response, "finished_at": tx.now, "transcript": transcript}
    for run in tx.update(runs, end, ACTIVE_RUN, id=run_id):
        if status != "waiting":
            _clean_up_after(tx, run, patience)
        elif run.decided:
            resume(tx, run.id, run.decided)
            deliver_if_whole(tx, run.batch)
            return
        in_family = bool(children(tx, run.id) if status == "waiting" else run.parent_id)
        if (response or not run.code) and not (in_family and status == "waiting"):
            log.append(tx, run.agent_id, "agent_response", response, status=status)
        tx.emit("changed", what="runs")
        if in_family or (run.trigger_id and _ends_quietly(tx, run.trigger_id, run)):
            tx.update(runs, {"delivered": True}, id=run.id)
        deliver_if_whole(tx, run.batch)
        if len(tx.all(runs, ENDED, batch=run.batch, delivered=False)) == 1:
            tx.enqueue(Job("flush", new_id(), run.batch, run.batch, delay=patience))


def stop(tx: Tx, run_id: int, why: str, patience: float, *, report: bool = True) -> None:
    """Ends a run. One that is running is only marked, and ends itself at its next step."""
    for run in tx.update(runs, {"stop_requested": True}, UNFINISHED_RUN, id=run_id):
        if run.status != "running":
            tx.update(runs, {"status": "queued", "delivered": not report}, id=run_id)
            finish(tx, run_id, "stopped", why, patience)


async def stop_waiting(runtime: Runtime, store: Store, job_id: str, batch: str) -> None:
    """Delivers the batch's results so far. A slower run's result follows later, on its own."""
    await commit(store, _deliver, batch)


def _clean_up_after(tx: Tx, run: Run, patience: float) -> None:
    approvals.withdraw(tx, run.id)
    large_values.after_run(tx, run.id)
    for child in children(tx, run.id):
        stop(tx, child.id, "Stopped, since its parent has ended.", patience)
    if run.parent_id and not children(tx, run.parent_id):
        resume(tx, run.parent_id, f"children:{run.id}")


def _ends_quietly(tx: Tx, trigger_id: str, run: Run) -> bool:
    """Records how a trigger's run went. Only one with something to say leads to a turn."""
    response = run.response or ""
    if run.status == "failed":
        firings.failed(tx, trigger_id, response)
    elif run.status == "done":
        firings.succeeded(tx, trigger_id)
    return run.status != "done" or not response.strip()


def deliver_if_whole(tx: Tx, batch: str) -> None:
    if not tx.first(runs, ACTIVE_RUN, batch=batch):
        _deliver(tx, batch)


def _deliver(tx: Tx, batch: str) -> None:
    ended = tx.update(runs, {"delivered": True}, ENDED, batch=batch, delivered=False)
    entries = {run.id: _report(tx, run) for run in sorted(ended, key=lambda run: run.id)}
    if entries:
        inbox.add_results(tx, entries)


def _report(tx: Tx, run: Run) -> LogEntry:
    result = result_of(tx, run)
    attributes: dict[str, Any] = {
        "agent": roster.name_of(tx, run.agent_id),
        "status": "success" if result.success else run.status,
        "tools_executed": result.tools_executed or "none",
        "tools_failed": tools_used(tx, run.id, "error") or None,
        "trigger": run.trigger_id,
    }
    text = log.cut(result.response, RESPONSE_CHARS) or "(no report)"
    return log.append(tx, None, "agent_message", text, **attributes)
