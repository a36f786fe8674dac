"""Ends the worker when it is stuck where wasmtime cannot interrupt it, even if the server has died.

It is a thread, since Windows has no alarm signal. Calls into wasmtime let other threads run.
"""

import os
import threading
import time
from collections.abc import Callable

from gofer.services.extensions.skills.wire import OUT_OF_MEMORY, TIMED_OUT

LOOK_SECONDS = 0.05


class Watchdog:
    def __init__(self, is_over_memory: Callable[[], bool]) -> None:
        self._is_over_memory = is_over_memory
        self._deadline = 0.0
        self._armed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def arm(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._armed.set()

    def disarm(self) -> None:
        self._armed.clear()
        self._deadline = float("inf")

    def _watch(self) -> None:
        while self._armed.wait():
            if time.monotonic() > self._deadline:
                os._exit(TIMED_OUT)
            if self._is_over_memory():
                os._exit(OUT_OF_MEMORY)
            time.sleep(LOOK_SECONDS)
