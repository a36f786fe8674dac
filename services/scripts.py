"""Runs a script in the sandbox against the toolbox, so that running it again resumes it."""

import secrets
from collections import Counter
from dataclasses import dataclass
from functools import partial

from services import jsontext, preferences
from services.memory import log, roster
from services.sandbox import Sandbox, Script, ScriptResult
from services.storage import Row, Tx, tables
from services.toolbox import Caller, Journal, Toolbox
from services.toolbox.approvals import WAITING
from services.toolbox.journal import diverged

REPORT_CHARS = 12_000


@dataclass(frozen=True)
class Scripts:
    sandbox: Sandbox
    toolbox: Toolbox

    async def run(self, caller: Caller, code: str, timeout: float | None = None) -> ScriptResult:
        row, record = await caller.store.write(_begin, caller, code)
        if row.result is not None:
            return ScriptResult(**row.result)
        journal = Journal(caller, record)
        clock_ms = int(row.created_at.timestamp() * 1000)
        script = Script(row.code, row.state, clock_ms, row.seed, row.timezone)
        handler = partial(self.toolbox.call, journal)
        result = await self.sandbox.run(script, handler, timeout=timeout)
        if result.suspended == WAITING:
            return result  # it has no end yet: the decision runs it again
        if result.success and journal.skipped_a_write:
            failed = {"success": False, "is_final_answer": False, "error": diverged().message}
            result = result.model_copy(update=failed)
        if not result.success and (made := await caller.store.read(_writes, row.id)):
            stand = f"{result.error}\nThese calls had succeeded, so don't repeat them: {made}."
            result = result.model_copy(update={"error": stand})
        await caller.store.write(_end, caller, row, result)
        return result


def report(result: ScriptResult) -> str:
    """A result as the model, and its log, get it."""
    parts = {"Printed": result.stdout, "Printed as errors": result.stderr}
    if result.success:
        output = result.output
        parts["Returned"] = output if isinstance(output, str) else jsontext.dumps(output)
    else:
        parts["Failed"] = result.error or ""
    text = "\n".join(f"{label}: {part.rstrip()}" for label, part in parts.items() if part)
    return log.cut(text or 'Returned: ""', REPORT_CHARS)


def _begin(tx: Tx, caller: Caller, code: str) -> tuple[Row, list[Row]]:
    if row := tx.first(tables.scripts, id=caller.script_id):
        return row, tx.all(tables.calls, script_id=row.id)
    state = {}
    if caller.agent_id is not None:
        state = tx.one(tables.agents, id=caller.agent_id).state
        if caller.logged:
            log.append(tx, caller.agent_id, "agent_action", code)
    row = tx.insert(
        tables.scripts,
        id=caller.script_id,
        run_id=caller.run_id,
        agent_id=caller.agent_id,
        code=code,
        state=state,
        seed=secrets.randbits(52),
        timezone=preferences.timezone(tx).key,
    )
    return row, []


def _writes(tx: Tx, script_id: str) -> str:
    calls = tx.all(tables.calls, script_id=script_id, status="ok")
    counts = Counter(call.tool for call in calls if call.effect != "read")
    return ", ".join(f"{tool} ×{count}" for tool, count in counts.items())


def _end(tx: Tx, caller: Caller, row: Row, result: ScriptResult) -> None:
    stored = {**result.model_dump(), "variables": {}}  # the state lives with the agent
    tx.update(tables.scripts, {"result": stored, "state": {}}, id=row.id)
    if caller.agent_id is not None:
        roster.merge_state(tx, caller.agent_id, row.state, result.variables)
        if caller.logged:
            log.append(tx, caller.agent_id, "tool_response", report(result))
