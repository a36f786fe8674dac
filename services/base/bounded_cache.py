"""A cache of limited size, which threads may share."""

from threading import Lock
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class BoundedCache(dict[K, V]):
    """A dictionary that drops the item stored longest ago once it holds more than `size`."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()

    def __setitem__(self, key: K, value: V) -> None:
        with self._lock:
            self.pop(key, None)
            super().__setitem__(key, value)
            if len(self) > self._size:
                del self[next(iter(self))]
