"""Queueing a run, and queueing one again that has waited."""

from typing import Any

from gofer.services.base.storage import Job, Row, Tx, new_id
from gofer.services.base.storage.tables import UNFINISHED_RUN, runs
from gofer.services.core.chat import roster
from gofer.services.core.toolbox.origins import BY_PERSON, Origin


def dispatch(
    tx: Tx,
    agent: Row,
    instructions: str,
    *,
    batch: str,
    chain: str,
    origin: Origin = BY_PERSON,
    **more: Any,
) -> Row:
    given = {"agent_id": agent.id, "instructions": instructions, "batch": batch, "chain": chain}
    run = tx.insert(runs, **given, **vars(origin), **more, status="queued")
    tx.enqueue(Job("run", str(run.id), str(agent.id), agent.id))
    tx.emit("changed", what="runs")
    return run


def agent_or(tx: Tx, agent_id: int | None, name: str) -> Row:
    """The agent that a later job goes back to, or the named one if there was none."""
    return roster.hire(tx, roster.name_of(tx, agent_id) if agent_id else name)


def resume(tx: Tx, run_id: int, decision: str) -> None:
    """Queue a waiting run again, as a batch of its own. A busy one is told to look again."""
    again = {"status": "queued", "workflow": None, "batch": decision, "delivered": False}
    if not tx.update(runs, {**again, "decided": None}, id=run_id, status="waiting"):
        tx.update(runs, {"decided": decision}, id=run_id, status="running")
        return
    agent_id = tx.one(runs, id=run_id).agent_id
    tx.enqueue(Job("run", f"{run_id}.{new_id()}", str(agent_id), agent_id))
    tx.emit("changed", what="runs")


def children(tx: Tx, run_id: int) -> list[Row]:
    """Those that it still waits for."""
    return tx.all(runs, UNFINISHED_RUN, parent_id=run_id)
