"""Works out all that would leave with a draft, for its card to show and an approval to cover."""

import hashlib
import re
from email.message import EmailMessage
from typing import Any

from gofer.services.features.mail.mime import extras, headers, parts


def of(mime: EmailMessage) -> dict[str, Any]:
    body, formatted = (
        parts.body(mime, prefer="text/plain", whole=True),
        parts.body(mime, whole=True),
    )
    content: dict[str, Any] = {
        "from": ", ".join(headers.listed(mime, "From")),
        **{name: headers.listed(mime, name, f"Resent-{name}") for name in ("to", "cc", "bcc")},
        "subject": headers.text(mime, "Subject"),
        "body": body,
        "attachments": [
            {"name": f.name, "type": f.type, "size": f.size} for f in parts.files(mime)
        ],
    }
    if reply_to := headers.listed(mime, "Reply-To"):
        content["replyTo"] = reply_to
    if re.findall(r"\w+", formatted) != re.findall(r"\w+", body):
        # Another program wrote a plain and an HTML version that differ.
        content["formattedBody"] = formatted
    if more := extras.find_extras(mime, f"{body}\n{formatted}"):
        content["extras"] = more
    hashed = hashlib.sha256(headers.text(mime, "In-Reply-To").encode())
    for part in parts.leaves(mime):
        hashed.update(hashlib.sha256(parts.content(part).replace(b"\r\n", b"\n").rstrip()).digest())
    return content | {"sha256": hashed.hexdigest()}
