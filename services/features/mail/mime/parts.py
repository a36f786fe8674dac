"""Reads a message's body as clean text, and its attachments."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from typing import Any, cast

from gofer.services.base.text import html, textfile
from gofer.services.features.mail.mime import headers

BODY = ("text/plain", "text/html")
# Headers stay as they came: folding them again can change what they mean.
POLICY = email.policy.SMTP.clone(refold_source="none", cte_type="7bit")


@dataclass(frozen=True)
class File:
    name: str
    type: str
    data: bytes
    size: int
    charset: str | None = None
    # The file is just as the person or someone's mail gave it, so no model wrote it.
    is_original: bool = field(default=False, compare=False)

    def as_text(self) -> str | None:
        """The file's text, or None. Bytes that are text count as such, whatever its type says."""
        if b"\0" not in self.data and not self.data.startswith(b"%PDF-"):
            with suppress(UnicodeDecodeError):
                return self.data.decode("utf-8-sig")
        return textfile.lenient(self.data, self.charset) if self.type.startswith("text/") else None


def parse(raw: bytes) -> EmailMessage:
    return email.message_from_bytes(raw, policy=POLICY)


def body(mime: EmailMessage, *, prefer: str = "text/html", whole: bool = False) -> str:
    """The body text. HTML is preferred, since the person sees that and a plain twin may differ."""
    if _is_container(mime):
        inner = children(mime)
        if mime.get_content_type() != "multipart/alternative":
            return "\n\n".join(
                filter(None, (body(child, prefer=prefer, whole=whole) for child in inner))
            )
        inner.sort(key=lambda child: all(p.get_content_type() != prefer for p in leaves(child)))
        return next(filter(None, (body(child, prefer=prefer, whole=whole) for child in inner)), "")
    if not _is_body(mime):
        return ""
    text = textfile.lenient(content(mime), mime.get_content_charset())
    if mime.get_content_type() == "text/html":
        return html.to_text(text, whole=whole)
    if str(mime.get_param("format")).lower() == "flowed":
        glue = "" if str(mime.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--) \n(?=[^>\n])", glue, text)
    return text.rstrip()


def files(mime: EmailMessage) -> list[File]:
    found: dict[str, File] = {}
    for part in leaves(mime):
        if _is_body(part):
            continue
        kind, data = part.get_content_type(), content(part)
        name = file_name(part.get_filename() or f"unnamed{mimetypes.guess_extension(kind) or ''}")
        name = f"{len(found) + 1}-{name}" if name in found else name
        stated = headers.text(part, "Content-Length")
        size = len(data) or (int(stated) if stated.isascii() and stated.isdecimal() else 0)
        found[name] = File(name, kind, data, size, part.get_content_charset())
    return list(found.values())


def file_name(text: str) -> str:
    text = textfile.lenient(text.encode("utf-8", "surrogateescape"))
    return re.sub(r"[/\\]|=\?", "_", headers.one_line(headers.one_line(text)[-200:])) or "unnamed"


def leaves(mime: EmailMessage) -> Iterator[EmailMessage]:
    if _is_container(mime):
        for child in children(mime):
            yield from leaves(child)
    else:
        yield mime


def content(part: EmailMessage) -> bytes:
    if part.is_multipart():  # It is an attached message.
        return b"".join(child.as_bytes(policy=POLICY) for child in cast(Any, part.get_payload()))
    return cast(bytes, part.get_payload(decode=True) or b"")


def _is_container(mime: EmailMessage) -> bool:
    return mime.get_content_maintype() == "multipart" and mime.is_multipart()


def children(mime: EmailMessage) -> list[EmailMessage]:
    return list(cast(Any, mime.get_payload())) if _is_container(mime) else []


def _is_body(part: EmailMessage) -> bool:
    # A multipart that reaches here has lost its boundary, and is best read as text.
    is_text = part.get_content_type() in BODY or part.get_content_maintype() == "multipart"
    return is_text and not part.get_filename() and part.get_content_disposition() != "attachment"
