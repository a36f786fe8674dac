"""The person's decisions."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from server.routes import App, Mine, Text
from services.errors import GoferError
from services.memory.conversation import card_view
from services.toolbox import approvals
from services.work.executing import Approval

router = APIRouter()


class Card(Approval):
    model_config = ConfigDict(extra="allow")  # what only some kinds of card have

    status: str
    comment: str | None
    expires_at: str | None


class Cards(BaseModel):
    approvals: list[Card]


class Decided(Card):
    ok: bool


class Decision(BaseModel):
    decision: Literal["approve", "decline"]
    digest: Text
    comment: Text = Field("", max_length=10_000)
    always: bool = False  # also allow this tool from now on


class Edit(BaseModel):
    digest: Text
    to: list[Text] | None = None
    cc: list[Text] | None = None
    bcc: list[Text] | None = None
    subject: Text | None = None
    body: Text | None = None


@router.get("/approvals", response_model=Cards)
async def waiting(store: Mine, doubted: bool = False) -> dict[str, Any]:
    """`doubted` adds the mail that may have been sent, which no program should approve blindly."""
    cards = await store.read(approvals.listed, *(approvals.OPEN if doubted else ["waiting"]))
    return {"approvals": list(map(card_view, cards))}


@router.get("/approvals/{card_id}", response_model=Card)
async def one(store: Mine, card_id: str) -> dict[str, Any]:
    return card_view(await store.read(approvals.find, card_id))


@router.post("/approvals/{card_id}", response_model=Decided)
async def decide(store: Mine, card_id: str, body: Decision) -> dict[str, Any]:
    """Returns once the decision is stored. The card's status then shows what came of it."""
    approve, comment = body.decision == "approve", body.comment.strip()
    card = await store.write(approvals.decide, card_id, approve, body.digest, comment, body.always)
    return {"ok": True, **card_view(card)}


@router.patch("/approvals/{card_id}", response_model=Card)
async def edit_draft(app: App, store: Mine, card_id: str, body: Edit) -> dict[str, Any]:
    if (await store.read(approvals.find, card_id)).digest != body.digest:
        raise GoferError("conflict", "The draft has changed meanwhile, so your edit was not saved.")
    changes = body.model_dump(exclude={"digest"}, exclude_none=True)
    await app.toolbox.call_as_person(store, "mail.updateDraft", {"draftId": card_id, **changes})
    return await one(store, card_id)
