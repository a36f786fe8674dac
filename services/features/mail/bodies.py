"""Reads the bodies of a mailbox's messages in the capped worker, where a bad one fails alone."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage
from typing import TypeVar

from gofer.services.base.documents import worker
from gofer.services.base.errors import GoferError
from gofer.services.features.mail.mailbox import Mailbox, StoredMessage
from gofer.services.features.mail.mime import headers, mail_text, parts, quotes, wrappers
from gofer.services.features.mail.mime.mail_text import Content
from gofer.services.features.mail.mime.raw_headers import raw_header, thread_ids

SECONDS = 20
# A list of mails waits neither long for one of them, nor for a large wrapper to be fetched.
GLANCE_SECONDS = 4
GLANCE_BYTES = 2_000_000
MAX_COMPARED = 20  # A reply is compared with this many earlier mails.

T = TypeVar("T")


async def in_worker(
    function: Callable[[EmailMessage], T], mime: EmailMessage, seconds: float = SECONDS
) -> T:
    try:
        return await worker.run("This mail", function, mime, seconds=seconds)
    except RecursionError:  # It could not even be handed over.
        message = "This mail was not read: its parts are nested too deeply."
        raise GoferError("too_large", message) from None


async def completed(mailbox: Mailbox, stored: StoredMessage) -> StoredMessage:
    """The message, fetched whole if some of its text is in a part that the provider left out."""
    return await mailbox.get(stored.id, whole=True) if _withheld_bytes(stored.mime) else stored


async def read(mailbox: Mailbox, stored: StoredMessage, *, at_a_glance: bool = False) -> Content:
    """A mail that cannot be read has the cause as its text."""
    try:
        is_left = at_a_glance and _withheld_bytes(stored.mime) > GLANCE_BYTES
        stored = stored if is_left else await completed(mailbox, stored)
        seconds = GLANCE_SECONDS if at_a_glance else SECONDS
        content = await in_worker(mail_text.read, stored.mime, seconds)
    except GoferError as error:
        return Content(f"[{error.plain}]", "", [], is_failure=True)
    note = "[It holds more, which is shown when this mail is read.]"
    return replace(content, attached=note) if is_left else content


async def read_all(
    mailbox: Mailbox, messages: Sequence[StoredMessage], *, at_a_glance: bool = False
) -> list[Content]:
    reads = (read(mailbox, stored, at_a_glance=at_a_glance) for stored in messages)
    return await asyncio.gather(*reads)


async def folded(mailbox: Mailbox, stored: StoredMessage, content: Content) -> Content:
    """Folds one mail's quotes. If its thread cannot be fetched, they stay."""
    if not _may_quote(stored, content):
        return content
    try:
        earlier = _before(stored, await mailbox.thread(stored.thread_id))
    except GoferError:
        return content
    return await _fold(content, earlier, await read_all(mailbox, earlier, at_a_glance=True))


async def folded_thread(mailbox: Mailbox, thread: Sequence[StoredMessage]) -> list[Content]:
    contents = await read_all(mailbox, thread)
    by_id = {stored.id: content for stored, content in zip(thread, contents, strict=True)}

    async def one(number: int) -> Content:
        stored, nearby = thread[number], thread[max(number - 50, 0) : number + 50]
        earlier = _before(stored, nearby) if _may_quote(stored, contents[number]) else []
        return await _fold(contents[number], earlier, [by_id[other.id] for other in earlier])

    return [await one(number) for number in range(len(thread))]


async def _fold(content: Content, earlier: list[StoredMessage], read: list[Content]) -> Content:
    if not earlier:
        return content
    mails = [
        quotes.Earlier(
            headers.joined(stored.mime, "Subject", "From", "To", "Cc", "Reply-To", "Sender"),
            held.text,
        )
        for stored, held in zip(earlier, read, strict=True)
    ]
    try:
        text = await worker.run("This mail", quotes.fold, content.text, mails, seconds=SECONDS)
    except GoferError:
        return content
    return replace(content, text=text)


def _may_quote(stored: StoredMessage, content: Content) -> bool:
    return quotes.may_quote(content.text, headers.text(stored.mime, "Subject"))


def _before(stored: StoredMessage, thread: Sequence[StoredMessage]) -> list[StoredMessage]:
    """The mails that this one can quote. Mail that was moved here may have arrived in any order."""
    own_id, ancestors, time = _message_id(stored), set(thread_ids(stored.mime)), _time(stored)
    others = [m for m in thread if m.id != stored.id and own_id not in thread_ids(m.mime)]
    found = [m for m in others if _message_id(m) in ancestors or _time(m) < time]
    found.sort(key=lambda other: (_message_id(other) in ancestors, _time(other)))
    return found[-MAX_COMPARED:]


def _message_id(stored: StoredMessage) -> str:
    return raw_header(stored.mime, "Message-ID").strip("<>")


def _time(stored: StoredMessage) -> tuple[datetime, datetime]:
    return headers.date(stored.mime, UTC) or stored.received, stored.received


def _withheld_bytes(mime: EmailMessage) -> int:
    """The size of the wrappers and attached mails of which the provider gave only the headers."""
    # A mail that is one text with a file's name is withheld like a file, but is read as its body.
    total, stack = 0, [(mime, mime.get_content_maintype() == "text" and not mime.is_attachment())]
    while stack:
        part, is_wrapped = stack.pop()
        if part.is_multipart():
            is_inside = is_wrapped or parts.is_message(part)
            stack += [(child, is_inside) for child in parts.inner_parts(part)]
        elif (size := parts.withheld_size(part)) and (is_wrapped or wrappers.is_wrapper(part)):
            total += size
    return total
