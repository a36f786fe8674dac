"""One worker process, as the server holds it.

It is spoken to through pipes and a thread, which work on every system and from any event loop.
"""

import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

import psutil

from gofer.services.base import subprocesses

PROGRAM = "gofer.services.base.documents.worker_main"
ABORTED = (*subprocesses.ABORTED, -9)  # Linux kills a process when it runs out of memory.


class WorkerProcess:
    def __init__(self, memory_bytes: int) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", PROGRAM, str(memory_bytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=subprocesses.python_environment(),
            **subprocesses.DETACHED,
        )
        self._process: psutil.Process | None = None
        self._calls = SimpleQueue[tuple[float, bytes] | None]()
        # Each is an outcome's kind and its value. The last is "ended", with the exit status.
        self.replies = SimpleQueue[tuple[str, Any]]()
        threading.Thread(target=self._converse, name="gofer-worker", daemon=True).start()

    @property
    def has_started(self) -> bool:
        return self._process is not None

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    @property
    def memory_bytes(self) -> int:
        with suppress(psutil.Error):
            return int(self._process.memory_info().rss) if self._process else 0
        return 0

    def send(self, call: bytes, seconds: float) -> None:
        self._calls.put((seconds, call))

    def end(self) -> None:
        self._child.kill()  # A Windows launcher takes its child with it.
        self._calls.put(None)

    def _converse(self) -> None:
        calls, replies = cast(IO[bytes], self._child.stdin), cast(IO[bytes], self._child.stdout)
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError, psutil.Error), calls, replies:
                self._process = psutil.Process(pickle.load(replies))
                while call := self._calls.get():
                    pickle.dump(call, calls)
                    calls.flush()
                    del call  # An idle worker should not keep a large file in the server.
                    # Loading from the pipe lets other threads run between the pieces.
                    self.replies.put(pickle.load(replies))
        finally:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(1)  # One that is ending by itself has a status to tell.
            self._child.kill()
            self.replies.put(("ended", self._child.wait()))
