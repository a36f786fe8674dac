"""The plugins that are on, and all that they add."""

import logging
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import metadata
from typing import TYPE_CHECKING

from gofer.server.plugins.plugin import Plugin
from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox import Tool
from gofer.services.extensions.sources.kind import Kind
from gofer.services.extensions.sources.signin.providers import Provider

if TYPE_CHECKING:
    from fastapi import APIRouter

    from gofer.server.sdk.client import Gofer

GROUP = "gofer.plugins"
logger = logging.getLogger(__name__)


def installed() -> dict[str, metadata.EntryPoint]:
    """Imports none of them."""
    return {point.name: point for point in metadata.entry_points(group=GROUP)}


def routers_of(plugin: Plugin) -> list["APIRouter"]:
    return [pkgutil.resolve_name(one) if isinstance(one, str) else one for one in plugin.routers]


@dataclass
class Registry:
    enabled: dict[str, Plugin]
    broken: dict[str, str] = field(default_factory=dict)  # each with its cause

    def load(self, names: list[str], sdk: "Gofer", tool_names: set[str]) -> None:
        """`tool_names` are taken by Gofer itself. A broken plugin adds nothing at all."""
        from gofer.server.plugins.validation import check

        points = installed()
        for name in dict.fromkeys(names):
            try:
                if name in self.enabled:
                    raise GoferError("bad_plugin", "A built-in plugin has this name.")
                if name not in points:
                    raise GoferError("bad_plugin", "It is not installed.")
                found = points[name].load()
                plugin = found(sdk) if callable(found) else found
                check(plugin, self, tool_names)
            except (Exception, SystemExit) as error:
                ours = isinstance(error, GoferError)
                self.broken[name] = str(error) if ours else f"{type(error).__name__}: {error}"
                logger.warning("The plugin %s is skipped. %s", name, self.broken[name])
            else:
                self.enabled[name] = plugin

    @property
    def kinds(self) -> dict[str, Callable[[], Kind]]:
        return {name: kind for one in self.enabled.values() for name, kind in one.kinds.items()}

    @property
    def tools(self) -> list[Tool]:
        return [tool for one in self.enabled.values() for tool in one.tools]

    @property
    def secret_providers(self) -> dict[str, Provider]:
        return {n: p for one in self.enabled.values() for n, p in one.secret_providers.items()}

    def routers(self) -> list["APIRouter"]:
        return [router for one in self.enabled.values() for router in routers_of(one)]
