"""The conversation."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from gofer.agents import failed_turns, inbox
from gofer.server.http.routes import MAX_ID, OK, App, Id, Mine, Text
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx
from gofer.services.core.chat import conversation
from gofer.services.core.scripts import rate_limits
from gofer.services.core.toolbox.undo import undo

router = APIRouter()


class ChatMessage(BaseModel):
    role: str
    content: Text


class ChatRequest(BaseModel):
    messages: list[ChatMessage]
    seen: list[str] | None = None  # the digests of the cards on screen, for a typed "send it"
    unsaved: list[str] = Field([], max_length=1000)  # the ids of those with an unsaved edit
    attachments: list[Text] = Field([], max_length=20)  # ids from POST /files


class Message(BaseModel):
    model_config = ConfigDict(extra="allow")  # what only some kinds have, such as `card`

    id: int
    role: Literal["user", "assistant", "system"]
    kind: str
    content: str
    timestamp: str


class Sent(BaseModel):
    ok: bool
    message: Message


class History(BaseModel):
    messages: list[Message]
    has_more: bool


@router.post("/chat/send", status_code=202, response_model=Sent)
async def send(
    app: App,
    store: Mine,
    request: Request,
    body: ChatRequest,
    idempotency_key: Annotated[str, Header(max_length=255)] = "",
) -> dict[str, Any]:
    """Takes the last user message. Once this returns, it will be answered."""
    texts = [m.content.strip() for m in body.messages if m.role.strip().lower() == "user"]
    text = "".join(texts[-1:]) if body.attachments else next(filter(None, reversed(texts)), "")
    if not text and not body.attachments:
        raise GoferError("no_message", "The request holds no user message with any text.")
    if len(text) > (limit := app.settings.max_message_chars):
        raise GoferError("too_large", f"A message may hold at most {limit:,} characters.")

    def accept(tx: Tx) -> dict[str, Any]:
        key = f"send:{idempotency_key}" if idempotency_key else None
        if not (key and log.keyed(tx, key)):
            rate_limits.check_message(tx, app.settings.messages_per_minute)
        visitor = request.state.visitor
        if not visitor.is_current(tx):
            raise GoferError("unauthorized", "This sign-in has ended, so nothing was sent.")
        seen = body.seen if visitor.has("approve") else []  # so, no "send it"
        entry = inbox.add_message(
            tx, text, key, seen, body.attachments, visitor.program, body.unsaved
        )
        if entry.text != text:
            raise GoferError("conflict", "That Idempotency-Key was used for another message.")
        return conversation.view(tx, entry)

    return {"ok": True, "message": await store.write(accept)}


@router.post("/chat/retry/{message_id}", status_code=202)
async def retry(store: Mine, message_id: Id) -> dict[str, bool]:
    """Answers again what the turn behind this error did not. Asking twice retries once."""
    await store.write(failed_turns.retry_by_id, message_id)
    return OK


@router.post("/chat/stop")
async def stop(store: Mine) -> dict[str, bool]:
    """Ends the turn that is under way, if there is one. Later messages go on."""
    await store.write(failed_turns.stop)
    return OK


@router.get("/chat/history", response_model=History)
async def history(
    store: Mine,
    before: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> dict[str, Any]:
    return await store.read(conversation.history, before=before, limit=limit)


@router.post("/undo/{note_id}")
async def take_back(app: App, store: Mine, note_id: Id) -> dict[str, bool]:
    await undo(app.toolbox, store, note_id)
    return OK
