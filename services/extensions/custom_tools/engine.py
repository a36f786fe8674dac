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
    """The script engine for TypeScript and JavaScript."""

    sandbox: Sandbox
    modules: ModuleLoader

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        if MAY_IMPORT.search(script.code):
            modules = await caller.store.read(self.modules.for_runner, script.code)
            script = replace(script, modules=modules)
        in_order = asyncio.Lock()
        # A tool's code is sent to the script once. Later calls name it by its label.
        labels: dict[tuple[str, int], str] = {}

        async def answer(path: str, argument: Any) -> Answer:
            given = await handler(path, argument)
            # The lock keeps an answer from overtaking an earlier one whose code is still being
            # read.
            async with in_order:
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
