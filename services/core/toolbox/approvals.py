"""Requests that wait for the person, each shown as a card. Only `decide` can grant one, and only
a route that the person signed in to, or a program that embeds Gofer, calls it: no tool does.
"""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Row, Tx, new_id, tables
from gofer.services.base.storage.tables import approvals
from gofer.services.base.text import fields, jsontext, visible
from gofer.services.core.chat import addresses, conversation, outbox
from gofer.services.core.sandbox import Suspend
from gofer.services.core.toolbox import origins, rules
from gofer.services.core.toolbox.journal import Journal, JournalCall, digest
from gofer.services.core.toolbox.policies import Verdict
from gofer.services.core.toolbox.tool import INSIDE, Tool

WAITING = "waiting_for_approval"
OPEN = ("waiting", "unknown")  # the person may decide on these; unknown is a send in doubt
HEADING_CHARS = 80
_ONLY_A_ROUTE = re.compile(r"[A-Z]+ /\S*")  # stands in where an API describes nothing
_GRANTED = ("approved", "sending", "used", "sent")


@dataclass(frozen=True)
class Approvals:
    lifetime: timedelta

    def ask(self, tx: Tx, card_id: str, summary: str, **values: Any) -> Row:
        """Show a card at the end of the chat: a new one, or an old one in its new state."""
        entry = log.append(tx, None, "card", summary, card_id=card_id)
        before = tx.first(approvals, id=card_id)
        if before is None:
            fresh = {"id": card_id, "entry_id": entry.id, "status": "new", "digest": ""}
            tx.insert(approvals, **fresh | values)
        card = self.reopen(tx, card_id, entry_id=entry.id, **values)
        outbox.consider(tx, entry)
        if before:
            _redraw(tx, before.entry_id)  # which hides it
        return card

    def reopen(self, tx: Tx, card_id: str, status: str = "waiting", **values: Any) -> Row:
        """Each showing has its own digest, so no earlier click or retried request applies."""
        old = tx.one(approvals, id=card_id)
        bound = digest([old.tool, values.get("arguments", old.arguments), old.digest])
        expiry = tx.now + self.lifetime
        return change(tx, card_id, status=status, digest=bound, expires_at=expiry, **values)

    def admit(
        self, tx: Tx, journal: Journal, call: JournalCall, tool: Tool, verdict: Verdict
    ) -> Suspend | None:
        """Use up this call's approval, or ask for one. The key holds the arguments' hash."""
        origins.check_token(tx, journal.caller.token_id)
        card = of_call(tx, journal, call)
        if card is None:
            details = _in_words(tx, tool, call.arguments)
            run_id = journal.caller.run_id
            details["asked_by"] = origins.asked_by(tx, run_id, journal.script_id)
            details["why"] = verdict.reason if verdict.why is None else verdict.why
            details["target"] = tool.target
            offer = {"always": verdict.offer, "allows": _offer_in_words(tool, verdict, details)}
            origin = {"script_id": journal.script_id, "call_key": call.key}
            values = {"tool": call.tool, "arguments": call.arguments, "details": details | offer}
            # The first line is for the person, in a notification. The second is for the model.
            summary = ": ".join(filter(None, [details["service"], details["action"]]))
            summary += f"\n{call.tool} {log.cut(jsontext.dumps(call.arguments), 4000)}"
            card = self.ask(tx, new_id(), summary, **origin, **values, run_id=run_id)
        if card.status == "waiting":
            return Suspend(WAITING, f"{call.tool} has not run: it waits for the person's approval.")
        if card.status not in _GRANTED:
            said = f" They said: {card.comment}" if card.comment else ""
            raise GoferError("declined", f"The person did not approve {call.tool}.{said}")
        if card.details.get("target", "") != tool.target:
            message = f"{call.tool} has changed since the person approved it, so it did not run."
            plain = "The service has changed since you approved this, so it did not run."
            raise GoferError("tool_changed", message, fix="Call it again to ask anew.", plain=plain)
        change(tx, card.id, status="used")
        addresses.keep(tx, verdict.addresses, is_approved=True)
        return None


def _in_words(tx: Tx, tool: Tool, arguments: Any) -> dict[str, Any]:
    """What the card says of a call. It is stored, so that it outlasts a change to the tool."""
    if tool.card:
        heading, values = tool.card(tx, tool.validate(arguments))
        shown = {label: value for label, value in values.items() if value is not None}
        return {"action": visible.marked(heading), "service": None, "worded": shown}
    source, _, name = tool.path.partition(".")
    about = "" if _ONLY_A_ROUTE.fullmatch(tool.description) else tool.description
    action = fields.first_sentence(about.removeprefix("Deprecated. "))
    return {
        "action": action if 0 < len(action) <= HEADING_CHARS else fields.in_words(name or source),
        "title": log.cut(about, 400),
        "service": fields.in_words(source) if tool.home else None,
        "site": tool.site,
        "labels": fields.labels(tool.input_schema, tool.definitions, arguments),
    }


def _offer_in_words(tool: Tool, verdict: Verdict, words: dict[str, Any]) -> str | None:
    if verdict.offer is None:
        return None
    if not tool.home and (site := verdict.offer.get("site")):
        return f"Always allow all of {site}, which can then be told anything, unasked"
    place = f" at {words['service']}" if words["service"] else ""
    given = "any words" if tool.effect == "read" else "any values"
    if verdict.offer:
        given = "any address, so that any site can be told anything, unasked"
    # A heading of the tool's own wording names this one call, and the policy is for all of them.
    action = fields.first_sentence(tool.description) if tool.card else words["action"]
    return f"Always allow “{action.rstrip('.')}”{place}, with {given}"


def of_call(tx: Tx, journal: Journal, call: JournalCall) -> Row | None:
    return tx.first(approvals, script_id=journal.script_id, call_key=call.key)


def decide(
    tx: Tx, card_id: str, approve: bool, seen: str, comment: str = "", always: bool = False
) -> Row:
    """`seen` is the digest of what the person saw. The same decision twice counts once."""
    card = find(tx, card_id)
    if seen != card.digest:
        raise GoferError("conflict", "This has changed since it was shown. Look at it again.")
    if card.status in (_GRANTED if approve else ("declined",)):
        return card
    status = "expired" if card.expires_at and card.expires_at <= tx.now else card.status
    if status not in OPEN:
        raise GoferError("conflict", f"This no longer waits for you: it is {status}.")
    if approve and always:
        if (conditions := card.details.get("always")) is None:
            raise GoferError("conflict", "This needs your approval each time.")
        rules.store(tx, "allow", card.tool, None, conditions)
    tx.must_reach_disk = True
    return _close(tx, card, "approved" if approve else "declined", comment=comment or None)


def expire_due(tx: Tx) -> None:
    for card in tx.all(approvals, approvals.c.expires_at <= tx.now):
        if card.status == "waiting":
            _close(tx, card, "expired")
        else:
            change(tx, card.id, expires_at=None)


def withdraw(tx: Tx, run_id: int) -> None:
    for card in tx.all(approvals, approvals.c.script_id.is_not(None), run_id=run_id):
        if card.status in ("waiting", "approved"):
            change(tx, card.id, status="withdrawn", expires_at=None)


def find(tx: Tx, card_id: str) -> Row:
    if card := tx.first(approvals, id=card_id):
        return card
    raise GoferError("not_found", "There is no such approval.")


def listed(tx: Tx, *statuses: str) -> list[Row]:
    cards = [card for status in statuses for card in tx.all(approvals, status=status)]
    return sorted(cards, key=lambda card: card.entry_id)


def change(tx: Tx, /, card_id: str, **values: Any) -> Row:
    [card] = tx.update(approvals, values, id=card_id)
    _redraw(tx, card.entry_id)
    tx.emit("changed", what="approvals")
    return card


def _redraw(tx: Tx, entry_id: int) -> None:
    if entry := tx.first(tables.log, id=entry_id):  # it may have been forgotten
        conversation.refresh(tx, entry)


def _close(tx: Tx, card: Row, status: str, **values: Any) -> Row:
    left = status == "declined" and card.details.get("doubted")
    said = "left as it is, and it may have been sent" if left else status
    log.append(tx, None, "decision", said, card_id=card.id)
    outermost = (card.script_id or card.id).partition(INSIDE)[0]  # one replay of it at a time
    if origins.is_resumed_by_server(tx, card.script_id):
        tx.enqueue(Job("decided", f"{card.id}.{card.digest[:16]}", outermost, card.id))
    return change(tx, card.id, status=status, expires_at=None, **values)
