"""The text of a file that someone sent: plain text, HTML, PDF, a calendar or a message."""

import asyncio
import sys
from pathlib import Path

from services import html, textfile
from services.errors import GoferError

PDF_SECONDS = 30


async def text_of(name: str, kind: str, data: bytes, charset: str | None = None) -> str:
    if b"%PDF-" in data[:1024]:
        return await _pdf(name, data)
    if kind.startswith(("image/", "audio/", "video/")) or data.startswith(b"PK\3\4"):
        raise GoferError("not_text", f"{name} is {kind}. Only text, PDF and calendars can be read.")
    text = textfile.lenient(data, charset) if charset else textfile.decode(data, name)
    if kind == "text/html" or name.lower().endswith((".html", ".htm")):
        return await asyncio.to_thread(html.to_text, text)
    if text.lstrip().upper().startswith("BEGIN:VCALENDAR"):
        from services.calendar import invitations

        return await asyncio.to_thread(invitations.describe, text, name)
    return text


async def _pdf(name: str, data: bytes) -> str:
    """In a process of its own, since a hostile PDF can take any time and any memory."""
    pipe, program = asyncio.subprocess.PIPE, Path(__file__).with_name("pdf.py")
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", program, stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        out, err = await asyncio.wait_for(process.communicate(data), PDF_SECONDS)
    except TimeoutError:
        out, err = b"", f"it takes more than {PDF_SECONDS} seconds".encode()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode or not out.strip():
        cause = err.decode(errors="replace").strip()[-200:] or "it holds no text, like a scan"
        raise GoferError("unreadable", f"The PDF {name} cannot be read: {cause}.")
    return out.decode()
