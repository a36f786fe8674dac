"""Puts Google's `payload`, which is a tree of decoded parts, back together as MIME."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from typing import Any

from gofer.services.features.mail.gmail.api import decoded

Part = dict[str, Any]


def as_mime(part: Part) -> EmailMessage:
    mime = EmailMessage()
    for field in part.get("headers") or []:
        if field["name"].lower() not in ("content-transfer-encoding", "content-length"):
            mime.set_raw(field["name"], _value(field["name"], field.get("value") or ""))
    if "Content-Type" not in mime:
        mime.set_raw("Content-Type", part.get("mimeType") or "text/plain")
    body = part.get("body") or {}
    if part.get("parts"):
        mime.set_payload([as_mime(child) for child in part["parts"]])
    elif body.get("data"):
        data = decoded(body["data"])
        if _is_text(part) and not data.isascii():
            # Gmail may have turned the text into UTF-8 and left the old charset in the header.
            with suppress(Exception):  # The text is not UTF-8, or the header cannot be parsed.
                data.decode()
                mime.set_param("charset", "utf-8")
        mime["Content-Transfer-Encoding"] = "base64"
        mime.set_payload(base64.encodebytes(data).decode())
    else:
        mime["Content-Length"] = str(body.get("size") or 0)
        mime.set_payload("")
    return mime


def withheld_text(part: Part) -> Iterator[Part]:
    """The bodies of text parts that are so long that Gmail serves them as attachments."""
    body = part.get("body") or {}
    if _is_text(part) and body.get("attachmentId") and not body.get("data"):
        yield body
    for child in part.get("parts") or []:
        yield from withheld_text(child)


def time_of(message: Part) -> datetime | None:
    stamp = str(message.get("internalDate") or message.get("messageTimestamp"))
    with suppress(ValueError, OverflowError, OSError):
        if stamp.isdecimal():
            return datetime.fromtimestamp(int(stamp) / 1000, UTC)
        time = datetime.fromisoformat(stamp)
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _is_text(part: Part) -> bool:
    return part.get("mimeType") in ("text/plain", "text/html") and not part.get("filename")


def _value(name: str, value: str) -> Any:
    value = " ".join(value.splitlines())
    if value.isascii():
        return value
    try:
        return policy.default.header_factory(name, value)
    except Exception:  # The standard parser fails in many ways on real mail.
        return Header(value, "utf-8").encode()
