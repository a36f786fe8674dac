"""Enforces a skill's time limit. The timer is paused while the skill waits for a tool."""

import threading
import time

from wasmtime import Engine

from gofer.services.extensions.skills.worker.watchdog import Watchdog

GRACE = 3  # The epoch has this many seconds to stop a module before the watchdog ends the process.


class RunTimer:
    def __init__(self, engine: Engine, watchdog: Watchdog, seconds: float) -> None:
        self._engine, self._watchdog, self._left = engine, watchdog, seconds

    @property
    def left(self) -> float:
        return self._left - (time.monotonic() - self._since)

    def start(self) -> None:
        self._since = time.monotonic()
        self._thread = threading.Timer(self._left, self._engine.increment_epoch)
        self._thread.start()
        self._watchdog.arm(max(self._left, 0) + GRACE)

    def stop(self) -> None:
        self._watchdog.disarm()
        self._thread.cancel()
        # Waiting for the thread keeps a late tick from interrupting the next run.
        self._thread.join()
        self._left = self.left
