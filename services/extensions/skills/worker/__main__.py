"""Answers the server's requests until the server goes away."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.extensions.skills.wire import SIZES, Message, SkillCaps, packed
from gofer.services.extensions.skills.worker.compiler import WasmCompiler
from gofer.services.extensions.skills.worker.instance import run
from gofer.services.extensions.skills.worker.system_calls import SystemCalls
from gofer.services.extensions.skills.worker.timer import RunTimer
from gofer.services.extensions.skills.worker.watchdog import Watchdog

COMPILER_MB = 2048


def ask(head: dict[str, Any], body: bytes = b"") -> Message:
    sys.stdout.buffer.write(packed(head, body))
    sys.stdout.buffer.flush()
    return receive()


def receive() -> Message:
    read = sys.stdin.buffer.read
    if not (sizes := read(SIZES.size)):
        sys.exit()
    head, body = SIZES.unpack(sizes)
    return json.loads(read(head)), read(body)


def serve(
    compiler: WasmCompiler, watchdog: Watchdog, request: dict[str, Any], body: bytes
) -> Message:
    caps = SkillCaps(**request["caps"])
    timer = RunTimer(compiler.engine, watchdog, caps.seconds)
    system = SystemCalls(body, request.get("clock_ms", 0), request.get("seed", 0), caps, timer, ask)
    error = None
    try:
        watchdog.arm(caps.compiling_seconds)
        if request["kind"] == "check":
            compiler.check(body)
        else:
            run(compiler.compiled(request["hash"], lambda: ask({"kind": "module"})[1]), system)
    except GoferError as failure:
        error = [failure.code, str(failure)]
    watchdog.disarm()
    stderr = system.written[2].decode(errors="replace")
    return {"kind": "end", "error": error, "stderr": stderr}, bytes(system.written[1])


def limit_memory(size: int) -> Callable[[], bool]:
    """Linux enforces the limit itself. Elsewhere the result tells whether it has been passed."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
        return lambda: False
    import psutil

    return lambda: bool(psutil.Process().memory_info().rss > size)


def main(cache: str, memory_mb: str) -> None:
    watchdog = Watchdog(limit_memory(COMPILER_MB + int(memory_mb) << 20))
    compiler, request = WasmCompiler(Path(cache)), receive()
    while True:
        request = ask(*serve(compiler, watchdog, *request))


main(*sys.argv[1:])
