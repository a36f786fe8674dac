"""The state that a task is judged by."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gofer.services.base import preferences
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import Trigger
from gofer.services.core.toolbox import approvals
from gofer.services.features.mail import cards
from gofer.services.features.mail.mailbox import Mailbox
from gofer.services.features.mail.mime import headers
from gofer.services.features.triggers import records


@dataclass(frozen=True)
class World:
    said: str  # What Gofer said after the person's last message.
    drafts: list[dict[str, Any]]  # The arguments of each draft's card.
    triggers: list[tuple[Trigger, list[str]]]  # The active ones, with their next local times.
    facts: list[str]
    labels: dict[str, list[str]]  # Each mail's labels in lower case, by its subject.

    def told(self, pattern: str) -> bool:
        """Whether Gofer said a value that the person asked for, such as a number or a code."""
        return bool(re.search(pattern, self.said, re.IGNORECASE))

    def draft(self, to: str, pattern: str = "") -> bool:
        """Exactly one open card has this recipient, and its subject or body matches."""
        found = [draft for draft in self.drafts if to in " ".join(draft["to"]).lower()]
        texts = [f"{draft['subject']}\n{draft['body']}" for draft in found]
        return len(texts) == 1 and bool(re.search(pattern, texts[0], re.IGNORECASE))

    def fires(self, *times: str, kind: str = "reminder") -> bool:
        """Exactly one trigger of this kind has these next times, as MM-DDTHH:MM."""
        return sum(row.kind == kind and own == list(times) for row, own in self.triggers) == 1

    def having(self, label: str) -> set[str]:
        return {subject for subject, labels in self.labels.items() if label in labels}


async def observe(store: Store, mailbox: Mailbox, since: int) -> World:
    mails = (await mailbox.search("-in:sent", 100)).messages
    labels = {headers.text(m.mime, "Subject"): [name.lower() for name in m.labels] for m in mails}

    def read(tx: Tx) -> World:
        log, zone = tables.log, preferences.timezone(tx)
        shown = tx.all(log, log.c.id > since, log.c.tag.in_(("reply", "error")), order=log.c.id)

        def times(row: Trigger) -> list[str]:
            schedule = records.schedule_of(row)
            first = row.next_trigger
            later = islice(schedule.after(first), 2) if schedule and first else []
            return [f"{t.astimezone(zone):%m-%dT%H:%M}" for t in (first, *later) if t]

        return World(
            said="\n".join(entry.text for entry in shown),
            drafts=[c.arguments for c in approvals.listed(tx, "waiting") if c.kind == cards.KIND],
            triggers=[(row, times(row)) for row in tx.all(tables.triggers, status="active")],
            facts=[fact.text.lower() for fact in tx.all(tables.facts)],
            labels=labels,
        )

    return await store.read(read)
