"""Any mailbox that speaks IMAP and SMTP."""

from services.mail.imap.mailbox import ImapMailbox

__all__ = ["ImapMailbox"]
