"""Routes for cards: listing them, deciding on them, editing a draft and opening its parts."""

import asyncio
import re
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gofer.server.http.routes import App, Id, Mine, Text, gives
from gofer.server.http.routes.files import INERT
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.text import visible
from gofer.services.core.chat.card_view import CardView
from gofer.services.core.toolbox import approvals
from gofer.services.features.mail import cards
from gofer.services.features.mail.mime import parts
from gofer.services.features.mail.mime.message import parse

router = APIRouter()
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class CardList(JsonShape):
    approvals: list[CardView]


class DecidedCard(CardView):
    ok: bool


class CardDecision(BaseModel):
    decision: Literal["approve", "decline"]
    digest: Text
    comment: Text = Field("", max_length=10_000)
    always: bool = False  # This also allows the tool from now on.


class DraftEdit(BaseModel):
    digest: Text
    to: list[Text] | None = None
    cc: list[Text] | None = None
    bcc: list[Text] | None = None
    subject: Text | None = None
    body: Text | None = None


@router.get("/approvals")
async def waiting(app: App, store: Mine, doubted: bool = False) -> CardList:
    """The cards that wait. `doubted` adds those whose mail may have been sent already.

    They are left out by default, because a program that approved one could send the mail twice.
    """
    found = await store.read(approvals.listed, *(approvals.OPEN if doubted else ["waiting"]))
    return {"approvals": list(map(app.approvals.view, found))}


@router.get("/approvals/{card_id}")
async def one(app: App, store: Mine, card_id: str) -> CardView:
    return app.approvals.view(await store.read(approvals.find, card_id))


@router.post("/approvals/{card_id}")
async def decide(app: App, store: Mine, card_id: str, body: CardDecision) -> DecidedCard:
    """Returns once the decision is stored. The card's status then shows what came of it."""
    approve, comment = body.decision == "approve", body.comment.strip()
    card = await store.write(approvals.decide, card_id, approve, body.digest, comment, body.always)
    return {"ok": True, **app.approvals.view(card)}


@router.patch("/approvals/{card_id}")
async def edit_draft(app: App, store: Mine, card_id: str, body: DraftEdit) -> CardView:
    if (await store.read(approvals.find, card_id)).digest != body.digest:
        raise GoferError("conflict", "The draft has changed meanwhile, so your edit was not saved.")
    changes = body.model_dump(exclude={"digest"}, exclude_none=True)
    await app.toolbox.call_as_person(store, "mail.updateDraft", {"draftId": card_id, **changes})
    return await one(app, store, card_id)


@router.get(
    "/approvals/{card_id}/attachments/{number}",
    response_class=Response,
    responses=gives("text/plain", *PICTURES, "application/octet-stream"),
)
async def attachment(
    app: App, store: Mine, card_id: str, number: Id, digest: Text, marked: bool = False
) -> Response:
    """An attachment exactly as it would be sent. `marked` spells out invisible characters."""
    draft = await cards.draft_as_shown(app.accounts, store, card_id, digest)

    def read() -> Response:
        if not (found := parts.files(parse(draft.raw))[number : number + 1]):
            raise GoferError("not_found", "The draft has no such attachment.")
        file, text = found[0], found[0].as_text()
        if text is None:
            return _inert(file.data, file.name, file.type if file.type in PICTURES else None)
        if marked:
            return _inert(visible.marked(text).encode(), file.name)
        charset = file.charset if re.fullmatch(r"[\w-]+", file.charset or "", re.ASCII) else "utf-8"
        return _inert(file.data, file.name, f"text/plain; charset={charset}")

    return await asyncio.to_thread(read)


@router.get("/approvals/{card_id}/source", response_class=Response, responses=gives("text/plain"))
async def source(app: App, store: Mine, card_id: str, digest: Text) -> Response:
    """The whole message, as the mailbox holds it."""
    return _inert(
        (await cards.draft_as_shown(app.accounts, store, card_id, digest)).raw, "draft.eml"
    )


def _inert(data: bytes, name: str, kind: str | None = "text/plain") -> Response:
    """A response that a browser shows as text or a picture, or downloads, but never runs."""
    place = f"{'inline' if kind else 'attachment'}; filename*=UTF-8''{quote(name, safe='')}"
    headers = INERT | {"Content-Disposition": place, "Cache-Control": "no-store"}
    return Response(data, media_type=kind or "application/octet-stream", headers=headers)
