"""Shows that a mailbox takes drafts, by making one, reading it back and deleting it."""

import secrets
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.mailbox import MARKER, Mailbox

SUBJECT = "A test draft from Gofer, which you can delete"


async def make_and_delete(mailbox: Mailbox, now: datetime) -> None:
    """The draft has no recipient, so one that is left behind cannot be sent by a slip."""
    marker, message = f"check-{secrets.token_hex(8)}", EmailMessage(SMTP)
    message["From"], message["Date"] = mailbox.address, format_datetime(now)
    message["Subject"], message[MARKER] = SUBJECT, marker
    message["Message-ID"] = f"<{marker}@gofer.invalid>"
    message.set_content(f"This checks that drafts work: {marker}")
    draft_id = await mailbox.save_draft(message.as_bytes(), None, None)
    try:
        draft = await mailbox.find_draft(draft_id, marker)
    finally:
        await mailbox.delete_draft(draft_id)
    if not draft or marker.encode() not in draft.raw:
        raise GoferError("mail_refused", "It took a draft, but did not give it back.")
    if await mailbox.find_draft(draft_id, marker):
        problem = "It does not let Gofer delete a draft, so sent drafts would stay."
        raise GoferError("mail_refused", problem, fix=f"Delete “{SUBJECT}” yourself.")
