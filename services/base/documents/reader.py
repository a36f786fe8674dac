"""Reads a file that someone sent as text: plain text, HTML, PDF, or a format that was added."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.base.text import html, textfile
from gofer.services.base.text.textfile import Decoded

PDF_SECONDS = 30
# A function of this type takes a file's text and name, and describes it in words.
Describe = Callable[[str, str], str]


@dataclass(frozen=True)
class DocumentReader:
    # These are the extra formats. Each key is the upper-case text that such a file begins with.
    formats: Mapping[str, Describe]

    async def text_of(self, name: str, kind: str, data: bytes, charset: str | None = None) -> str:
        return (await self.read(name, kind, data, charset)).text

    async def read(
        self,
        name: str,
        kind: str,
        data: bytes,
        charset: str | None = None,
        encoding: str | None = None,
    ) -> Decoded:
        """Decodes a file into text.

        `charset` is what the sender declared. `encoding` is the caller's choice, and overrides it.
        """
        if b"%PDF-" in data[:1024]:
            return Decoded(await pdf_text(name, data))
        if kind.startswith(("image/", "audio/", "video/")) or data.startswith(b"PK\3\4"):
            message = f"{name} is {kind}. Only text, PDF and calendars can be read."
            raise GoferError("not_text", message)
        return await asyncio.to_thread(self._converted, name, kind, data, charset, encoding)

    def _converted(
        self, name: str, kind: str, data: bytes, charset: str | None, encoding: str | None
    ) -> Decoded:
        decoded = textfile.read_as(data, encoding) if encoding else textfile.read(data, charset)
        text = (decoded if charset else textfile.checked(decoded, name)).text
        if kind == "text/html" or name.lower().endswith((".html", ".htm")):
            return Decoded(html.to_text(text), decoded.guessed)
        for beginning, describe in self.formats.items():
            if text.lstrip()[: len(beginning)].upper() == beginning:
                return Decoded(describe(text, name), decoded.guessed)
        return Decoded(text, decoded.guessed)


async def pdf_text(name: str, data: bytes) -> str:
    """Reads a PDF in a process of its own, since a hostile one can take any time and memory."""
    try:
        text = await subprocesses.run(Path(__file__).with_name("pdf.py"), data, PDF_SECONDS)
    except GoferError as error:
        raise GoferError("unreadable", f"The PDF {name} cannot be read: {error}.") from None
    if not text.strip():
        raise GoferError("unreadable", f"The PDF {name} holds no text. It may be a scan.")
    return text
