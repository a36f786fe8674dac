"""Runs TypeScript in the sandbox, with the modules and the custom tools that it uses."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from gofer.services.base.storage import Tx
from gofer.services.core.sandbox import Answer, Handler, Sandbox, Script, ScriptResult
from gofer.services.core.toolbox import Caller
from gofer.services.extensions.custom_tools import records
from gofer.services.extensions.custom_tools.modules import MAY_IMPORT, ModuleLoader


@dataclass(frozen=True)
class TypeScriptEngine:
    sandbox: Sandbox
    modules: ModuleLoader

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        if MAY_IMPORT.search(script.code):
            modules = await caller.store.read(self.modules.for_runner, script.code)
            script = replace(script, modules=modules)
        in_order = asyncio.Lock()
        labels: dict[tuple[str, int], str] = {}  # of the programs that the script has been sent

        async def answer(path: str, argument: Any) -> Answer:
            given = await handler(path, argument)
            async with in_order:  # no answer may overtake one whose code is being read
                if given.error or not path.startswith(f"{records.SOURCE}."):
                    return given
                if (key := (given.value["name"], given.value["version"])) in labels:
                    return replace(given, program={"label": labels[key]})
                program = await caller.store.read(self._program, *key)
                labels[key] = program["label"]
                return replace(given, program=program)

        return await self.sandbox.run(script, answer, timeout=timeout)

    def _program(self, tx: Tx, name: str, version: int) -> dict[str, Any]:
        program = records.program(tx, name, version)
        if MAY_IMPORT.search(program["code"]):
            program["modules"] = self.modules.for_runner(tx, program["code"])
        return program
