"""Keeps the worker processes in which skills are compiled and run.

Compiling cannot be interrupted, so it must not happen in the server's own process.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import weakref
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from gofer.services.extensions.skills.wire import SIZES, Message, limit_error, packed

AT_ONCE, KEPT_IDLE, IDLE_SECONDS = 8, 2, 300
# A worker inherits only the variables that Python needs to start, and so no secrets.
INHERITED = ("PYTHON", "LD_LIBRARY_PATH")
# This counts the sandboxes that are waiting for the one that starts now.
depth = ContextVar("depth", default=0)


class Worker:
    """One worker process.

    It belongs to no event loop, and ends when closed or garbage collected.
    """

    def __init__(self, cache: Path, memory_mb: int) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "gofer.services.extensions.skills.worker",
                    cache,
                    str(memory_mb),
                ],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                env={name: v for name, v in os.environ.items() if name.startswith(INHERITED)},
                # Ctrl-C is meant for the server, and must not fail a skill.
                start_new_session=True,
            )
        self._socket.setblocking(False)
        self.close = weakref.finalize(self, _end, self.process, self._socket)
        self.expiry: asyncio.TimerHandle | None = None

    async def ask(self, head: dict[str, Any], body: bytes) -> Message:
        try:
            await asyncio.get_running_loop().sock_sendall(self._socket, packed(head, body))
            sizes = SIZES.unpack(await self._read(SIZES.size))
            return json.loads(await self._read(sizes[0])), await self._read(sizes[1])
        except ConnectionError:
            status = await asyncio.to_thread(self.process.wait)
        if status == -signal.SIGALRM:
            raise limit_error("time limit, while it was being compiled or run")
        if status == -signal.SIGABRT:  # The compiler aborts when it is refused memory.
            raise limit_error("memory limit, while it was being compiled")
        raise ChildProcessError(f"The skill's process ended with status {status}")

    async def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (
                more := await asyncio.get_running_loop().sock_recv(self._socket, size - len(data))
            ):
                raise ConnectionError
            data += more
        return bytes(data)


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


def _end(process: "subprocess.Popen[bytes]", connection: socket.socket) -> None:
    process.kill()
    process.wait()
    connection.close()
