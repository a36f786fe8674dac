"""What follows the person's decision on a draft. This is the only code that sends mail."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy.exc import OperationalError

from services.errors import GoferError
from services.mail import cards
from services.mail.cards import Cards
from services.mail.mailbox import Mailbox, MaybeSent
from services.mail.mime import writing
from services.memory import conversation
from services.storage import Row, Store, Tx, tables
from services.toolbox import approvals

logger = logging.getLogger(__name__)
LOOKS = (0, 1, 2, 4)  # waits before each look in Sent, which can lag
CHANGED = "Not sent: the draft had changed in your mailbox. This is how it reads now."
GONE = "Gofer did not send it: the draft is no longer in your mailbox."


@dataclass(frozen=True)
class Sender:
    cards: Cards
    pace: float  # seconds for each unit of LOOKS

    async def send(self, store: Store, card_id: str) -> None:
        """Safe to run again after a crash: only the run that claims the card makes an attempt."""
        async with self.cards.holding(card_id):
            card = await store.read(approvals.find, card_id)
            if card.status == "approved":
                try:
                    await self._attempt(store, card)
                except GoferError as error:
                    await store.insist(self._not_sent, card, f"Not sent. {error}")
                except OperationalError:
                    raise  # the approval stands, and is taken up once the database is back
                except Exception:
                    logger.exception("Sending crashed")
                    if (await store.read(approvals.find, card_id)).status == "approved":
                        await store.write(self._not_sent, card, "Not sent: Gofer itself failed.")
            if (await store.read(approvals.find, card_id)).status == "sending":
                await self._investigate(store, card)

    async def discard(self, store: Store, card: Row) -> None:
        """Deletes only what Gofer wrote and the person saw."""
        if card.details.get("foreign") or card.details.get("doubted"):
            return
        async with self.cards.holding(card.id):
            with suppress(GoferError):
                account, _ = await self.cards.accounts.locate(store, card.details["draft"])
                async with self.cards.accounts.opened(store, account) as mailbox:
                    draft = await cards.draft_of(mailbox, card)
                    if draft and await cards.is_as_shown(draft, card):
                        await mailbox.delete_draft(draft.id)

    async def _attempt(self, store: Store, card: Row) -> None:
        account, _ = await self.cards.accounts.locate(store, card.details["draft"])
        async with self.cards.accounts.opened(store, account) as mailbox:
            if card.details.get("doubted") and await _is_in_sent(mailbox, card):
                return await store.write(_end, card, "sent", "It had gone the first time.")
            draft = await cards.draft_of(mailbox, card)
            if draft is None:
                return await store.write(_end, card, "gone", GONE)
            if not await cards.is_as_shown(draft, card):
                await self.cards.show(
                    store,
                    card.id,
                    account,
                    draft,
                    over=("approved",),
                    problem=CHANGED,
                    foreign=True,
                )
                return None
            if not any(card.arguments[name] for name in ("to", "cc", "bcc")):
                raise GoferError("bad_address", "It has no recipient.")
            raw = writing.stamped(draft.raw, card.id, store.db.clock())
            if not await store.write(_claim, card):
                return None
            try:
                refused = await mailbox.send(replace(draft, raw=raw))
            except Exception as error:
                if isinstance(error, GoferError) and not isinstance(error, MaybeSent):
                    raise
                logger.warning("A send ended in doubt: %r", error)
                return None
        problem = f"The server refused {', '.join(refused)}." if refused else None
        return await store.insist(_end, card, "sent", problem)

    async def _investigate(self, store: Store, card: Row) -> None:
        for wait in LOOKS:
            await asyncio.sleep(wait * self.pace)
            with suppress(GoferError):
                account, draft_id = await self.cards.accounts.locate(store, card.details["draft"])
                async with self.cards.accounts.opened(store, account) as mailbox:
                    if await _is_in_sent(mailbox, card):
                        await store.write(_end, card, "sent", None)
                        return await mailbox.delete_draft(draft_id)
        return await store.write(self._not_sent, card, cards.DOUBT, doubted=True)

    def _not_sent(self, tx: Tx, card: Row, problem: str, *, doubted: bool = False) -> None:
        now = approvals.find(tx, card.id)
        if now.status == "sent" or now.digest != card.digest:  # or it has been reopened already
            return
        doubted = doubted or card.details.get("doubted", False)
        details = card.details | {"problem": problem, "doubted": doubted}
        self.cards.approvals.reopen(
            tx, card.id, "unknown" if doubted else "waiting", details=details
        )
        conversation.show(tx, "note", f"{cards.title(card.arguments)}: {problem}", warning=True)


async def _is_in_sent(mailbox: Mailbox, card: Row) -> bool:
    return await mailbox.was_sent(card.id, card.details["thread"])


def _claim(tx: Tx, card: Row) -> bool:
    tx.must_reach_disk = True
    approved = {"id": card.id, "status": "approved", "digest": card.digest}
    return bool(tx.update(tables.approvals, {"status": "sending"}, **approved))


def _end(tx: Tx, card: Row, status: str, problem: str | None) -> None:
    if approvals.find(tx, card.id).status == status:
        return
    approvals.change(tx, card.id, status=status, details=card.details | {"problem": problem})
    title = cards.title(card.arguments)
    text = f"Sent {title}. {problem or ''}" if status == "sent" else f"{title}: {problem}"
    conversation.show(tx, "note", text.strip(), warning=bool(problem) or None)
