"""Runs a script, a plan or a skill against the toolbox, so that running it again resumes it."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from gofer.services.base import monitoring, preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Row, Tx, leases, tables
from gofer.services.base.text import jsontext
from gofer.services.core.chat import roster
from gofer.services.core.sandbox import Handler, Interrupted, Script, ScriptResult, Suspend
from gofer.services.core.scripts import large_values, rate_limits
from gofer.services.core.scripts.quoted_links import QuotedLinks
from gofer.services.core.toolbox import Caller, Journal, Toolbox, approvals
from gofer.services.core.toolbox.approvals import EMBEDDED, WAITING
from gofer.services.core.toolbox.journal import INSIDE, diverged, inside, notices

TYPESCRIPT, JAVASCRIPT = "typescript", "javascript"
DELEGATED = "waiting_for_child"
SERVED = "served:"  # begins the id of a program's script that the server finishes
SHARED = ("plan:", "cli:", "lent:")  # a card may be decided while one of these still runs
PAUSES = (WAITING, DELEGATED)
MAX_NESTING = 4
ATTEMPTS = 3  # at a script whose executors fail: it may be what brings them down
REPORT_CHARS = 12_000


class Engine(Protocol):
    """Runs the scripts of one language. Given the same answers, it makes the same calls."""

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult: ...


@dataclass(frozen=True)
class Scripts:
    toolbox: Toolbox
    engines: Mapping[str, Engine]
    per_minute: int = 600  # that one person's programs may start

    async def run(
        self, caller: Caller, code: str, timeout: float | None = None, language: str = TYPESCRIPT
    ) -> ScriptResult:
        script_id = caller.script_id or ""
        if INSIDE in script_id or not script_id.startswith((EMBEDDED, SERVED, *SHARED)):
            return await self._run(caller, code, timeout, language)
        if script_id.startswith(EMBEDDED) and caller.store.db.queue:
            raise GoferError("conflict", "Only the program that began this script can resume it.")
        # No queue orders a program's attempts, and a second would take a live write for a lost one.
        seconds = 4 if script_id.startswith(SHARED) else 15  # that it waits after a crash
        async with leases.held(caller.store, f"script:{script_id}", seconds):
            return await self._run(caller, code, timeout, language)

    async def _run(
        self, caller: Caller, code: str, timeout: float | None, language: str
    ) -> ScriptResult:
        row, record = await caller.store.write(self.begin, caller, code, language)
        if row.result is not None:
            return ScriptResult(**row.result)
        began = time.monotonic()
        links = QuotedLinks(self.toolbox)
        result, journal = await self._play(caller, row, record, timeout, links)
        outcome = (
            "waiting" if result.suspended in PAUSES else "done" if result.success else "failed"
        )
        monitoring.timed("script_seconds", began, row.language, outcome)
        if result.suspended in PAUSES:
            return result  # it has no end yet: what it waits for runs it again
        if result.success and journal.skipped_a_write:
            failed = {"success": False, "is_final_answer": False, "error": diverged().message}
            result = result.model_copy(update=failed)
        if not result.success and (made := await caller.store.read(_writes, row.id)):
            stand = f"{result.error}\nThese calls had succeeded, so don't repeat them: {made}."
            result = result.model_copy(update={"error": stand})
        return await caller.store.write(_end, caller, row, result, links)

    async def _play(
        self, caller: Caller, row: Row, record: list[Row], timeout: float | None, links: QuotedLinks
    ) -> tuple[ScriptResult, Journal]:
        clock_ms = int(row.created_at.timestamp() * 1000)
        script = Script(row.code, row.state, clock_ms, row.seed, row.timezone, None, row.language)
        for _ in range(ATTEMPTS):
            journal = Journal(replace(caller, language=row.language, token_id=row.token_id), record)
            handler = partial(links.call, journal)
            try:
                engine = self.engines[row.language]
                return await engine.run(caller, script, handler, timeout), journal
            except Interrupted as error:
                monitoring.count("script_failovers")
                failure = error.final()
                record = await caller.store.read(Tx.all, tables.calls, script_id=row.id)
        return ScriptResult.of(script.state, None, failure), journal

    def begin(self, tx: Tx, caller: Caller, code: str, language: str) -> tuple[Row, list[Row]]:
        if row := tx.first(tables.scripts, id=caller.script_id):
            return row, tx.all(tables.calls, script_id=row.id)
        if caller.run_id is None and INSIDE not in (caller.script_id or ""):
            rate_limits.check_script(tx, self.per_minute)
        state = {}
        if caller.agent_id is not None:
            state = tx.one(tables.agents, id=caller.agent_id).state
            if caller.logged:
                log.append(tx, caller.agent_id, "agent_action", code)
        run = (
            tx.first(tables.runs, id=caller.run_id, columns=[tables.runs.c.token_id])
            if caller.run_id
            else None
        )
        row = tx.insert(
            tables.scripts,
            id=caller.script_id,
            run_id=caller.run_id,
            agent_id=caller.agent_id,
            token_id=run.token_id if run else caller.token_id,
            code=code,
            language=language,
            state=state,
            seed=secrets.randbits(52),
            timezone=preferences.timezone(tx).key,
        )
        return row, []

    async def within(self, caller: Caller, code: str, language: str = TYPESCRIPT) -> Any:
        """What a script returns that is itself a tool's work. That tool must be resumable.

        Its calls are judged as the caller's own. If it must wait, so does the caller.
        """
        if caller.script_id is None:
            raise GoferError("conflict", "This can only be called from a script or a plan.")
        if caller.script_id.count(INSIDE) >= MAX_NESTING:
            raise GoferError("limit", f"Plans and skills may be nested {MAX_NESTING} deep.")
        inner = f"{caller.script_id}{INSIDE}{caller.call_id.rpartition(':')[2]}"
        result = await self.run(
            replace(caller, script_id=inner, logged=False, resumed=False), code, None, language
        )
        if result.suspended in PAUSES:
            raise Suspend(result.suspended, result.error or "")
        if not result.success:
            raise GoferError(result.error_code or "script_failed", result.error or "")
        return result.output


def outermost(script_id: str) -> str:
    return script_id.partition(INSIDE)[0]


def progress(tx: Tx, script_id: str) -> tuple[Row, set[str]]:
    """A script, and the statuses of its cards."""
    if not (script := tx.first(tables.scripts, id=script_id)):
        raise GoferError(
            "not_found", "Nothing with that id was begun here.", plain="That was not begun here."
        )
    cards = tx.all(tables.approvals, inside(tables.approvals, script_id))
    return script, {card.status for card in cards}


def abandon(tx: Tx, why: str, **which: Any) -> int:
    """End unfinished scripts that belong to no run, so that nothing takes them up again."""
    rows = [row for row in tx.all(tables.scripts, run_id=None, **which) if row.result is None]
    for row in rows:
        ended = ScriptResult.of({}, None, GoferError("outcome_unknown", why))
        tx.update(tables.scripts, {"result": ended.model_dump(), "state": {}}, id=row.id)
        for card in tx.all(tables.approvals, inside(tables.approvals, row.id), status="waiting"):
            approvals.change(tx, card.id, status="withdrawn", expires_at=None)
    return len(rows)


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


def _writes(tx: Tx, script_id: str) -> str:
    calls = tx.all(tables.calls, inside(tables.calls, script_id), status="ok")
    # A saved tool's own row only says which version began. Its calls have theirs.
    made = (call for call in calls if call.effect != "read" and not call.tool.startswith("custom."))
    counts = Counter(call.tool for call in made)
    return ", ".join(f"{tool} ×{count}" for tool, count in counts.items())


def _end(
    tx: Tx, caller: Caller, row: Row, result: ScriptResult, links: QuotedLinks
) -> ScriptResult:
    links.keep(tx, result)
    if told := notices(tx, row.id):
        result = result.model_copy(update={"stderr": result.stderr + told})
    stored = {**result.model_dump(), "variables": {}}  # the state lives with the agent
    # One that was abandoned while it ran keeps that end.
    tx.update(tables.scripts, {"result": stored, "state": {}}, id=row.id, result=None)
    large_values.after_script(tx, row, stored)
    if caller.agent_id is not None:
        roster.merge_state(tx, caller.agent_id, row.state, result.variables)
        if caller.logged:
            log.append(tx, caller.agent_id, "tool_response", report(result))
    return result
