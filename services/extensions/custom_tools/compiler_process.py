"""Runs the compiler: a Deno process with no permissions, which is given every file as text."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.core.sandbox.process import spawn

BUILT = Path(__file__).parent / "built"
SECONDS = 40
MEMORY_MB = 1024


@cache
def built_asset(name: str) -> Any:
    """Reads a JSON file that `compiler/build.ts` made when Gofer was built."""
    try:
        return json.loads((BUILT / f"{name}.json").read_bytes())
    except FileNotFoundError:
        message = "Gofer was installed without its compiler and modules."
        raise GoferError("sandbox_unavailable", message, fix="Install it again.") from None


@dataclass(frozen=True)
class TypeScriptCompiler:
    """Type-checks custom tools and packs npm packages, at most two at a time."""

    cache: Path
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))

    async def run(self, task: str, **job: Any) -> Any:
        data = await asyncio.to_thread(lambda: json.dumps({"task": task, **job}).encode())
        async with self._turns:
            child = await spawn(BUILT / "compiler.js", self.cache.absolute(), MEMORY_MB, "UTC")
            try:
                said, _ = await subprocesses.talk_to(child, data, SECONDS)
            except TimeoutError:
                raise GoferError("limit", f"Compiling was stopped after {SECONDS} s.") from None
        if b"out of memory" in said and child.returncode:
            raise GoferError("limit", f"Compiling was stopped at {MEMORY_MB} MB of memory.")
        if child.returncode:
            reason = said.decode(errors="replace").strip().partition("\n")[0][:300]
            raise GoferError("invalid_module", f"The compiler could not read it ({reason}).")
        return await asyncio.to_thread(jsontext.loads, said)
