"""The part of the conversation's log that the person sees."""

from typing import Any

from gofer.services.base.logs import log
from gofer.services.base.storage import Row, Tx, tables
from gofer.services.core.chat import outbox
from gofer.services.core.chat.card_view import card_view

# A tag's role and kind in the chat. Other tags, such as agents' results, are the model's alone.
SHOWN = {
    "user_message": ("user", "message"),
    "reply": ("assistant", "reply"),
    "error": ("assistant", "error"),
    "reminder": ("assistant", "reminder"),
    "mail_alert": ("assistant", "alert"),
    "file": ("assistant", "file"),
    "view": ("assistant", "view"),
    "note": ("system", "note"),
    "card": ("system", "card"),
}


def show(tx: Tx, /, tag: str, text: str, **attributes: Any) -> Row:
    entry = log.append(tx, None, tag, text, **attributes)
    refresh(tx, entry)
    outbox.consider(tx, entry)
    return entry


def note(tx: Tx, /, text: str, *, undo: tuple[str, dict[str, Any]], **attributes: Any) -> int:
    """The host's own record of a change, with the tool call that takes it back. Gives its id."""
    entry = log.append(tx, None, "note", text, **attributes)
    tx.insert(tables.undos, id=entry.id, tool=undo[0], arguments=undo[1])
    refresh(tx, entry)
    return int(entry.id)


def refresh(tx: Tx, entry: Row) -> None:
    tx.emit("message", **view(tx, entry))


def history(tx: Tx, *, before: int | None, limit: int) -> dict[str, Any]:
    columns = tables.log.c
    where = [columns.tag.in_(SHOWN), *([] if before is None else [columns.id < before])]
    rows = tx.all(tables.log, *where, agent_id=None, order=columns.id.desc(), limit=limit + 1)
    messages = [view(tx, row) for row in reversed(rows[:limit])]
    return {"messages": messages, "has_more": len(rows) > limit}


def view(tx: Tx, entry: Row) -> dict[str, Any]:
    role, kind = SHOWN[entry.tag]
    message = {"id": entry.id, "role": role, "kind": kind, "content": entry.text}
    message |= {"timestamp": entry.created_at.isoformat(), **entry.attributes}
    if entry.tag == "note" and (undo := tx.first(tables.undos, id=entry.id)):
        message |= {"undo": str(undo.id), "undone": undo.used}
    if message.pop("unanswered", None):
        message["retried"] = was_retried(tx, entry)
    if entry.tag == "card" and (card := tx.first(tables.approvals, id=message["card_id"])):
        message["card"] = card_view(card) if card.entry_id == entry.id else None
    return message


def retry_key(error: Row) -> str:
    return f"retry:{error.id}"


def was_retried(tx: Tx, error: Row) -> bool:
    return log.keyed(tx, retry_key(error)) is not None
