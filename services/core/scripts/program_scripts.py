"""Scripts that a program starts, through the SDK or HTTP, and can resume by an id of its own."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, new_id, tables
from gofer.services.base.storage.tables import ScriptOrigin
from gofer.services.base.text import jsontext
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller, approvals, origins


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
    """Adds `env` and `files` as globals. They go on the first line, so line numbers stay true."""
    data = json.dumps({"env": dict(env), "files": dict(files)}, sort_keys=True)
    return f"Object.assign(globalThis, JSON.parse({json.dumps(data)})); {code}"


@dataclass(frozen=True)
class ProgramScripts:
    scripts: Scripts
    store: Store
    token_id: str | None = None  # The program's token, if it came with one.

    async def start(
        self, code: str, language: str, id: str | None = None, timeout: float | None = None
    ) -> Result:
        """Repeating an id with the same code resumes the script, or returns its stored result."""
        id = new_id() if id is None else id
        if not re.fullmatch(r"[\w.:-]{1,100}", id, re.ASCII):
            raise GoferError("invalid_request", "An id has up to 100 letters, digits and . : _ -")
        caller = Caller(self.store, self._prefix + id, self._origin, token_id=self.token_id)
        code = jsontext.well_formed(code)
        row, _ = await self.store.write(self.scripts.begin, caller, code, language)
        if (row.code, row.language) != (code, language):
            raise GoferError("conflict", "That id was used for other code or data.")
        return await self.resume(id, timeout)

    async def resume(self, id: str, timeout: float | None = None) -> Result:
        script_id = self._prefix + id
        for _ in range(2):  # Its card may be decided at the very moment that it stops.
            ran = await self.scripts.resume(self.store, script_id, timeout)
            cards = await self.store.read(self._waiting, script_id)
            if not (waits := ran.suspended in scripts.PAUSES) or cards:
                break
        status = "waiting" if waits else "done" if ran.success else "failed"
        ended = {"id": id, "status": status, "approvals": cards if waits else []}
        return Result.model_validate(ran.model_dump() | ended)

    async def waiting(self) -> list[Approval]:
        return await self.store.read(self._waiting)

    async def decide(self, approval: Approval, approve: bool, comment: str = "") -> Result:
        def decide(tx: Tx) -> str:
            script_id = approvals.find(tx, approval.id).script_id
            if not script_id or origins.of_script(tx, script_id) != self._origin:
                raise GoferError("conflict", "That was not asked here: decide on Gofer's page.")
            approvals.decide(tx, approval.id, approve, approval.digest, comment)
            return scripts.outermost(script_id)

        script_id = await self.store.write(decide)
        return await self.resume(script_id.removeprefix(self._prefix))

    @property
    def _origin(self) -> ScriptOrigin:
        return "program" if self.store.db.queue else "embedded"

    @property
    def _prefix(self) -> str:
        """Keeps the ids that programs choose apart from Gofer's own, and from other people's."""
        return f"{'served' if self._origin == 'program' else 'embedded'}:{self.store.owner}:"

    def _waiting(self, tx: Tx, script_id: str | None = None) -> list[Approval]:
        cards = tx.all(tables.approvals, status="waiting", order=tables.approvals.c.entry_id)
        return [
            Approval.model_validate(card, from_attributes=True)
            for card in cards
            if card.script_id
            and script_id in (None, scripts.outermost(card.script_id))
            and origins.of_script(tx, card.script_id) == self._origin
        ]
