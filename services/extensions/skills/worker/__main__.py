"""Answers the server's requests until the server goes away."""

import json
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.extensions.skills.wire import SIZES, Message, SkillCaps, packed
from gofer.services.extensions.skills.worker.compiler import WasmCompiler
from gofer.services.extensions.skills.worker.instance import run
from gofer.services.extensions.skills.worker.system_calls import SystemCalls
from gofer.services.extensions.skills.worker.timer import RunTimer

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


def serve(compiler: WasmCompiler, request: dict[str, Any], body: bytes) -> Message:
    caps = SkillCaps(**request["caps"])
    timer = RunTimer(compiler.engine, caps.seconds)
    system = SystemCalls(body, request.get("clock_ms", 0), request.get("seed", 0), caps, timer, ask)
    error = None
    try:
        signal.setitimer(signal.ITIMER_REAL, caps.compiling_seconds)
        if request["kind"] == "check":
            compiler.check(body)
        else:
            run(compiler.compiled(request["hash"], lambda: ask({"kind": "module"})[1]), system)
    except GoferError as failure:
        error = [failure.code, str(failure)]
    signal.setitimer(signal.ITIMER_REAL, 0)
    stderr = system.written[2].decode(errors="replace")
    return {"kind": "end", "error": error, "stderr": stderr}, bytes(system.written[1])


def main(cache: str, memory_mb: str) -> None:
    # SIGALRM ends this process when it is stuck where wasmtime's epochs cannot interrupt it, even
    # if the server has died.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (COMPILER_MB + int(memory_mb) << 20,) * 2)
    compiler, request = WasmCompiler(Path(cache)), receive()
    while True:
        request = ask(*serve(compiler, *request))


main(*sys.argv[1:])
