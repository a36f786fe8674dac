"""The features that are on, and views of all that they add.

Features are built from the container's services, and those services use what features add. So
a service is handed a view, and the features are loaded when any view is first read.
"""

import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from gofer.server.plugins.feature import Feature, Plugin
from gofer.services.core.toolbox.catalog import Catalog

if TYPE_CHECKING:
    from fastapi import APIRouter

T = TypeVar("T")


class Registry:
    def __init__(self, load: Callable[[], None]) -> None:
        """`load` is called once, and adds the features."""
        self._load = load
        self._features: list[tuple[str, Feature]] = []
        self._broken: dict[str, str] = {}
        self._lock = threading.RLock()  # A view may first be read in a database thread.
        self._is_loaded = self.is_loading = False

    def load(self) -> None:
        if self._is_loaded:
            return
        with self._lock:
            if not self._is_loaded and not self.is_loading:
                self.is_loading = True
                try:
                    self._load()
                except BaseException:
                    self._features.clear()
                    raise
                finally:
                    self.is_loading = False
                self._is_loaded = True

    def add(self, name: str, feature: Feature) -> None:
        self._features.append((name, feature))

    def mark_broken(self, name: str, cause: str) -> None:
        self._broken[name] = cause

    @property
    def named(self) -> list[tuple[str, Feature]]:
        """A plugin may have the name of a built-in feature."""
        self.load()
        return self._features

    @property
    def plugins(self) -> dict[str, Plugin]:
        return {name: one for name, one in self.named if isinstance(one, Plugin)}

    @property
    def broken(self) -> dict[str, str]:
        """The plugins that were skipped, each with the cause."""
        self.load()
        return self._broken

    def all(self, part: Callable[[Feature], Iterable[T]]) -> Iterable[T]:
        return _Joined(self, part)

    def table(self, part: Callable[[Feature], Mapping[str, T]]) -> Mapping[str, T]:
        return _Merged(self, part)

    def tool_names(self) -> set[str]:
        """The first parts of the tools' paths, which no source or plugin may take."""
        return Catalog(self.all(lambda feature: feature.tools)).names


def resolve(routers: Iterable["APIRouter | str"]) -> list["APIRouter"]:
    return [pkgutil.resolve_name(one) if isinstance(one, str) else one for one in routers]


@dataclass(frozen=True)
class _Joined(Generic[T]):
    registry: Registry
    part: Callable[[Feature], Iterable[T]]

    def __iter__(self) -> Iterator[T]:
        return (item for _, feature in self.registry.named for item in self.part(feature))


class _Merged(Mapping[str, T]):
    def __init__(self, registry: Registry, part: Callable[[Feature], Mapping[str, T]]) -> None:
        self._registry, self._part = registry, part

    def __getitem__(self, key: str) -> T:
        for _, feature in self._registry.named:
            if key in (table := self._part(feature)):
                return table[key]
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._registry.all(self._part))

    def __len__(self) -> int:
        return sum(1 for _ in self)
