"""Runs a Wasm module in a worker process. It knows nothing of the database."""

import asyncio
import hashlib
import time
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.core.sandbox import Answer, Handler, Script, ScriptResult, Suspend
from gofer.services.extensions.skills import binary
from gofer.services.extensions.skills.pool import Worker, WorkerPool
from gofer.services.extensions.skills.wire import Message, SkillCaps, limit_error


class WasmRunner:
    def __init__(self, cache: Path, caps: SkillCaps) -> None:
        self._caps, self._pool = caps, WorkerPool(cache, caps.memory_mb)

    async def check(self, module: bytes) -> None:
        """Raises unless the module is a WASI command whose imports Gofer provides.

        It is not run.
        """
        binary.check(module)
        async with self._pool.worker(keep=False) as worker:
            head, _ = await worker.ask({"kind": "check", "caps": vars(self._caps)}, module)
        if head["error"]:
            raise GoferError(*head["error"])

    async def run(
        self,
        module: bytes,
        script: Script,
        handler: Handler,
        timeout: float | None = None,
        tools: Collection[str] = (),
    ) -> ScriptResult:
        """Runs a module with `script.code` as its standard input. It may call only `tools`."""
        caps = replace(self._caps, seconds=timeout or self._caps.seconds)
        began, stderr, output = time.monotonic(), "", None
        failure: GoferError | Suspend | None = None
        try:
            binary.check(module)
            async with self._pool.worker() as worker:
                head, stdout = await _run_in_worker(
                    worker, module, script, _ToolCalls(handler, tools, caps)
                )
            stderr = head["stderr"]
            if head["error"]:
                raise GoferError(*head["error"])
            output = await asyncio.to_thread(_output, stdout)
        except (GoferError, Suspend) as error:
            failure = error
        except ChildProcessError as error:
            failure = GoferError("skill_failed", f"{error}.")
        measured = {"stderr": stderr, "duration_ms": round((time.monotonic() - began) * 1000)}
        return ScriptResult.of(script.state, output, failure).model_copy(update=measured)


def undeclared(path: str) -> Answer:
    message = f"The skill's manifest does not declare {path[:100]}, so it was not called."
    return Answer(0, error={"code": "undeclared_tool", "message": message})


@lru_cache(4)
def hash_of(module: bytes) -> str:
    return hashlib.sha256(module).hexdigest()


class _ToolCalls:
    """Makes one run's tool calls, within its limits on their number and on waiting time."""

    def __init__(self, handler: Handler, tools: Collection[str], caps: SkillCaps) -> None:
        self._handler, self._tools, self.caps = handler, tools, caps
        self._count, self._waited = 0, 0.0

    async def answer(self, path: str, arguments: bytes) -> Message:
        self._count += 1
        if self._count > self.caps.calls:
            raise limit_error(f"limit of {self.caps.calls} tool calls")
        began = time.monotonic()
        answer = await self._make(path, arguments)
        self._waited += time.monotonic() - began
        if self._waited > self.caps.waiting_seconds:
            raise limit_error(
                f"limit of {self.caps.waiting_seconds:g} seconds of waiting for tools"
            )
        given = {"error": answer.error} if answer.error else {"value": answer.value}
        return {"clock_ms": answer.clock_ms}, jsontext.dumps(given).encode()

    async def _make(self, path: str, arguments: bytes) -> Answer:
        if path not in self._tools:
            return undeclared(path)
        try:
            parsed = await asyncio.to_thread(jsontext.loads, arguments or b"{}")
        except ValueError as error:
            message = f"{path} was not called: its arguments are not JSON: {error}."
            return Answer(0, error={"code": "invalid_arguments", "message": message})
        call = asyncio.ensure_future(self._handler(path, parsed))
        try:
            return await asyncio.shield(call)
        except asyncio.CancelledError:  # The call may be a write, so it is left to finish.
            await asyncio.gather(call, return_exceptions=True)
            raise


async def _run_in_worker(
    worker: Worker, module: bytes, script: Script, calls: _ToolCalls
) -> Message:
    if len(stdin := script.code.encode()) > calls.caps.input_bytes:
        raise limit_error(f"input limit of {calls.caps.input_bytes:,} bytes")
    request = {"kind": "run", "hash": hash_of(module), "caps": vars(calls.caps)}
    head, body = await worker.ask(
        request | {"clock_ms": script.clock_ms, "seed": script.seed}, stdin
    )
    while head["kind"] != "end":
        reply = ({}, module) if head["kind"] == "module" else await calls.answer(head["tool"], body)
        head, body = await worker.ask(*reply)
    return head, body


def _output(stdout: bytes) -> Any:
    try:
        return jsontext.loads(stdout)
    except ValueError as error:
        wrote = repr(stdout[:100].decode(errors="replace")) if stdout else "nothing"
        message = f"The skill's output is not JSON ({error}). It wrote {wrote}."
        raise GoferError("bad_output", message) from None
