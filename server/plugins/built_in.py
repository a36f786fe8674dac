"""Gofer's own features that use the same hooks as any plugin."""

from typing import TYPE_CHECKING

from gofer.server.plugins.plugin import Plugin
from gofer.server.sdk.history import History
from gofer.services.extensions.sources.manager import KINDS
from gofer.services.extensions.sources.signin import providers
from gofer.services.extensions.sources.toolkits import Toolkits

if TYPE_CHECKING:
    from gofer.server.container import Parts


def built_in(parts: "Parts") -> dict[str, Plugin]:
    """Routers are named, not imported, since most commands serve none."""
    places = providers.built_in(parts.vault, parts.settings.op_service_account_token)
    return {
        "sources": Plugin(kinds={**KINDS, "composio": lambda: Toolkits(parts.connector)}),
        "secrets": Plugin(secret_providers=places),
        "custom": Plugin(
            kinds={"custom": lambda: parts.workshop.kind},
            tools=parts.workshop.tools,
        ),
        "skills": Plugin(kinds={"skills": lambda: parts.skills.kind}),
        "history": Plugin(methods=History),
    }
