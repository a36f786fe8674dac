"""Finds the installed plugins, and loads those that the settings name."""

import logging
from importlib import metadata

from gofer.server.plugins import validation
from gofer.server.plugins.feature import Plugin
from gofer.server.plugins.registry import Registry
from gofer.services.base.errors import GoferError

GROUP = "gofer.plugins"
logger = logging.getLogger(__name__)


def installed() -> dict[str, metadata.EntryPoint]:
    """Lists the plugins without importing any."""
    return {point.name: point for point in metadata.entry_points(group=GROUP)}


def load(name: str, registry: Registry, sdk: object) -> Plugin | None:
    """Gives the plugin if it fits beside the features so far. A broken one adds nothing at all."""
    try:
        if not (point := installed().get(name)):
            raise GoferError("bad_plugin", "It is not installed.")
        found = point.load()
        return validation.checked(name, found(sdk) if callable(found) else found, registry)
    except (Exception, SystemExit) as error:
        is_ours = isinstance(error, GoferError)
        cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
        registry.mark_broken(name, cause)
        logger.warning("The plugin %s is skipped. %s", name, cause)
        return None
