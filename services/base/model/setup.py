"""Decides which model server and models are used, and with whose key.

The owner chooses them on the page, for everyone. What the server's own settings give comes first.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self
from urllib.parse import urlsplit

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.model import servers
from gofer.services.base.model.servers import Server
from gofer.services.base.storage import OWNER, Tx
from gofer.services.base.vault import Vault

Purpose = Literal["interaction", "execution", "background", "vision", "fallback"]
Effort = Literal["low", "medium", "high"]
KeySource = Literal["environment", "stored"]
PREFERENCE = "model"


@dataclass(frozen=True)
class ModelSetup:
    server: Server
    base_url: str
    models: Mapping[Purpose, str]
    effort: Effort | None = None
    key: str | None = field(default=None, repr=False)
    takes_key_setting: bool = False  # A key in the server's own settings would be sent to it.

    def with_defaults(self, defaults: Mapping[Purpose, str]) -> Self:
        return replace(self, models={**defaults, **self.models})

    def require_key(self) -> None:
        if self.server.is_hosted and not self.key:
            name = "OPENROUTER" if self.server is servers.OPENROUTER else "GOFER_MODEL"
            other_way = f", or set {name}_API_KEY" if self.takes_key_setting else ""
            fix = f"Enter one in Settings{other_way}, then try again."
            raise GoferError("no_model_key", "There is no model key yet.", fix=fix)


@dataclass(frozen=True)
class FixedSetup:
    """What the server's own settings give, and the page therefore cannot change."""

    base_url: str | None
    models: Mapping[Purpose, str]
    effort: Effort | None
    key: str | None = field(repr=False)


@dataclass(frozen=True)
class SetupStore:
    fixed: FixedSetup
    vault: Vault

    def current(self, tx: Tx) -> ModelSetup:
        """It names only the models that somebody chose."""
        chosen = preferences.get(tx.of(OWNER), PREFERENCE) or {}
        base_url = self.fixed.base_url or chosen.get("base_url") or servers.OPENROUTER.base_url
        if chosen.get("base_url") != base_url:  # The choice was made for another server.
            return self.completed(tx, ModelSetup(servers.at(base_url), base_url, {}))
        server = servers.SERVERS[chosen["server"]]
        return self.completed(tx, ModelSetup(server, base_url, chosen["models"], chosen["effort"]))

    def completed(self, tx: Tx, chosen: ModelSetup) -> ModelSetup:
        """Adds the server's own settings to a choice, and a key that is kept for its address."""
        url = chosen.base_url
        key = self.fixed_key(url) or chosen.key
        return replace(
            chosen,
            models={**chosen.models, **self.fixed.models},
            effort=self.fixed.effort or chosen.effort,
            key=key or self.vault.get_with_owner_fallback(tx, _secret_name(url)),
            takes_key_setting=self._is_fixed_keys_server(url),
        )

    def fixed_key(self, base_url: str) -> str | None:
        """A key from the settings goes only to the server that it was set for."""
        return self.fixed.key if self._is_fixed_keys_server(base_url) else None

    def choose(self, tx: Tx, chosen: ModelSetup) -> None:
        value = {"server": chosen.server.id, "base_url": chosen.base_url, "effort": chosen.effort}
        preferences.put(tx, PREFERENCE, value | {"models": dict(chosen.models)})
        if chosen.key:
            self.vault.put(tx, _secret_name(chosen.base_url), chosen.key)
        tx.emit("changed", what="status")

    def keep_key(self, tx: Tx, base_url: str, key: str | None) -> None:
        self.vault.put(tx, _secret_name(base_url), key)
        tx.emit("changed", what="status")

    def key_source(self, tx: Tx, setup: ModelSetup) -> KeySource | None:
        """The owner's key counts as the environment's for a member, who can change neither."""
        if not setup.key:
            return None
        is_own = self.vault.get(tx, _secret_name(setup.base_url))
        return "stored" if is_own and not self.fixed_key(setup.base_url) else "environment"

    def _is_fixed_keys_server(self, base_url: str) -> bool:
        return base_url == (self.fixed.base_url or servers.OPENROUTER.base_url)


def _secret_name(base_url: str) -> str:
    """The name holds the host, so that a new server is never sent the old server's key."""
    return f"model-key:{urlsplit(base_url).netloc}"
