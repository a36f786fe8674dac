"""Decides which model server is used, and with whose key."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.vault import Vault

KeySource = Literal["environment", "stored"]


class KeyStatus(JsonShape):
    base_url: str
    key_source: KeySource | None
    needs_key: bool


@dataclass(frozen=True)
class ModelAccess:
    base_url: str
    environment_key: str | None
    vault: Vault

    @property
    def is_openrouter(self) -> bool:
        return urlsplit(self.base_url).hostname == "openrouter.ai"

    def key(self, tx: Tx) -> str | None:
        return self.environment_key or self.vault.get_with_owner_fallback(tx, self._secret_name)

    async def required_key(self, store: Store) -> str | None:
        """Returns the key. A missing key is an error for OpenRouter, and None for other servers."""
        key = self.environment_key or await store.read(self.key)
        if not key and self.is_openrouter:
            fix = "Enter one in Settings, or set OPENROUTER_API_KEY, then try again."
            raise GoferError("no_model_key", "There is no model key yet.", fix=fix)
        return key

    def keep_key(self, tx: Tx, key: str | None) -> None:
        self.vault.put(tx, self._secret_name, key)
        tx.emit("changed", what="status")

    def status(self, tx: Tx) -> KeyStatus:
        source: KeySource | None = (
            "environment" if self.environment_key else "stored" if self.key(tx) else None
        )
        if source == "stored" and not self.vault.get(tx, self._secret_name):
            # It is the owner's key, which a member cannot change, just like one from the
            # environment.
            source = "environment"
        # A server that has already answered without a key, such as a local one, needs none.
        works_without = not self.is_openrouter and tx.first(tables.model_calls)
        needs_key = not source and not works_without
        return {"base_url": self.base_url, "key_source": source, "needs_key": needs_key}

    @property
    def _secret_name(self) -> str:
        """The name holds the host, so that a new server is never sent the old server's key."""
        return f"model-key:{urlsplit(self.base_url).netloc}"
