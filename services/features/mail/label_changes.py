"""Changes labels. The plan is stored as an intent first, so the note and its Undo survive a crash.

The intent holds `planned`, the changes that may have been made but have no note yet, and `noted`,
the number that have one. It is kept for a while afterwards, so that a replay gives the same count.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import Connection, Intent
from gofer.services.core.chat import conversation
from gofer.services.features.accounts.providers import public_id
from gofer.services.features.mail import intents
from gofer.services.features.mail.accounts import MailAccounts
from gofer.services.features.mail.labels import label_key
from gofer.services.features.mail.mailbox import Mailbox, Relabelled

KIND: Final = "labels"
# The seconds to wait before each retry after a lost connection. Making the same change twice does
# no harm.
PAUSES = (0.5, 1.5)


@dataclass(frozen=True)
class LabelChange:
    accounts: MailAccounts
    store: Store
    id: str  # The id of its intent.

    async def make(
        self, ids: Sequence[str], add: Sequence[str], remove: Sequence[str], verb: str
    ) -> int:
        """Gives the number of messages changed, counting those of attempts before a crash."""
        async with intents.locked(self.store, self.id):
            try:
                for account, own_ids in await by_account(self.accounts, self.store, ids):
                    await self._relabel(account, own_ids, add, remove, verb)
            except GoferError as error:
                raise await self._explained(error) from None
            return await self.store.write_with_retry(self._note, None)

    async def settle(self, intent: Intent) -> None:
        """After a failure, notes those of the planned changes that the mailbox shows were made."""
        planned = {change["id"]: change for change in intent.details["planned"]}
        made = []
        for account, own_ids in await by_account(self.accounts, self.store, list(planned)):
            async with self.accounts.opened(self.store, account) as mailbox:
                found = await labels_of(mailbox, own_ids)
            for own_id, labels in found.items():
                change = planned[public_id(account, own_id)]
                added = [name for name in change["added"] if label_key(name) in labels]
                removed = [name for name in change["removed"] if label_key(name) not in labels]
                if added or removed:
                    made.append({"id": change["id"], "added": added, "removed": removed})
        await self.store.write(self._note, made)

    async def _relabel(
        self,
        account: Connection,
        ids: list[str],
        add: Sequence[str],
        remove: Sequence[str],
        verb: str,
    ) -> None:
        async def record(changes: list[Relabelled]) -> None:
            planned = [vars(one) | {"id": public_id(account, one.id)} for one in changes]
            await self.store.write(self._plan, planned, verb)

        async with self.accounts.opened(self.store, account) as mailbox:
            relabel = partial(mailbox.relabel, ids, add, remove, record)
            for pause in PAUSES:
                try:
                    await relabel()
                    return
                except GoferError as error:
                    if error.code != "mail_unavailable":
                        raise
                await asyncio.sleep(pause)
            await relabel()

    async def _explained(self, error: GoferError) -> GoferError:
        """The error, with what is known about how many messages had been changed before it."""
        if not (intent := await self.store.read(intents.find, self.id)):
            return error
        try:
            await self.settle(intent)
        except GoferError:
            message = f"{error} Some of the messages may have been changed."
            fix = "Once the mailbox answers, Gofer notes in the chat which were, with Undo."
            return GoferError("outcome_unknown", message, fix=fix)
        count = (await self.store.one(tables.intents, id=self.id)).details["noted"]
        fix = f"Before that, {_messages(count)} changed, as noted in the chat." if count else ""
        return GoferError(error.code, str(error), fix=fix)

    def _plan(self, tx: Tx, changes: list[dict[str, Any]], verb: str) -> None:
        old = intents.find(tx, self.id)
        details: dict[str, Any] = old.details if old else {"planned": [], "noted": 0}
        # An earlier attempt's plan wins, since it saw the message before any of this change.
        planned = {change["id"]: change for change in [*changes, *details["planned"]]}
        warning = (
            f"{verb}: perhaps {_messages(len(planned))}. Your mailbox stopped answering meanwhile,"
            " so look there to be sure."
        )
        new = {"planned": list(planned.values()), "verb": verb, "warning": warning}
        intents.put(tx, self.id, KIND, details | new)

    def _note(self, tx: Tx, made: list[dict[str, Any]] | None) -> int:
        """Notes the changes in `made`, or with None all planned ones. Returns the total noted."""
        if not (intent := intents.find(tx, self.id)):
            return 0
        made = intent.details["planned"] if made is None else made
        if made:
            text = f"{intent.details['verb']}: {_messages(len(made))}"
            conversation.note(tx, text, undo=("mail.restoreLabels", {"changes": made}))
        count: int = intent.details["noted"] + len(made)
        settled = {"details": {"planned": [], "noted": count}, "due_at": None}
        tx.update(tables.intents, settled, id=self.id)
        return count


async def by_account(
    accounts: MailAccounts, store: Store, ids: Sequence[str]
) -> list[tuple[Connection, list[str]]]:
    """Groups public ids by account, as each provider's own ids."""
    groups: dict[str, tuple[Connection, list[str]]] = {}
    for item_id in dict.fromkeys(ids):
        number, dash, own_id = item_id.partition("~")
        if not dash or number not in groups:
            account, own_id = await accounts.locate(store, item_id)
            groups.setdefault(number := str(account.id), (account, []))
        groups[number][1].append(own_id)
    return list(groups.values())


async def labels_of(mailbox: Mailbox, ids: Sequence[str]) -> dict[str, set[str]]:
    """The keys of each message's labels. A message that no longer exists is left out."""
    found = {}
    results = await asyncio.gather(*map(mailbox.get, ids), return_exceptions=True)
    for message_id, result in zip(ids, results, strict=True):
        if not isinstance(result, BaseException):
            found[message_id] = set(map(label_key, result.labels))
        elif getattr(result, "code", None) != "not_found":
            raise result
    return found


def _messages(count: int) -> str:
    return f"{count} message{'s' * (count != 1)}"
