"""The conversation."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request
from pydantic import BaseModel, Field

from agents import inbox
from server.routes import MAX_ID, OK, App, Id, Mine, Text
from services.errors import GoferError
from services.memory import conversation
from services.storage import Tx
from services.toolbox.undo import undo

router = APIRouter()


class ChatMessage(BaseModel):
    role: str
    content: Text


class ChatRequest(BaseModel):
    messages: list[ChatMessage]
    seen: list[str] | None = None  # the digests of the cards on screen, for a typed "send it"
    attachments: list[Text] = Field([], max_length=20)  # ids from POST /files


@router.post("/chat/send", status_code=202)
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
        seen = body.seen if request.state.visitor.has("approve") else []  # so, no "send it"
        entry = inbox.add_message(tx, text, key, seen, body.attachments)
        if entry.text != text:
            raise GoferError("conflict", "That Idempotency-Key was used for another message.")
        return conversation.view(tx, entry)

    return {"ok": True, "message": await store.write(accept)}


@router.get("/chat/history")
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
