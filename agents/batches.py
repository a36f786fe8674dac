"""The batch manager: starts runs, and hands their results to the interaction agent once."""

from dataclasses import dataclass
from typing import Any

from agents import inbox
from agents.runtime import Runtime
from agents.steps import commit
from services.memory import log, roster
from services.storage import Job, Row, Store, Tx
from services.storage.tables import runs
from services.toolbox.journal import tools_used

ACTIVE = runs.c.status.in_(("queued", "running"))
ENDED = runs.c.status.in_(("done", "failed", "stopped"))
RESPONSE_CHARS = 8000


@dataclass(frozen=True)
class ExecutionResult:
    success: bool
    response: str
    tools_executed: list[str]  # from the journal, never from the model's word


def dispatch(tx: Tx, agent: Row, instructions: str, *, batch: str, chain: str) -> Row:
    given = {"agent_id": agent.id, "instructions": instructions, "batch": batch, "chain": chain}
    run = tx.insert(runs, **given, status="queued")
    tx.enqueue(Job("run", str(run.id), str(agent.id), agent.id))
    tx.emit("changed", what="runs")
    return run


def result_of(tx: Tx, run: Row) -> ExecutionResult:
    return ExecutionResult(run.status == "done", run.response or "", tools_used(tx, run.id, "ok"))


def finish(tx: Tx, run_id: int, status: str, response: str, straggler_seconds: float) -> None:
    end = {"status": status, "response": response, "finished_at": tx.now}
    for run in tx.update(runs, end, ACTIVE, id=run_id):
        log.append(tx, run.agent_id, "agent_response", response, status=status)
        tx.emit("changed", what="runs")
        if not tx.first(runs, ACTIVE, batch=run.batch):
            _deliver(tx, run.batch)
        elif len(tx.all(runs, ENDED, batch=run.batch, delivered=False)) == 1:
            tx.enqueue(Job("flush", str(run.id), run.batch, run.batch, delay=straggler_seconds))


async def stop_waiting(runtime: Runtime, store: Store, job_id: str, batch: str) -> None:
    """Deliver what has finished. A straggler follows on its own."""
    await commit(store, _deliver, batch)


def _deliver(tx: Tx, batch: str) -> None:
    ended = tx.update(runs, {"delivered": True}, ENDED, batch=batch, delivered=False)
    entries = {run.id: _report(tx, run) for run in sorted(ended, key=lambda run: run.id)}
    if entries:
        inbox.add_results(tx, entries)


def _report(tx: Tx, run: Row) -> Row:
    result = result_of(tx, run)
    attributes: dict[str, Any] = {
        "agent": roster.name_of(tx, run.agent_id),
        "status": "success" if result.success else run.status,
        "tools_executed": result.tools_executed or "none",
        "tools_failed": tools_used(tx, run.id, "error") or None,
        "trigger": run.trigger_id,
    }
    text = log.cut(result.response, RESPONSE_CHARS)
    return log.append(tx, None, "agent_message", text, **attributes)
