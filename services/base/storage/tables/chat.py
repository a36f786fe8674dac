"""The conversation, its cards and notifications, and what is remembered."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, column, index, key, optional, table
from gofer.services.base.storage.tables.work import RunOrigin

# How a message reached Gofer: typed on the page, or sent by a program with a token.
MessageOrigin = Literal["page", "program"]


class PageEvent(Record):
    """Something that open pages are told of."""

    id: Column[int] = key()
    name: Column[str]
    data: Column[dict[str, Any]]


events = table("events", PageEvent, index("owner", "id"), numbered=True)


class LogEntry(Record):
    """One entry in the conversation or in an agent's log."""

    id: Column[int] = key()
    agent_id: Column[int | None] = optional()  # null in the conversation
    tag: Column[str]
    text: Column[str]
    attributes: Column[dict[str, Any]]
    key: Column[str | None] = optional()
    # Only a person's message has an origin. It is unknown for an imported one, and some old ones.
    origin: Column[MessageOrigin | None] = optional()
    token_id: Column[str | None] = optional()  # of the program that sent the message, if one did


log = table(
    "log",
    LogEntry,
    sa.UniqueConstraint("owner", "key"),
    index("owner", "agent_id", "id"),
    index("owner", "created_at"),
    numbered=True,
)


class Undo(Record):
    """The tool call that takes back a change which the chat noted."""

    id: Column[int] = key()  # the note's id in the log
    tool: Column[str]
    arguments: Column[dict[str, Any]]
    used: Column[bool] = column(default=False)


undos = table("undos", Undo)


class InboxEntry(Record):
    """An entry that the interaction agent has yet to answer."""

    id: Column[int] = key()  # the id in the log of what has yet to be answered
    turn: Column[str | None] = optional()
    run_id: Column[int | None] = optional()
    origin: Column[RunOrigin] = column(server_default="person")
    token_id: Column[str | None] = optional()


inbox = table("inbox", InboxEntry)


CardStatus = Literal[
    "waiting",
    "approved",
    "used",  # The approved call has been made.
    "sending",
    "sent",
    "unknown",  # A send ended with no answer, so the mail may have left.
    "gone",  # The draft was no longer in the mailbox.
    "declined",
    "withdrawn",
    "expired",
]


class Card(Record):
    """A request that waits for the person's decision."""

    id: Column[str] = key()
    kind: Column[str] = column(server_default="call")  # The name of its `CardKind`.
    entry_id: Column[int]  # The entry in the conversation that shows the card.
    tool: Column[str]
    arguments: Column[dict[str, Any]]
    digest: Column[str]
    details: Column[dict[str, Any]]
    status: Column[CardStatus]
    comment: Column[str | None] = optional()
    expires_at: Column[datetime | None] = optional()
    run_id: Column[int | None] = optional()
    script_id: Column[str | None] = optional()  # the script that waits; none waits for a draft
    call_key: Column[str | None] = optional()
    token_id: Column[str | None] = optional()  # of the program that asked, if one did


approvals = table(
    "approvals",
    Card,
    index("expires_at"),
    index("owner", "status"),
    index("owner", "run_id"),
    index("owner", "script_id"),
)


class StoredChannel(Record):
    """A place where notifications go."""

    id: Column[int] = key()
    kind: Column[str]
    name: Column[str]
    token_id: Column[str | None] = optional()  # the sign-in that a browser's subscription ends with


channels = table("channels", StoredChannel, numbered=True)


DeliveryStatus = Literal["waiting", "sent", "failed"]


class Delivery(Record):
    """One notification on one channel."""

    id: Column[int] = key()
    channel_id: Column[int]
    entry_id: Column[int]
    status: Column[DeliveryStatus]
    attempts: Column[int] = column(default=0)
    error: Column[str | None] = optional()
    due_at: Column[datetime | None] = optional()


deliveries = table(
    "deliveries", Delivery, index("due_at"), index("owner", "channel_id", "id"), numbered=True
)


class EntryVector(Record):
    """The embedding of the log entry with this id."""

    id: Column[int] = key()
    data: Column[bytes]


vectors = table("vectors", EntryVector)


class LogSummary(Record):
    """The rolling summary of one log."""

    id: Column[int] = key()
    agent_id: Column[int | None] = optional()
    text: Column[str]
    through: Column[int]  # the last log entry that it covers


summaries = table("summaries", LogSummary, index("owner", "agent_id"), numbered=True)


class StoredFact(Record):
    """A standing fact about the person."""

    id: Column[int] = key()
    text: Column[str]
    source: Column[str]  # said, confirmed or written
    entry_id: Column[int | None] = optional()  # the message that it came from


facts = table("facts", StoredFact, numbered=True)


class KnownAddress(Record):
    """A web address that no model made up."""

    hash: Column[str]
    is_approved: Column[bool]  # for fetching; any other was only quoted from outside


addresses = table(
    "addresses",
    KnownAddress,
    sa.PrimaryKeyConstraint("owner", "hash"),
    index("owner", "created_at"),
)
