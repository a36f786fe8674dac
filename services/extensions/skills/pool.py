"""Keeps the worker processes in which skills are compiled and run.

Compiling cannot be interrupted, so it must not happen in the server's own process.
"""

import asyncio
import json
import subprocess
import sys
import weakref
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, cast

from gofer.services.base import subprocesses
from gofer.services.extensions.skills.wire import (
    OUT_OF_MEMORY,
    SIZES,
    TIMED_OUT,
    Message,
    limit_error,
    packed,
)

AT_ONCE, KEPT_IDLE, IDLE_SECONDS = 8, 2, 300
PROGRAM = "gofer.services.extensions.skills.worker"
# This counts the sandboxes that are waiting for the one that starts now.
depth = ContextVar("depth", default=0)


class Worker:
    """One worker process.

    It belongs to no event loop, and ends when closed or garbage collected. It is spoken to
    through pipes and a thread, which work on every system.
    """

    def __init__(self, cache: Path, memory_mb: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", PROGRAM, cache, str(memory_mb)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=subprocesses.python_environment(),
            **subprocesses.DETACHED,
        )
        self._thread = ThreadPoolExecutor(1, "gofer-skill")
        self.close = weakref.finalize(self, _end, self.process, self._thread)
        self.expiry: asyncio.TimerHandle | None = None

    async def ask(self, head: dict[str, Any], body: bytes) -> Message:
        return await asyncio.wrap_future(self._thread.submit(self._exchange, packed(head, body)))

    def _exchange(self, request: bytes) -> Message:
        with suppress(OSError, EOFError):
            requests = cast(IO[bytes], self.process.stdin)
            requests.write(request)
            requests.flush()
            sizes = SIZES.unpack(self._read(SIZES.size))
            return json.loads(self._read(sizes[0])), self._read(sizes[1])
        status = self.process.wait()
        if status == TIMED_OUT:
            raise limit_error("time limit, while it was being compiled or run")
        if status == OUT_OF_MEMORY or status in subprocesses.ABORTED:
            raise limit_error("memory limit, while it was being compiled")
        raise ChildProcessError(f"The skill's process ended with status {status}")

    def _read(self, size: int) -> bytes:
        data = cast(IO[bytes], self.process.stdout).read(size)
        if len(data) < size:
            raise EOFError
        return data


class WorkerPool:
    def __init__(self, cache: Path, memory_mb: int) -> None:
        self._settings = cache, memory_mb
        self._idle: list[Worker] = []
        # Each nesting depth has its own limit. Otherwise skills that call skills could hold every
        # worker while they wait for one.
        self._places = defaultdict[int, asyncio.Semaphore](lambda: asyncio.Semaphore(AT_ONCE))

    @asynccontextmanager
    async def worker(self, keep: bool = True) -> AsyncIterator[Worker]:
        """Lends a worker.

        After an exception its state is unknown, so it is ended and not reused.
        """
        async with self._places[depth.get()]:
            worker = (keep and self._take()) or Worker(*self._settings)
            outer = depth.set(depth.get() + 1)
            try:
                yield worker
            except BaseException:
                keep = False
                raise
            finally:
                depth.reset(outer)
                if keep and len(self._idle) < KEPT_IDLE:
                    worker.expiry = asyncio.get_running_loop().call_later(
                        IDLE_SECONDS, worker.close
                    )
                    self._idle.append(worker)
                else:
                    worker.close()

    def _take(self) -> Worker | None:
        while self._idle:
            worker = self._idle.pop()
            if worker.expiry:
                worker.expiry.cancel()
            if worker.process.poll() is None:
                return worker
        return None


def _end(process: "subprocess.Popen[bytes]", thread: ThreadPoolExecutor) -> None:
    process.kill()
    process.wait()
    thread.shutdown(wait=False)
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
