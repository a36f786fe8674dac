"""Reminders and scheduled work."""

from datetime import datetime
from typing import Any

from gofer.services.base.storage.records import Column, Record, column, index, key, optional, table


class Trigger(Record):
    """A reminder, a task or a script that a time or a mail sets off."""

    id: Column[str] = key()
    agent_id: Column[int | None] = optional()
    kind: Column[str]
    payload: Column[str]
    title: Column[str | None] = optional()
    start: Column[str | None] = optional()
    rule: Column[str | None] = optional()
    timezone: Column[str]
    pinned: Column[bool] = column(default=False)
    if_missed: Column[str] = column(default="once")
    when_mail: Column[str | None] = optional()
    once: Column[bool] = column(default=False)
    unless_mail: Column[str | None] = optional()
    uid: Column[str | None] = (
        optional()
    )  # what it was imported from, so that importing again updates it
    imported: Column[dict[str, Any] | None] = optional()
    generation: Column[int] = column(default=0)
    failures: Column[int] = column(default=0)
    last_due: Column[datetime | None] = optional()
    then_at: Column[datetime | None] = (
        optional()
    )  # what `next_trigger` goes back to after "run now"
    advanced_at: Column[datetime | None] = optional()
    status: Column[str]
    next_trigger: Column[datetime | None] = optional()
    revision: Column[str]


triggers = table(
    "triggers",
    Trigger,
    index("next_trigger"),
    index("owner", "next_trigger"),
    index("owner", "status"),
    index("owner", "uid"),
    index("owner", "when_mail"),
)


class Firing(Record):
    """One occurrence of a trigger, and how it went."""

    id: Column[int] = key()
    trigger_id: Column[str]
    due: Column[datetime]
    outcome: Column[str]
    run_id: Column[int | None] = optional()


firings = table("firings", Firing, index("owner", "trigger_id", "id"), numbered=True)


class MailMatch(Record):
    """A mail that has set a task off, and waits to be handed to it."""

    id: Column[int] = key()
    trigger_id: Column[str]
    mail_id: Column[str]
    due_at: Column[datetime]


mail_matches = table(
    "mail_matches", MailMatch, index("due_at"), index("owner", "trigger_id"), numbered=True
)
