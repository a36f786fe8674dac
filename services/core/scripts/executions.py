"""Scripts that a program begins under an id of its own, and may come back to."""

import base64
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Row, Store, Tx, new_id, tables
from gofer.services.base.text import jsontext
from gofer.services.core.sandbox import Handler, Script, ScriptResult, Suspend
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.scripts import SERVED, Scripts
from gofer.services.core.toolbox import Caller, approvals
from gofer.services.core.toolbox.approvals import EMBEDDED
from gofer.services.extensions.skills.runner import WasmRunner

CALL, MODULE = "call", "module"


class Approval(BaseModel):
    """A call that waits for the person. `digest` binds a decision to what was shown."""

    id: str
    tool: str
    arguments: Any
    digest: str


class Result(BaseModel):
    """How a script ended, or what it waits for."""

    id: str
    status: Literal["done", "failed", "waiting"]
    success: bool
    output: Any = Field(description="What it returned.")
    error: str | None
    exit_code: int
    duration_ms: int
    stdout: str
    stderr: str
    approvals: list[Approval] = Field(description="What it waits for, unless that is elsewhere.")


def with_data(code: str, env: Mapping[str, str], files: Mapping[str, str]) -> str:
    """As globals, which a script may shadow, and on its first line, which keeps its numbers."""
    data = json.dumps({"env": dict(env), "files": dict(files)}, sort_keys=True)
    return f"Object.assign(globalThis, JSON.parse({json.dumps(data)})); {code}"


@dataclass(frozen=True)
class Executions:
    scripts: Scripts
    store: Store
    token_id: str | None = None  # of the program, if it came with one

    async def start(
        self, code: str, language: str, id: str | None = None, timeout: float | None = None
    ) -> Result:
        """The same id again must be the same code: it resumes, or gives the stored result."""
        id = new_id() if id is None else id
        if not re.fullmatch(r"[\w.:-]{1,100}", id, re.ASCII):
            raise GoferError("invalid_request", "An id has up to 100 letters, digits and . : _ -")
        caller = Caller(self.store, self._prefix + id, token_id=self.token_id)
        code = jsontext.well_formed(code)
        row, _ = await self.store.write(self.scripts.begin, caller, code, language)
        if (row.code, row.language) != (code, language):
            raise GoferError("conflict", "That id was used for other code or data.")
        return await self.resume(id, timeout)

    async def resume(self, id: str, timeout: float | None = None) -> Result:
        script_id = self._prefix + id
        await self.store.read(scripts.progress, script_id)
        for _ in range(2):  # its card may be decided at the very moment that it stops
            ran = await self.scripts.run(Caller(self.store, script_id), "", timeout)
            cards = await self.store.read(self._waiting, script_id)
            if not (waits := ran.suspended in scripts.PAUSES) or cards:
                break
        status = "waiting" if waits else "done" if ran.success else "failed"
        ended = {"id": id, "status": status, "approvals": cards if waits else []}
        return Result.model_validate(ran.model_dump() | ended)

    async def waiting(self) -> list[Approval]:
        return await self.store.read(self._waiting)

    async def decide(self, approval: Approval, approve: bool, comment: str = "") -> Result:
        def decide(tx: Tx) -> Row:
            if not (approvals.find(tx, approval.id).script_id or "").startswith(self._prefix):
                raise GoferError("conflict", "That was not asked here: decide on Gofer's page.")
            return approvals.decide(tx, approval.id, approve, approval.digest, comment)

        card = await self.store.write(decide)
        return await self.resume(scripts.outermost(card.script_id).removeprefix(self._prefix))

    @property
    def _prefix(self) -> str:
        return f"{SERVED if self.store.db.queue else EMBEDDED}{self.store.owner}:"

    def _waiting(self, tx: Tx, script_id: str | None = None) -> list[Approval]:
        ours = tables.approvals.c.script_id.startswith(self._prefix, autoescape=True)
        cards = tx.all(tables.approvals, ours, status="waiting", order=tables.approvals.c.entry_id)
        return [
            Approval.model_validate(card, from_attributes=True)
            for card in cards
            if script_id in (None, scripts.outermost(card.script_id))
        ]


@dataclass(frozen=True)
class OneModule:
    """The engine of a script that is `[a Wasm module in base64, its input]`. It has no tools."""

    runner: WasmRunner

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        module, stdin = json.loads(script.code)
        fed = replace(script, code=stdin)
        return await self.runner.run(base64.b64decode(module), fed, handler, timeout)


class OneCall:
    """The engine of a script that is `[path, arguments]`: it needs no process."""

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        began = time.monotonic()
        try:
            answer = await handler(*json.loads(script.code))
        except Suspend as pause:
            return ScriptResult.of({}, None, pause, began)
        error = GoferError(answer.error["code"], answer.error["message"]) if answer.error else None
        return ScriptResult.of({}, answer.value, error, began)
