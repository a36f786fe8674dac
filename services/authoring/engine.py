"""Runs TypeScript in the sandbox."""

from dataclasses import dataclass

from services.sandbox import Handler, Sandbox, Script, ScriptResult
from services.toolbox import Caller


@dataclass(frozen=True)
class TypeScript:
    sandbox: Sandbox

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        return await self.sandbox.run(script, handler, timeout=timeout)
