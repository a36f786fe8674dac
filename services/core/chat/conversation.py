"""The part of the conversation's log that the person sees."""

from typing import Any, Literal, NotRequired

from gofer.services.base.json_shape import JsonShape
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import LogEntry
from gofer.services.core.chat import outbox
from gofer.services.core.chat.card_view import CardView

MessageRole = Literal["user", "assistant", "system"]
MessageKind = Literal[
    "message", "reply", "error", "reminder", "alert", "file", "view", "note", "card"
]
# A tag's role and kind in the chat. Only models read other tags, such as agents' results.
SHOWN: dict[str, tuple[MessageRole, MessageKind]] = {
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


class AttachmentView(JsonShape):
    id: str
    name: str
    type: str
    size: int


class MessageView(JsonShape):
    """One entry of the chat. A note is Gofer's own record of a change; an error is a failed reply.

    The optional keys belong to some kinds only.
    """

    id: int
    role: MessageRole
    kind: MessageKind
    content: str
    timestamp: str
    files: NotRequired[list[AttachmentView]]
    # On a reply or an error: the turn that wrote it, and the runs and agents that it reports.
    turn: NotRequired[str]
    runs: NotRequired[list[int]]
    agents: NotRequired[list[str]]
    # On a reply: the addresses in it that no model made up, and whether no model wrote it.
    links: NotRequired[list[str]]
    from_host: NotRequired[bool]
    # On an error: its code ("stopped" if the person ended the turn). `retried` is there if it
    # can be tried again, and says whether it has been.
    cause: NotRequired[str]
    retried: NotRequired[bool]
    # On a reminder or a note about one: its trigger, and when it was due if it came late.
    trigger: NotRequired[str]
    late: NotRequired[str]
    mail: NotRequired[str]  # The id of the mail that caused an alert or a reminder.
    # On a note: `POST /undo/{undo}` takes the change back.
    undo: NotRequired[str]
    undone: NotRequired[bool]
    warning: NotRequired[bool]  # It is set on a note that tells of trouble.
    link: NotRequired[str]  # It leads to a card that waits at another Gofer.
    # On a card. `Approvals.with_card` adds `card`, which is null once it has moved down the chat.
    card_id: NotRequired[str]
    card: NotRequired[CardView | None]
    # On a view: the source that it belongs to, and the address of its page there.
    source: NotRequired[str]
    source_id: NotRequired[str]
    uri: NotRequired[str]


class ChatHistory(JsonShape):
    messages: list[MessageView]
    has_more: bool


def show(tx: Tx, /, tag: str, text: str, **attributes: Any) -> LogEntry:
    entry = log.append(tx, None, tag, text, **attributes)
    refresh(tx, entry)
    outbox.consider(tx, entry)
    return entry


def note(tx: Tx, /, text: str, *, undo: tuple[str, dict[str, Any]], **attributes: Any) -> int:
    """Notes a change in the chat, with the tool call that undoes it. Returns the note's id."""
    entry = log.append(tx, None, "note", text, **attributes)
    tx.insert(tables.undos, id=entry.id, tool=undo[0], arguments=undo[1])
    refresh(tx, entry)
    return entry.id


def refresh(tx: Tx, entry: LogEntry) -> None:
    tx.emit("message", **view(tx, entry))


def history(tx: Tx, *, before: int | None, limit: int) -> ChatHistory:
    columns = tables.log.c
    where = [columns.tag.in_(SHOWN), *([] if before is None else [columns.id < before])]
    rows = tx.all(tables.log, *where, agent_id=None, order=columns.id.desc(), limit=limit + 1)
    messages = [view(tx, row) for row in reversed(rows[:limit])]
    return {"messages": messages, "has_more": len(rows) > limit}


def view(tx: Tx, entry: LogEntry) -> MessageView:
    role, kind = SHOWN[entry.tag]
    message: MessageView = {
        "id": entry.id,
        "role": role,
        "kind": kind,
        "content": entry.text,
        "timestamp": entry.created_at.isoformat(),
    }
    # Stored JSON has no static type. The tests check its keys against `MessageView`.
    attributes: Any = dict(entry.attributes)
    can_be_retried = attributes.pop("unanswered", None)
    message.update(attributes)
    if entry.tag == "note" and (undo := tx.first(tables.undos, id=entry.id)):
        message |= {"undo": str(undo.id), "undone": undo.used}
    if can_be_retried:
        message["retried"] = was_retried(tx, entry)
    return message


def retry_key(error: LogEntry) -> str:
    return f"retry:{error.id}"


def was_retried(tx: Tx, error: LogEntry) -> bool:
    return log.find_by_key(tx, retry_key(error)) is not None
