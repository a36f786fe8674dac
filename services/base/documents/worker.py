"""Parses strangers' bytes in worker processes, with caps on time and memory.

    text = await worker.run("report.pdf", pdf.read, data)

The function must be at the top level of a module that is quick to import, and have no effect but
its result, since it may be run twice. Its arguments and its result are pickled.

Calls start in a quick lane. One that turns out to be slow moves to a lane of its own, so that slow
files only ever wait for each other.
"""

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty
from typing import Any, TypeVar, TypeVarTuple, cast

from gofer.services.base.documents.worker_process import ABORTED, WorkerProcess
from gofer.services.base.errors import GoferError

SECONDS = 30
MEMORY_MB = 600
QUICK_SECONDS = 2
IDLE_SECONDS = 60
LANE_WIDTH = 2
KEPT_UNDER_MB = 200  # Python seldom gives memory back, so a worker that has grown is not reused.
WATCH_SECONDS = 0.05

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
logger = logging.getLogger(__name__)


@dataclass
class _Call:
    pickled: bytes
    seconds: float
    outcome: "Future[tuple[str, Any]]" = field(default_factory=Future)
    is_wanted: bool = True


class WorkerPool:
    def __init__(
        self,
        memory_mb: int = MEMORY_MB,
        quick_seconds: float = QUICK_SECONDS,
        idle_seconds: float = IDLE_SECONDS,
    ) -> None:
        self._memory_mb, self._quick_seconds = memory_mb, quick_seconds
        self._idle_seconds = idle_seconds
        self._quick_lane = ThreadPoolExecutor(LANE_WIDTH, "gofer-quick-lane")
        self._slow_lane = ThreadPoolExecutor(LANE_WIDTH, "gofer-slow-lane")
        self._lock = threading.Lock()
        self._slow_calls = 0
        self._idle: dict[WorkerProcess, float] = {}  # Each has the time of its last use.
        self._sweeper: threading.Thread | None = None

    async def run(
        self,
        name: str,
        function: Callable[[*Arguments], Result],
        *arguments: *Arguments,
        seconds: float = SECONDS,
    ) -> Result:
        """Returns `function(*arguments)`, or raises the `GoferError` that it raised.

        Any other failure is a `GoferError` too, whose sentence begins with `name`. Its code is
        `too_large` past a cap, and otherwise `unreadable`.
        """
        call = self._begin(function, arguments, seconds)
        try:
            await asyncio.wrap_future(call.outcome)
        finally:
            call.is_wanted = False
        return cast(Result, self._result(name, call))

    def run_blocking(
        self,
        name: str,
        function: Callable[[*Arguments], Result],
        *arguments: *Arguments,
        seconds: float = SECONDS,
    ) -> Result:
        """Does what `run` does, for code that is on a thread of its own."""
        return cast(Result, self._result(name, self._begin(function, arguments, seconds)))

    def _begin(self, function: object, arguments: object, seconds: float) -> _Call:
        call = _Call(pickle.dumps((function, arguments)), seconds)
        call.outcome.set_running_or_notify_cancel()  # From here on only a lane completes it.
        self._quick_lane.submit(self._attend, call, None, 0, False)
        return call

    def _result(self, name: str, call: _Call) -> Any:
        kind, value = call.outcome.result()
        if kind == "returned":
            return value
        raise value if kind == "refused" else self._refusal(name, kind, value, call.seconds)

    def _attend(
        self, call: _Call, worker: WorkerProcess | None, spent: float, is_slow: bool
    ) -> None:
        """Starts a call, or takes over a running one, and stays until it ends or changes lanes."""
        try:
            if not worker and not call.is_wanted:
                return
            if not worker:
                worker = self._take()
                worker.send(call.pickled, call.seconds)
            limit = call.seconds if is_slow else min(call.seconds, self._quick_seconds)
            kind, value = self._watch(call, worker, limit - spent)
            if kind == "time" and limit < call.seconds:
                self._move_to_slow_lane(call, worker)
                return
            is_sound = kind in ("returned", "refused", "failed")
            if is_sound and worker.memory_bytes < KEPT_UNDER_MB * 2**20:
                self._keep(worker)
            else:
                worker.end()
            call.outcome.set_result((kind, value))
        except Exception as error:  # The system may refuse a new process, for one.
            if worker:
                worker.end()
            call.outcome.set_exception(error)
        finally:
            with self._lock:
                self._slow_calls -= is_slow

    def _watch(self, call: _Call, worker: WorkerProcess, seconds: float) -> tuple[str, Any]:
        began = clock_start = time.monotonic()
        while call.is_wanted:
            with suppress(Empty):
                return worker.replies.get(timeout=WATCH_SECONDS)
            now = time.monotonic()
            if not worker.has_started and now - began < SECONDS:
                clock_start = now  # A slow start is not the file's doing.
            if worker.memory_bytes > self._memory_mb * 2**20:
                return "memory", None
            if now - clock_start > seconds:
                return "time", None
        return "cancelled", None

    def _move_to_slow_lane(self, call: _Call, worker: WorkerProcess) -> None:
        with self._lock:
            self._slow_calls += 1
            if self._slow_calls <= LANE_WIDTH:
                self._slow_lane.submit(self._attend, call, worker, self._quick_seconds, True)
            else:  # It starts again when its turn comes, so that waiting takes no memory.
                worker.end()
                self._slow_lane.submit(self._attend, call, None, 0, True)

    def _take(self) -> WorkerProcess:
        with self._lock:
            while self._idle:
                if (worker := self._idle.popitem()[0]).is_alive:
                    return worker
                worker.end()
        return WorkerProcess(self._memory_mb * 2**20)

    def _keep(self, worker: WorkerProcess) -> None:
        with self._lock:
            self._idle[worker] = time.monotonic()
            if not self._sweeper:
                self._sweeper = threading.Thread(target=self._end_idle_workers, daemon=True)
                self._sweeper.start()

    def _end_idle_workers(self) -> None:
        while True:
            time.sleep(self._idle_seconds / 4)
            with self._lock:
                for worker, used in list(self._idle.items()):
                    if time.monotonic() - used >= self._idle_seconds:
                        del self._idle[worker]
                        worker.end()
                if not self._idle:
                    self._sweeper = None
                    return

    def _refusal(self, name: str, kind: str, detail: Any, seconds: float) -> GoferError:
        # A library in Rust or C aborts when it is refused memory, and Linux kills for the same.
        if kind == "memory" or (kind == "ended" and detail in ABORTED):
            cause = f"it needs more than the {self._memory_mb} MB of memory that one file may take"
        elif kind == "time":
            cause = f"it needs more than the {seconds:g} seconds that one file may take"
        elif kind == "nested":
            cause = "its parts are nested too deeply"
        else:
            logger.warning("A parser %s: %s", kind, detail)
            return GoferError("unreadable", f"{name} cannot be read: it seems to be damaged.")
        return GoferError("too_large", f"{name} was not read: {cause}.")


_pool = WorkerPool()
run, run_blocking = _pool.run, _pool.run_blocking
