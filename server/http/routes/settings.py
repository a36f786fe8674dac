"""What the page needs to know about this Gofer, and what a person can set there."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from gofer import __version__
from gofer.server.http.routes import OK, App, Mine, Text
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.people import directory, scopes
from gofer.services.base.storage import ORGANIZATION, OWNER, Tx
from gofer.services.features.triggers import zones

router = APIRouter()


class Zone(BaseModel):
    timezone: Text
    detected: bool = False


class Key(BaseModel):
    key: Text


@router.get("/status")
async def status(app: App, store: Mine, request: Request) -> dict[str, Any]:
    suggestions = request.state.suggestions
    names = {
        "interaction": app.settings.interaction_model,
        "execution": app.settings.execution_model,
    }
    return {
        "version": __version__,
        "sign_in": request.state.visitor.sign_in,
        "timezone": (await store.read(preferences.timezone)).key,
        "demo": suggestions and {"suggestions": suggestions},
        "model": await store.read(app.model.access.status) | names,
        "max_message_chars": app.settings.max_message_chars,
        **await store.read(_standing),
    }


@router.get("/meta/timezone")
async def timezone(store: Mine) -> dict[str, Any]:
    return {"ok": True, "timezone": (await store.read(preferences.timezone)).key}


@router.post("/meta/timezone")
async def set_timezone(store: Mine, body: Zone) -> dict[str, Any]:
    await store.write(zones.move, body.timezone, detected=body.detected)
    return await timezone(store)


@router.put("/model/key")
async def keep_key(app: App, store: Mine, body: Key) -> dict[str, bool]:
    if not (key := body.key.strip()):
        raise GoferError("bad_model_key", "The key is empty.")
    await app.model.check(key, app.settings.interaction_model)
    await store.write(app.model.access.keep_key, key)
    return OK


@router.delete("/model/key")
async def forget_key(app: App, store: Mine) -> dict[str, bool]:
    await store.write(app.model.access.keep_key, None)
    return OK


def _standing(tx: Tx) -> dict[str, Any]:
    """`shared` names the scopes that this person can change. It is empty for one who is alone."""
    is_admin = directory.is_admin(tx)
    shared = [ORGANIZATION, *scopes.names(tx)] if is_admin and directory.has_others(tx) else []
    return {"is_admin": is_admin, "is_owner": tx.owner == OWNER, "shared": shared}
