"""Puts a whole Gofer together: the container, the built-in features and the plugins."""

from collections.abc import Callable, Sequence

from gofer.server.container import Container
from gofer.server.plugins.feature import Feature
from gofer.server.sdk.client import feature_loader
from gofer.server.settings import Settings
from gofer.services.base.clock import Clock, system_clock


def build_container(
    settings: Settings,
    clock: Clock = system_clock,
    more: Sequence[Callable[[Container], Feature]] = (),
) -> Container:
    """`more` builds features beyond the built-in ones, such as the demo's mailbox."""
    return Container(settings, feature_loader(more), clock)
