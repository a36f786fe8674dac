"""Gmail, through Composio."""

from gofer.services.features.mail.gmail.api import address_of
from gofer.services.features.mail.gmail.mailbox import GmailMailbox

__all__ = ["GmailMailbox", "address_of"]
