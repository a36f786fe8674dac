"""The sample mailbox of the demo. Its people are invented, at reserved example domains."""

import tomllib
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from gofer.services.base.clock import Clock
from gofer.services.features.mail.sample import SampleMailbox

ADDRESS = "sam@example.com"
ME = f"Sam Rivera <{ADDRESS}>"


def sample_mailbox(clock: Clock) -> SampleMailbox:
    mailbox = SampleMailbox(ADDRESS, clock)
    mails = tomllib.loads(Path(__file__).with_name("mail.toml").read_text(encoding="utf-8"))
    for name, given in mails.items():
        time = clock() - timedelta(hours=given["hours_ago"])
        mail = EmailMessage()
        mail["From"], mail["To"] = given.get("from", ME), given.get("to", ME)
        mail["Subject"], mail["Date"] = given["subject"], format_datetime(time)
        mail["Message-ID"] = f"<{name}@example.com>"
        for header, value in given.get("headers", {}).items():
            mail[header] = value
        mail.set_content(given["body"])
        for file, text in given.get("files", {}).items():
            mail.add_attachment(text, filename=file)
        labels = ["INBOX"] if given.get("read") else ["INBOX", "UNREAD"]
        mailbox.add(mail.as_bytes(), labels if "from" in given else ["SENT"], time)
    return mailbox
