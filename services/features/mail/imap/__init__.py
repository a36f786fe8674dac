"""Any mailbox that speaks IMAP and SMTP."""

from gofer.services.features.mail.imap.mailbox import ImapMailbox

__all__ = ["ImapMailbox"]
