"""The `contacts` tools, which look through all of the person's address books."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field

from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.features.accounts.connected import ConnectedAccounts
from gofer.services.features.contacts.address_book import AddressBook
from gofer.services.features.mail.accounts import no_mailbox

Limit = Annotated[int, Field(ge=1, le=1000)]


class ContactInfo(Shape):
    model_config = ConfigDict(title="Person")  # The name that models see.

    name: str
    email: str


@dataclass(frozen=True)
class ContactTools:
    accounts: ConnectedAccounts[AddressBook]

    @tool(effect="read")
    async def search(self, caller: Caller, query: str, limit: Limit = 10) -> list[ContactInfo]:
        """Find people's mail addresses by name."""
        return await self._find(caller, query, limit)

    @tool(effect="read", listed=False)
    async def list_(self, caller: Caller, limit: Limit = 100) -> list[ContactInfo]:
        """The person's contacts."""
        return await self._find(caller, None, limit)

    async def _find(self, caller: Caller, query: str | None, limit: int) -> list[ContactInfo]:
        found: dict[str, ContactInfo] = {}
        for account in await self.accounts.matching(caller.store, None, none=no_mailbox()):
            async with self.accounts.opened(caller.store, account) as book:
                for one in await book.contacts(query, limit):
                    found.setdefault(
                        one.address.lower(), ContactInfo(name=one.name, email=one.address)
                    )
        return list(found.values())[:limit]
