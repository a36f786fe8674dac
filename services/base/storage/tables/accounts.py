"""Connected accounts, and work in their mailboxes."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, index, key, optional, table

ConnectionStatus = Literal["active", "expired", "removed"]


class Connection(Record):
    """A person's account elsewhere: a mailbox, a calendar or a subscription."""

    id: Column[int] = key()
    kind: Column[str]
    name: Column[str]
    status: Column[ConnectionStatus]
    remote_id: Column[str | None] = optional()  # Composio's
    details: Column[dict[str, Any]]
    cursor: Column[str | None] = optional()  # how far the inbox has been watched
    due_at: Column[datetime | None] = optional()


connections = table(
    "connections",
    Connection,
    sa.UniqueConstraint("owner", "kind", "name"),
    index("due_at"),
    numbered=True,
)


class ConnectionAttempt(Record):
    """A sign-in through Composio that has not finished."""

    id: Column[str] = key()
    kind: Column[str]
    remote_id: Column[str]


connection_attempts = table("connection_attempts", ConnectionAttempt)


class Arrival(Record):
    """A new mail that has been seen."""

    id: Column[int] = key()
    message_id: Column[str]
    pending: Column[dict[str, Any] | None] = (
        optional()
    )  # what the model is shown, until it has judged it
    due_at: Column[datetime | None] = optional()


arrivals = table(
    "arrivals",
    Arrival,
    sa.UniqueConstraint("owner", "message_id"),
    index("due_at"),
    index("owner", "created_at"),
    numbered=True,
)


class Intent(Record):
    """What remains to be done about a write to a mailbox."""

    id: Column[str]
    kind: Column[str]
    details: Column[dict[str, Any]]
    raw: Column[bytes | None] = optional()  # a mail that has left, until it is filed in Sent
    attempts: Column[int]
    due_at: Column[datetime | None] = optional()


intents = table("intents", Intent, sa.PrimaryKeyConstraint("owner", "id"), index("due_at"))
