"""Opens the Gmail accounts that were connected through Composio."""

from dataclasses import dataclass, field

from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.composio import Composio
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.accounts.providers import ComposioProvider
from gofer.services.features.mail.accounts import MailProvider
from gofer.services.features.mail.gmail.api import address_of
from gofer.services.features.mail.mailbox import Mailbox

KIND = "gmail"


@dataclass
class GmailProvider(MailProvider, ComposioProvider[Mailbox]):
    connector: Connector
    auth_config_id: str | None = None
    _mailboxes: dict[tuple[Composio, str], Mailbox] = field(default_factory=dict)

    reserved_toolkits = (KIND, "googlesuper")  # Their tools could send mail with no draft.

    async def account_name(self, composio: Composio, remote_id: str, user_id: str) -> str:
        return await address_of(composio, remote_id, user_id)

    async def open(self, store: Store, account: Connection) -> Mailbox:
        from gofer.services.features.mail.gmail.mailbox import GmailMailbox

        key = await self.connector.composio(store), connections.remote_id(account)
        if key not in self._mailboxes:
            user_id = await store.write(connections.composio_user)
            self._mailboxes[key] = GmailMailbox(*key, user_id, account.name)
        return self._mailboxes[key]
