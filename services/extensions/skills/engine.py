"""Offers each loaded skill as a tool, and runs a call of it as a script that can be resumed."""

import asyncio
import base64
import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gofer.services.base.bounded_cache import BoundedCache
from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.core.sandbox import Handler, Script, ScriptResult
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller
from gofer.services.extensions.skills import records
from gofer.services.extensions.skills.manifest import Manifest, check_against_schema
from gofer.services.extensions.skills.runner import WasmRunner
from gofer.services.extensions.sources.kind import Description

if TYPE_CHECKING:
    from gofer.services.extensions.sources.link import Link

LANGUAGE = "wasm"
# This is the script language of a Wasm module that a program sends to be run once.
BARE_MODULE = "module"


@dataclass(frozen=True)
class SkillKind:
    """The kind of source that holds a person's skills."""

    scripts: Scripts

    async def load(self, link: "Link") -> Description:
        message = "Skills are not read from a description."
        raise GoferError("invalid_arguments", message, fix="Use `gofer skills load`.")

    async def call(self, link: "Link", binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        code = jsontext.dumps({**binding, "arguments": arguments})
        return await self.scripts.within(link.caller, code, LANGUAGE)


class SkillEngine:
    """Runs a script whose code is JSON that names a skill, its hash and its arguments."""

    def __init__(self, runner: WasmRunner) -> None:
        self._runner = runner
        self._modules: BoundedCache[str, bytes] = BoundedCache(4)

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        call = json.loads(script.code)
        try:
            row = await caller.store.read(records.find, call["skill"])
            if row.hash != call["hash"]:
                raise records.replaced_error(row.id)
            if not (module := self._modules.get(row.hash)):
                module = await caller.store.read(records.module, row.id, row.hash)
                self._modules[row.hash] = module
            manifest = Manifest(**row.manifest)
            fed = replace(script, code=jsontext.dumps(manifest.as_input(call["arguments"])))
            ended = await self._runner.run(module, fed, handler, timeout, manifest.tools)
            if ended.success:
                await asyncio.to_thread(
                    check_against_schema, ended.output, manifest.output, "output"
                )
        except GoferError as error:
            return ScriptResult.of(script.state, None, error)
        return ended


@dataclass(frozen=True)
class BareModuleEngine:
    """Runs a script whose code is `[a Wasm module in base64, its input]`. It gets no tools."""

    runner: WasmRunner

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        module, stdin = json.loads(script.code)
        fed = replace(script, code=stdin)
        return await self.runner.run(base64.b64decode(module), fed, handler, timeout)
