"""Opens IMAP accounts: those that were added on the page, and the one that the settings give."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Store
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.mail.accounts import MailProvider
from gofer.services.features.mail.imap.certificates import UnknownCertificate, unknown_certificate
from gofer.services.features.mail.imap.urls import parse_url
from gofer.services.features.mail.mailbox import Mailbox

KIND = "imap"
CONFIGURED_KIND = "configured"
Urls = tuple[str, str | None]  # Of the IMAP server and the SMTP server, with their passwords.
Origins = tuple[str, ...] | None


@dataclass
class ImapProvider(MailProvider):
    """Accounts whose URLs are in the vault."""

    connector: Connector
    private_origins: Sequence[str]  # The only private addresses that a member's servers may have.
    _mailboxes: dict[tuple[Urls, Origins], Mailbox] = field(default_factory=dict, repr=False)

    async def probe(
        self, store: Store, imap_url: str, smtp_url: str
    ) -> list[UnknownCertificate | None]:
        """Tries both servers without signing in, and gives each one's certificate if it is new."""
        servers = parse_url(imap_url, "imap"), parse_url(smtp_url, "smtp")
        private = self._origins_for(store)
        tries = (unknown_certificate(replace(server, private=private)) for server in servers)
        found = []
        for result in await asyncio.gather(*tries, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            found.append(result)
        return found

    async def connect(self, store: Store, urls: Urls) -> Connection:
        """Signs in to both servers, and stores the account only if that works."""
        mailbox = _new_mailbox(urls, self._origins_for(store))
        try:
            await mailbox.check()
        finally:
            await mailbox.close()
        return await store.write(self.connector.add, KIND, mailbox.address, json.dumps(urls))

    async def open(self, store: Store, account: Connection) -> Mailbox:
        if not (secret := await self.connector.secret(store, account)):
            message = f"The password of {account.name} is lost, so nothing was done."
            raise GoferError("connection_expired", message, fix="Connect it again.")
        imap_url, smtp_url = json.loads(secret)
        key = (imap_url, smtp_url), self._origins_for(store)
        if key not in self._mailboxes:
            self._mailboxes[key] = _new_mailbox(*key)
        return self._mailboxes[key]

    async def close(self) -> None:
        while self._mailboxes:
            await self._mailboxes.popitem()[1].close()

    def _origins_for(self, store: Store) -> Origins:
        return None if store.owner == OWNER else tuple(self.private_origins)


class ConfiguredImapProvider(MailProvider):
    """The owner's account, whose URLs are in the server's settings."""

    is_from_settings = True
    setting_names = ("GOFER_IMAP_URL", "GOFER_SMTP_URL")

    def __init__(self, imap_url: str | None, smtp_url: str | None) -> None:
        self._urls = imap_url or "", smtp_url
        self._mailbox: Mailbox | None = None

    def configured_account(self) -> str | None:
        return parse_url(self._urls[0], "imap").address if self._urls[0] else None

    async def open(self, store: Store, account: Connection) -> Mailbox:
        self._mailbox = self._mailbox or _new_mailbox(self._urls, None)
        return self._mailbox

    async def close(self) -> None:
        if self._mailbox:
            await self._mailbox.close()


def _new_mailbox(urls: Urls, private_origins: Origins) -> Mailbox:
    from gofer.services.features.mail.imap.mailbox import ImapMailbox  # It is slow to import.

    return ImapMailbox(*urls, private_origins)
