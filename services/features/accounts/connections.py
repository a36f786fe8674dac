"""A person's accounts elsewhere, and signing in to them through Composio."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Row, Store, Tx, new_id
from gofer.services.base.storage.tables import connection_attempts, connections
from gofer.services.base.vault import Vault
from gofer.services.features.accounts.composio import Composio

KEY = "composio-key"
TOOLKIT = "composio:"  # begins the kind of a connection that only a source uses
MAILBOXES = ("gmail", "imap", "configured", "sample")  # configured: by GOFER_IMAP_URL
PENDING = ("INITIALIZING", "INITIATED")
Identify = Callable[[Composio, str], Awaitable[str]]


class BegunConnection(JsonShape):
    """A sign-in through Composio, which the person finishes at `redirect_url`."""

    redirect_url: str
    connection_request_id: str
    user_id: str


@dataclass
class Connector:
    """`toolkits` gives, for each, how to learn whose account was connected."""

    vault: Vault
    environment_key: str | None
    base_url: str | None
    toolkits: dict[str, Identify]
    auth_configs: dict[str, str | None]
    _clients: dict[str, Composio] = field(default_factory=dict)

    def key(self, tx: Tx) -> str | None:
        return self.environment_key or self.vault.get_or_owners(tx, KEY)

    async def composio(self, store: Store) -> Composio:
        if not (key := self.environment_key or await store.read(self.key)):
            fix = "Enter one on the Connections page, or set COMPOSIO_API_KEY."
            raise GoferError("no_composio_key", "Gofer has no Composio key.", fix=fix)
        if key not in self._clients:
            self._clients[key] = Composio(key, self.base_url)
        return self._clients[key]

    async def begin(
        self, store: Store, toolkit: str, callback_url: str, auth_config_id: str | None = None
    ) -> BegunConnection:
        composio, user_id = await self.composio(store), await store.write(composio_user)
        state = f"{store.owner}.{secrets.token_urlsafe()}"
        config = auth_config_id or self.auth_configs.get(toolkit)
        slug = toolkit.removeprefix(TOOLKIT)
        link = await composio.link(slug, user_id, f"{callback_url}?state={state}", config)
        attempt = {"id": state, "kind": toolkit, "remote_id": link.account_id}
        await store.write(Tx.insert, connection_attempts, **attempt)
        return {
            "redirect_url": link.redirect_url,
            "connection_request_id": link.account_id,
            "user_id": user_id,
        }

    async def complete(self, store: Store, attempt: Row) -> Row | None:
        """None while the person is still signing in. Only Composio's own answer is believed."""
        composio = await self.composio(store)
        status = await composio.status(attempt.remote_id)
        if status in PENDING:
            return None
        try:
            if status != "ACTIVE":
                message = f"The sign-in did not finish (Composio says {status})."
                raise GoferError("connection_failed", message, fix="Connect again.")
            name = attempt.kind.removeprefix(TOOLKIT)
            if identify := self.toolkits.get(attempt.kind):
                name = await identify(composio, attempt.remote_id)
        except GoferError as error:
            if error.code not in ("rate_limited", "mail_unavailable"):
                await store.write(Tx.delete, connection_attempts, id=attempt.id)
            raise
        row: Row = await store.write(keep, attempt.kind, name, remote_id=attempt.remote_id)
        await store.write(Tx.delete, connection_attempts, id=attempt.id)
        return row

    async def refresh(self, store: Store, row: Row) -> None:
        status = await (await self.composio(store)).status(row.remote_id)
        await store.write(mark, row.id, "active" if status == "ACTIVE" else "expired")

    async def disconnect(self, store: Store, row: Row) -> None:
        """The row stays, so that ids and cards work again if the same account comes back."""
        if row.remote_id:
            await (await self.composio(store)).disconnect(row.remote_id)
        await store.write(self.vault.put, secret_name(row.id), None)
        await store.write(
            mark, row.id, "removed", details={}, due_at=None, remote_id=None, cursor=None
        )

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()


@asynccontextmanager
async def in_use(store: Store, row: Row) -> AsyncIterator[None]:
    """Keeps a connection's status in step with whether its sign-in has just worked."""
    try:
        yield
    except GoferError as error:
        if error.code == "connection_expired" and row.status == "active":
            await store.write(mark, row.id, "expired")
        raise
    if row.status == "expired":
        await store.write(mark, row.id, "active")


def composio_user(tx: Tx) -> str:
    if not (user_id := preferences.get(tx, "composio_user")):
        preferences.put(tx, "composio_user", user_id := f"gofer-{new_id()}")
    return str(user_id)


def secret_name(connection_id: int) -> str:
    return f"connection:{connection_id}"


def listed(tx: Tx, *kinds: str) -> list[Row]:
    rows = tx.all(connections, order=connections.c.id)
    return [row for row in rows if row.status != "removed" and (not kinds or row.kind in kinds)]


def keep(tx: Tx, /, kind: str, name: str, **values: Any) -> Row:
    """An account is known by its name, so connecting it again mends it in place."""
    identity = {"kind": kind, "name": name.lower() if "@" in name else name}
    row = tx.first(connections, **identity)
    row = row or tx.insert(connections, **identity, status="new", details={})
    return mark(tx, row.id, "active", due_at=tx.now if kind in MAILBOXES else None, **values)


def mark(tx: Tx, /, connection_id: int, status: str, **values: Any) -> Row:
    tx.emit("changed", what="connections")
    return tx.update(connections, {"status": status, **values}, id=connection_id)[0]


def remember(tx: Tx, /, connection_id: int, **details: Any) -> None:
    row = tx.one(connections, id=connection_id)
    tx.update(connections, {"details": row.details | details}, id=connection_id)
