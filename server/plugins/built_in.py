"""Gofer's own features that use the same hooks as any plugin."""

from typing import TYPE_CHECKING

from gofer.server.plugins.plugin import Plugin
from gofer.server.sdk.history import History
from gofer.services.extensions.sources.manager import KINDS
from gofer.services.extensions.sources.signin import providers
from gofer.services.extensions.sources.toolkits import Toolkits

if TYPE_CHECKING:
    from gofer.server.container import Container


def built_in(container: "Container") -> dict[str, Plugin]:
    """Routers are named, not imported, since most commands serve none."""
    places = providers.built_in(container.vault, container.settings.op_service_account_token)
    return {
        "sources": Plugin(kinds={**KINDS, "composio": lambda: Toolkits(container.connector)}),
        "secrets": Plugin(secret_providers=places),
        "custom": Plugin(
            kinds={"custom": lambda: container.workshop.kind},
            tools=container.workshop.tools,
        ),
        "skills": Plugin(kinds={"skills": lambda: container.skills.kind}),
        "history": Plugin(methods=History),
    }
