"""What a provider of contacts must do. Every `Mailbox` can do it too."""

from typing import Protocol

from gofer.services.features.accounts.providers import AccountProvider
from gofer.services.features.mail.mailbox import Contact


class AddressBook(Protocol):
    async def contacts(self, query: str | None, limit: int) -> list[Contact]:
        """The people whose name or address matches `query`, or everyone. The likeliest is first."""


# The base class of what a feature lists in `address_books`.
AddressBookProvider = AccountProvider[AddressBook]
