"""Labelling, archiving and marking as read. Each change is noted in the chat, with Undo."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from services.mail.accounts import Accounts, public_id
from services.mail.mailbox import Relabelled
from services.memory import conversation
from services.storage import Row, Store
from services.toolbox import Caller, Shape, tool

Ids = Annotated[list[str], Field(max_length=1000)]


class Changed(Shape):
    changed: int


@dataclass(frozen=True)
class Labels:
    accounts: Accounts

    @tool(effect="write", resumable=True)
    async def label(
        self, caller: Caller, ids: Ids, add: tuple[str, ...] = (), remove: tuple[str, ...] = ()
    ) -> Changed:
        """Add or remove labels by name, such as "Receipts" or "STARRED"."""
        marks = " ".join([*(f"+{name}" for name in add), *(f"−{name}" for name in remove)])
        return await self._change(caller, ids, add, remove, f"Labels changed ({marks})")

    @tool(effect="write", resumable=True)
    async def archive(self, caller: Caller, ids: Ids) -> Changed:
        """Take messages out of the inbox."""
        return await self._change(caller, ids, (), ("INBOX",), "Archived")

    @tool(effect="write", resumable=True)
    async def mark_read(self, caller: Caller, ids: Ids, read: bool = True) -> Changed:
        """Mark messages as read, or unread."""
        add, remove = ((), ("UNREAD",)) if read else (("UNREAD",), ())
        return await self._change(
            caller, ids, add, remove, f"Marked {'read' if read else 'unread'}"
        )

    @tool(effect="read", listed=False)
    async def list_labels(self, caller: Caller, account: str | None = None) -> list[str]:
        """The names of a mailbox's labels."""
        row = (await self.accounts.chosen(caller.store, account))[0]
        async with self.accounts.opened(caller.store, row) as mailbox:
            return await mailbox.labels()

    @tool(effect="write", hidden=True)
    async def restore_labels(self, caller: Caller, changes: list[Relabelled]) -> None:
        """Undo exactly what changed, message by message."""
        groups = defaultdict(list)
        for change in changes:
            groups[tuple(change.removed), tuple(change.added)].append(change.id)
        for (add, remove), ids in groups.items():
            await self._relabel(caller.store, ids, add, remove, [])

    async def _change(
        self,
        caller: Caller,
        ids: list[str],
        add: tuple[str, ...],
        remove: tuple[str, ...],
        verb: str,
    ) -> Changed:
        done: list[Relabelled] = []
        try:
            await self._relabel(caller.store, ids, add, remove, done)
        finally:
            if done:  # also when a second account failed
                text = f"{verb}: {len(done)} message{'s' * (len(done) != 1)}"
                undo = ("mail.restoreLabels", {"changes": [vars(change) for change in done]})
                await caller.store.write(conversation.note, text, undo=undo)
        return Changed(changed=len(done))

    async def _relabel(
        self,
        store: Store,
        ids: list[str],
        add: tuple[str, ...],
        remove: tuple[str, ...],
        done: list[Relabelled],
    ) -> None:
        groups: dict[int, tuple[Row, list[str]]] = {}
        for item_id in dict.fromkeys(ids):
            account, own_id = await self.accounts.locate(store, item_id)
            groups.setdefault(account.id, (account, []))[1].append(own_id)
        for account, own_ids in groups.values():
            async with self.accounts.opened(store, account) as mailbox:
                for change in await mailbox.relabel(own_ids, add, remove):
                    if change.added or change.removed:
                        done.append(
                            Relabelled(public_id(account, change.id), change.added, change.removed)
                        )
