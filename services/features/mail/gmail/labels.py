"""Reads and changes Gmail's labels by name, though its API takes ids."""

import asyncio
from collections.abc import Sequence

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.gmail.api import GmailApi, checked_id, gather_or_cancel
from gofer.services.features.mail.labels import changeable, difference, label_key
from gofer.services.features.mail.mailbox import Recorder, Relabelled

BATCH = 1000


class GmailLabels:
    def __init__(self, api: GmailApi) -> None:
        self._api = api
        self._names: dict[str, str] = {}
        self._looking = asyncio.Lock()

    async def all(self) -> dict[str, str]:
        listed = (await self._api.get("labels")).get("labels") or []
        self._names = {label["id"]: label["name"] for label in listed}
        return self._names

    async def names(self, ids: Sequence[str]) -> list[str]:
        async with self._looking:
            # A system label's id is its name, so most mail needs no look-up.
            if any(not label.isupper() and label not in self._names for label in ids):
                await self.all()
            return [self._names.setdefault(label, label) for label in ids]

    async def change(
        self,
        ids: Sequence[str],
        add: Sequence[str],
        remove: Sequence[str],
        record: Recorder | None = None,
    ) -> list[Relabelled]:
        adding, removing = changeable(add), changeable(remove)
        ids = [checked_id(name) for name in dict.fromkeys(ids)]
        known = {name: label for label, name in (await self.all()).items()}
        spelling = {label_key(name): name for name in known}
        adding = {k: name if name in known else spelling.get(k, name) for k, name in adding.items()}
        changes = []
        for name, labels in zip(ids, await gather_or_cancel(map(self._of, ids)), strict=True):
            added, removed = difference(labels, adding, removing)
            if added or removed:
                changes.append(Relabelled(name, added, removed))
        gained = dict.fromkeys(name for change in changes for name in change.added)
        lost = {name for change in changes for name in change.removed}
        body = {
            "addLabelIds": [known.get(name) or await self._make(name) for name in gained],
            "removeLabelIds": [known.get(name, name) for name in lost],
        }
        if changes and record:
            await record(changes)
        for start in range(0, len(changes), BATCH):
            batch = [change.id for change in changes[start : start + BATCH]]
            await self._api.write("POST", "messages/batchModify", {"ids": batch, **body})
        return changes

    async def _of(self, message_id: str) -> list[str]:
        slug = "FETCH_MESSAGE_BY_MESSAGE_ID"
        message = await self._api.read(slug, message_id=message_id, format="minimal")
        return await self.names(message.get("labelIds") or [])

    async def _make(self, name: str) -> str:
        try:
            return str((await self._api.write("POST", "labels", {"name": name}))["id"])
        except GoferError as error:
            if error.code != "mail_refused":
                raise
            message = f'Gmail does not allow a label named "{name}", so no mail was changed.'
            raise GoferError("unsupported_label", message, fix="Choose another name.") from None
