"""The person's mailboxes. An id that a script sees begins with its account's number."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Row, Store, Tx
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.connections import MAILBOXES, Connector
from gofer.services.features.mail.mailbox import Mailbox

Urls = tuple[str, str | None]


@dataclass
class MailAccounts:
    connector: Connector
    configured: Urls | None = None
    private_origins: tuple[str, ...] = ()  # the only ones at which a member's servers may be
    sample: Mailbox | None = None
    _open: dict[object, Mailbox] = field(default_factory=dict)

    async def all(self, store: Store) -> list[Row]:
        rows = await store.read(connections.listed, *MAILBOXES)
        given = self._given() if store.owner == OWNER else {}
        if {row.kind: row.name for row in rows if row.kind in MAILBOXES[2:]} != given:
            return await store.write(_follow_settings, given)
        return rows

    async def chosen(self, store: Store, address: str | None) -> list[Row]:
        """The account with this address, or all of them."""
        if not (rows := await self.all(store)):
            fix = "One can be connected on the Connections page."
            raise GoferError("not_connected", "No mailbox is connected.", fix=fix)
        if found := [row for row in rows if not address or row.name == address.strip().lower()]:
            return found
        known = ", ".join(row.name for row in rows)
        raise GoferError("not_found", f"{address} is not connected.", fix=f"Accounts: {known}.")

    async def locate(self, store: Store, item_id: str) -> tuple[Row, str]:
        """The account that an id belongs to, and the provider's own id."""
        rows = await self.chosen(store, None)
        number, dash, own_id = item_id.partition("~")
        if not dash and len(rows) == 1:
            return rows[0], item_id
        if found := [row for row in rows if str(row.id) == number]:
            return found[0], own_id
        message = f"{item_id[:80]!r} is not an id from a connected mailbox, so nothing was done."
        raise GoferError(
            "not_found",
            message,
            fix="Search again for it.",
            plain="Its mailbox is no longer connected, so nothing was done.",
        )

    @asynccontextmanager
    async def opened(self, store: Store, account: Row) -> AsyncIterator[Mailbox]:
        async with connections.in_use(store, account):
            yield await self._mailbox(store, account)

    async def add_imap(self, store: Store, urls: Urls) -> Row:
        from gofer.services.features.mail.imap import ImapMailbox

        mailbox = ImapMailbox(*urls, self._private_for(store))
        try:
            await mailbox.check()
        finally:
            await mailbox.close()

        def keep(tx: Tx) -> Row:
            row = connections.keep(tx, "imap", mailbox.address)
            self.connector.vault.put(tx, connections.secret_name(row.id), json.dumps(urls))
            return row

        return await store.write(keep)

    async def close(self) -> None:
        while self._open:
            await self._open.popitem()[1].close()

    def _given(self) -> dict[str, str]:
        given = {
            "configured": self.configured and self._imap(self.configured),
            "sample": self.sample,
        }
        return {kind: mailbox.address.lower() for kind, mailbox in given.items() if mailbox}

    async def _mailbox(self, store: Store, account: Row) -> Mailbox:
        if account.kind == "sample" and self.sample:
            return self.sample
        if account.kind == "configured" and self.configured:
            return self._imap(self.configured)
        if account.kind == "imap":
            urls = await store.read(self.connector.vault.get, connections.secret_name(account.id))
            if not urls:
                message = f"The password of {account.name} is lost, so nothing was done."
                raise GoferError("connection_expired", message, fix="Connect it again.")
            return self._imap(tuple(json.loads(urls)), self._private_for(store))
        from gofer.services.features.mail.gmail import GmailMailbox

        key = (composio := await self.connector.composio(store), account.remote_id)
        if key not in self._open:
            user_id = await store.write(connections.composio_user)
            self._open[key] = GmailMailbox(composio, account.remote_id, user_id, account.name)
        return self._open[key]

    def _imap(self, urls: Urls, private: tuple[str, ...] | None = None) -> Mailbox:
        from gofer.services.features.mail.imap import ImapMailbox

        if (urls, private) not in self._open:
            self._open[urls, private] = ImapMailbox(*urls, private)
        return self._open[urls, private]

    def _private_for(self, store: Store) -> tuple[str, ...] | None:
        return None if store.owner == OWNER else self.private_origins


def public_id(account: Row, own_id: str) -> str:
    return f"{account.id}~{own_id}"


def _follow_settings(tx: Tx, given: dict[str, str]) -> list[Row]:
    for row in connections.listed(tx, *MAILBOXES[2:]):
        if given.get(row.kind) != row.name:
            connections.mark(tx, row.id, "removed", due_at=None, cursor=None)
    for kind, address in given.items():
        connections.keep(tx, kind, address)
    return connections.listed(tx, *MAILBOXES)
