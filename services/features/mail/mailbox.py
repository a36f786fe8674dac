"""What a mail provider must do. Providers move MIME; parsing and composing are done once, above.

A failure is a `GoferError` that says what to do next. Its code is one of `connection_expired`,
`rate_limited`, `mail_unavailable`, `not_found`, `unsupported_query`, `unsupported_label`,
`bad_address`, `too_large` or `mail_refused`. Reads are retried here; a send never is.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from typing import Protocol

from gofer.services.base.errors import GoferError

MARKER = "X-Gofer-Id"  # Gmail replaces a Message-ID, but keeps this


class MaybeSent(GoferError):
    """A send failed in a way that does not show whether the mail left."""


@dataclass(frozen=True)
class StoredMessage:
    """A message as the mailbox holds it. Its id still names it after it is archived."""

    id: str
    thread_id: str
    labels: list[str]  # INBOX, UNREAD, STARRED, SENT, DRAFT, SPAM, TRASH, and the person's own
    received: datetime
    # Unless asked for whole, a part that is not body text may keep only its headers, with its
    # decoded size in a Content-Length header.
    mime: EmailMessage


@dataclass(frozen=True)
class SearchPage:
    messages: list[StoredMessage]  # newest first
    next_page: str | None
    incomplete: bool = False  # the provider says that there is more, but would not give it


@dataclass(frozen=True)
class StoredDraft:
    id: str
    thread_id: str | None
    raw: bytes  # with its Bcc header


@dataclass(frozen=True)
class Relabelled:
    """What really changed on one message: swapping `added` and `removed` undoes it."""

    id: str
    added: list[str]
    removed: list[str]


Recorder = Callable[[list[Relabelled]], Awaitable[None]]
Claim = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Contact:
    name: str
    address: str


@dataclass(frozen=True)
class Arrivals:
    messages: list[StoredMessage]  # oldest first; one may come again, so the caller keeps their ids
    cursor: str
    more: bool = False


class Mailbox(Protocol):
    address: str

    async def search(self, query: str, limit: int, page: str | None = None) -> SearchPage:
        """Gmail's syntax. Spam, the bin and drafts are left out unless the query names them."""

    async def get(self, message_id: str, *, whole: bool = False) -> StoredMessage:
        """Like every read, this leaves the message unread."""

    async def thread(self, thread_id: str) -> list[StoredMessage]:
        """Oldest first, without drafts."""

    async def check(self) -> None:
        """Raises unless the sign-in works, for sending too."""

    async def labels(self) -> list[str]: ...

    async def relabel(
        self,
        ids: Sequence[str],
        add: Sequence[str],
        remove: Sequence[str],
        record: Recorder | None = None,
    ) -> list[Relabelled]:
        """By name; a new one is made. Removing INBOX archives. Refuses TRASH, SPAM, SENT, DRAFT.

        `record` is told what will change, if anything will, before any of it does.
        """

    async def drafts(self, limit: int) -> list[StoredDraft]: ...

    async def find_draft(self, draft_id: str | None, marker: str | None) -> StoredDraft | None:
        """By id, or failing that by MARKER or, where ids change, by a `<Message-ID>`.

        None once it is sent or deleted.
        """

    async def save_draft(self, raw: bytes, thread_id: str | None, replacing: str | None) -> str:
        """Returns the draft's id, which may differ from `replacing`. One copy is left."""

    async def delete_draft(self, draft_id: str) -> None:
        """Does nothing if that is no longer a draft."""

    async def send(self, draft: StoredDraft, claim: Claim | None = None) -> list[str]:
        """Send exactly `draft.raw`, with one attempt. `file_sent` must follow.

        `claim` is awaited at the last moment at which raising still keeps the mail back.
        Returns the recipients that the server refused while it took the others. Raises
        `MaybeSent`, or another `GoferError` only when it is certain that nothing left.
        """

    async def file_sent(self, draft: StoredDraft) -> None:
        """Leave one copy in Sent, and no draft. It may be repeated."""

    async def was_sent(self, marker: str, thread_id: str | None) -> bool:
        """One look in Sent for a message with this MARKER."""

    async def contacts(self, query: str | None, limit: int) -> list[Contact]: ...

    async def arrivals(self, cursor: str | None) -> Arrivals:
        """What has come into the inbox since `cursor`. With none, only a cursor for now."""

    async def wait_for_mail(self, cursor: str, seconds: float) -> None:
        """Returns after `seconds`, or sooner if the provider can tell that mail has come."""

    async def close(self) -> None: ...
