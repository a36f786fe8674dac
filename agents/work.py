"""What the agents did, as the page shows it. All of it comes from the journal."""

from typing import Any

from agents import batches
from services import jsontext, scripts
from services.clock import elapsed_ms
from services.errors import GoferError
from services.memory import log, roster
from services.model import usage
from services.sandbox import ScriptResult
from services.storage import Row, Tx, tables
from services.storage.tables import calls, runs

SHOWN_CHARS = 4000


def active(tx: Tx) -> list[dict[str, Any]]:
    return [_summary(tx, run) for run in tx.all(runs, batches.ACTIVE, order=runs.c.id)]


def behind(tx: Tx, turn: str) -> dict[str, Any]:
    """The runs that a turn reported. The cost includes it, and the turns that began them."""
    entry = log.keyed(tx, f"turn:{turn}")
    if entry is None:
        raise GoferError("not_found", "There is no such turn.")
    reported = tx.all(runs, runs.c.id.in_(entry.attributes.get("runs", [])), order=runs.c.id)
    turns = [turn, *(run.batch for run in reported)]
    total = usage.total(tx, runs=[run.id for run in reported], turns=turns)
    return {"usage": total, "runs": [detail(tx, run) for run in reported]}


def detail(tx: Tx, run: Row) -> dict[str, Any]:
    written = tx.all(tables.scripts, run_id=run.id, order=tables.scripts.c.created_at)
    return _summary(tx, run) | {
        "response": run.response,
        "tools_executed": batches.result_of(tx, run).tools_executed,
        "duration_ms": elapsed_ms(run.started_at, run.finished_at),
        "usage": usage.total(tx, runs=[run.id]),
        "scripts": [_script(tx, script) for script in written],
    }


def _summary(tx: Tx, run: Row) -> dict[str, Any]:
    return {
        "id": run.id,
        "agent": roster.name_of(tx, run.agent_id),
        "instructions": run.instructions,
        "status": run.status,
        "created_at": run.created_at.isoformat(),
    }


def _script(tx: Tx, script: Row) -> dict[str, Any]:
    result = script.result and ScriptResult(**script.result)
    return {
        "code": script.code,
        "output": result and scripts.report(result),
        "success": result and result.success,
        "duration_ms": result and result.duration_ms,
        "calls": [_call(call) for call in tx.all(calls, script_id=script.id, order=calls.c.id)],
    }


def _call(call: Row) -> dict[str, Any]:
    return {
        "tool": call.tool,
        "effect": call.effect,
        "status": call.status,
        "arguments": log.cut(jsontext.dumps(call.arguments), SHOWN_CHARS),
        "result": log.cut(jsontext.dumps(call.result), SHOWN_CHARS) if call.finished_at else "",
        "duration_ms": elapsed_ms(call.created_at, call.finished_at),
    }
