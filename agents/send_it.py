"""A typed "send it". Code decides this, never a model, and in any doubt it is a plain message."""

import re

from services.mail import cards
from services.memory import conversation
from services.storage import Row, Tx, tables
from services.toolbox import approvals

_PHRASE = re.compile(
    r"((yes|yep|yeah|ok|okay|sure|great|perfect|looks good) )?(please |go ahead and )?"
    r"send( it| that| this| the (draft|mail|email|reply))?( now)?( please| thanks)?"
)
_QUESTION = re.compile("[?？؟]")


def handles(tx: Tx, message: Row, seen: list[str] | None) -> bool:
    """`seen` holds the digests of the cards on the person's screen, if their client says."""
    if not _PHRASE.fullmatch(" ".join(re.sub("[,.!]", " ", message.text.lower()).split())):
        return False
    waiting = approvals.listed(tx, *approvals.OPEN)
    if not any(card.tool == cards.TOOL and card.status == "waiting" for card in waiting):
        return False
    if len(waiting) > 1:
        text = f"{len(waiting)} cards are open. Which one do you mean? Tap Send on it."
        conversation.show(tx, "reply", text)
        return True
    if not _can_only_mean(tx, waiting[0], seen):
        return False
    approvals.decide(tx, waiting[0].id, True, waiting[0].digest)
    return True


def _can_only_mean(tx: Tx, card: Row, seen: list[str] | None) -> bool:
    log = tables.log
    replies = tx.all(log, log.c.id > card.entry_id, agent_id=None, tag="reply")
    if any(_QUESTION.search(reply.text) for reply in replies) or card.expires_at <= tx.now:
        return False
    if not (entry := tx.first(log, id=card.entry_id)):
        return False
    later = tables.runs.c.created_at > entry.created_at
    busy = tx.first(tables.runs, later, tables.ACTIVE_RUN)
    if busy or tx.first(tables.inbox, run_id=None):
        return False  # "make it shorter" may still be on its way
    if seen is not None:
        return card.digest in seen
    return bool(replies) or not card.details.get("revised")
