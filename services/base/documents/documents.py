"""The text of a file that someone sent: plain text, HTML, PDF, a calendar or a message."""

import asyncio
from pathlib import Path

from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.base.text import html, textfile
from gofer.services.base.text.textfile import Decoded

PDF_SECONDS = 30


async def text_of(name: str, kind: str, data: bytes, charset: str | None = None) -> str:
    return (await read(name, kind, data, charset)).text


async def read(
    name: str, kind: str, data: bytes, charset: str | None = None, encoding: str | None = None
) -> Decoded:
    """`charset` is what the sender declared, and `encoding` what the reader insists on."""
    if b"%PDF-" in data[:1024]:
        return Decoded(await _pdf(name, data))
    if kind.startswith(("image/", "audio/", "video/")) or data.startswith(b"PK\3\4"):
        raise GoferError("not_text", f"{name} is {kind}. Only text, PDF and calendars can be read.")
    return await asyncio.to_thread(_converted, name, kind, data, charset, encoding)


def _converted(
    name: str, kind: str, data: bytes, charset: str | None, encoding: str | None
) -> Decoded:
    decoded = textfile.read_as(data, encoding) if encoding else textfile.read(data, charset)
    text = (decoded if charset else textfile.checked(decoded, name)).text
    if kind == "text/html" or name.lower().endswith((".html", ".htm")):
        text = html.to_text(text)
    elif text.lstrip().upper().startswith("BEGIN:VCALENDAR"):
        from gofer.services.features.calendar import invitations

        text = invitations.describe(text, name)
    return Decoded(text, decoded.guessed)


async def _pdf(name: str, data: bytes) -> str:
    """In a process of its own, since a hostile PDF can take any time and any memory."""
    try:
        text = await subprocesses.run(Path(__file__).with_name("pdf.py"), data, PDF_SECONDS)
    except GoferError as error:
        raise GoferError("unreadable", f"The PDF {name} cannot be read: {error}.") from None
    if not text.strip():
        raise GoferError("unreadable", f"The PDF {name} holds no text. It may be a scan.")
    return text
