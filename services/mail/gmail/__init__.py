"""Gmail, through Composio."""

from services.mail.gmail.api import address_of
from services.mail.gmail.mailbox import GmailMailbox

__all__ = ["GmailMailbox", "address_of"]
