"""The places in which secrets can be kept: the database, the system keychain and 1Password."""

import asyncio
import importlib
import time
from contextlib import suppress
from typing import Any, Protocol

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx
from gofer.services.base.vault import Vault

DEFAULT = "database"


class Provider(Protocol):
    """A place that keeps sign-in secrets. A plugin can add one."""

    # A read-only provider is given a reference to a secret, and so cannot keep OAuth tokens.
    read_only: bool

    async def get(self, store: Store, name: str) -> str | None: ...

    async def put(self, store: Store, name: str, value: str | None) -> None:
        """Stores a secret, or removes it if `value` is None."""


def built_in(vault: Vault, op_token: str | None = None) -> dict[str, Provider]:
    database = DatabaseProvider(vault)
    return {DEFAULT: database, "keychain": Keychain(), "1password": OnePassword(database, op_token)}


class DatabaseProvider:
    read_only = False

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    async def get(self, store: Store, name: str) -> str | None:
        return await store.read(self._vault.get, name)

    async def put(self, store: Store, name: str, value: str | None) -> None:
        def put(tx: Tx) -> None:
            tx.must_reach_disk = True  # A rotated refresh token has no other copy.
            self._vault.put(tx, name, value)

        await store.write(put)


class Keychain:
    read_only = False

    async def get(self, store: Store, name: str) -> str | None:
        return await asyncio.to_thread(self._ask, "get_password", f"{store.owner}/{name}")

    async def put(self, store: Store, name: str, value: str | None) -> None:
        entry = f"{store.owner}/{name}"
        if value is not None:
            await asyncio.to_thread(self._ask, "set_password", entry, value)
        elif await self.get(store, name) is not None:
            await asyncio.to_thread(self._ask, "delete_password", entry)

    def _ask(self, action: str, *arguments: str) -> str | None:
        keyring = _extra("keyring", "keychain")
        try:
            found: str | None = getattr(keyring, action)("Gofer", *arguments)
        except Exception as error:  # Each system's backend has errors of its own.
            message = f"The system keychain is locked or missing ({type(error).__name__})."
            fix = "Unlock it, or keep the secret in the database."
            raise GoferError("secret_unavailable", message, fix=fix) from None
        return found


class OnePassword:
    """Reads secrets from 1Password. Only their `op://` references are stored in the database."""

    read_only = True
    CACHE_SECONDS = 60  # Secrets are cached because service accounts have an hourly quota.
    SECONDS = 20

    def __init__(self, references: Provider, token: str | None) -> None:
        self._references, self._token = references, token
        self._client: Any = None
        self._cache: dict[str, tuple[float, str]] = {}
        self._asking = asyncio.Lock()

    async def get(self, store: Store, name: str) -> str | None:
        reference = await self._references.get(store, name)
        return reference and await self._resolve(reference)

    async def put(self, store: Store, name: str, value: str | None) -> None:
        if value is not None:
            if not value.startswith("op://"):
                message = "1Password takes a reference, as op://vault/item/field, not the secret."
                raise GoferError("bad_secret", message)
            self._cache.pop(value, None)
            await self._resolve(value)
        await self._references.put(store, name, value)

    async def _resolve(self, reference: str) -> str:
        async with self._asking:
            now = time.monotonic()
            self._cache = {key: kept for key, kept in self._cache.items() if kept[0] > now}
            with suppress(KeyError):
                return self._cache[reference][1]
            secret = await self._ask(reference)
            self._cache[reference] = now + self.CACHE_SECONDS, secret
            return secret

    async def _ask(self, reference: str) -> str:
        sdk = await asyncio.to_thread(_extra, "onepassword", "onepassword")
        if not self._token:
            fix = "Set OP_SERVICE_ACCOUNT_TOKEN and restart Gofer."
            raise GoferError("secret_unavailable", "1Password is not set up.", fix=fix)
        try:
            async with asyncio.timeout(self.SECONDS):
                if not self._client:
                    self._client = await sdk.Client.authenticate(self._token, "Gofer", "v1")
                return str(await self._client.secrets.resolve(reference))
        except Exception as error:  # The SDK raises plain exceptions.
            cause = str(error).replace(self._token, "[secret]")[:200] or type(error).__name__
            message = f"1Password did not give {reference}: {cause}."
            raise GoferError("secret_unavailable", message) from None


def _extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        fix = f"In Gofer's folder, run `uv tool install --force '.[{extra}]'`."
        raise GoferError("missing_extra", f"The {extra} extra is not installed.", fix=fix) from None
