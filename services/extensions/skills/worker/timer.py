"""A skill's own time, which stands still while it waits for a tool."""

import signal
import threading
import time

from wasmtime import Engine

GRACE = 3  # seconds for the epoch to stop a module, before the alarm ends the process


class RunTimer:
    def __init__(self, engine: Engine, seconds: float) -> None:
        self._engine, self._left = engine, seconds

    @property
    def left(self) -> float:
        return self._left - (time.monotonic() - self._since)

    def start(self) -> None:
        self._since = time.monotonic()
        self._thread = threading.Timer(self._left, self._engine.increment_epoch)
        self._thread.start()
        signal.setitimer(signal.ITIMER_REAL, max(self._left, 0) + GRACE)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._thread.cancel()
        self._thread.join()  # so that a late tick cannot hit the next run
        self._left = self.left
