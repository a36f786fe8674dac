"""Routes for this Gofer's status, and for the person's time zone and model key."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from gofer import __version__
from gofer.server.http.routes import OK, App, Mine, Ok, Text
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.model.access import KeyStatus
from gofer.services.base.people import directory, scopes
from gofer.services.base.storage import ORGANIZATION, OWNER, Tx
from gofer.services.features.triggers import zones

router = APIRouter()


class TimezoneChange(BaseModel):
    timezone: Text
    detected: bool = False


class ModelKey(BaseModel):
    key: Text


class DemoInfo(JsonShape):
    suggestions: list[str]


class ModelStatus(KeyStatus):
    interaction: str
    execution: str


class PersonRights(JsonShape):
    is_admin: bool
    is_owner: bool
    shared: list[str]


class ServerStatus(PersonRights):
    """`sign_in` names the sign-in that asked, and `demo` is set when the model is scripted.

    `shared` names the scopes besides their own that this person can change. It is empty when nobody
    else uses this Gofer.
    """

    version: str
    sign_in: str
    timezone: str
    demo: DemoInfo | None
    model: ModelStatus
    max_message_chars: int


class CurrentTimezone(Ok):
    timezone: str


@router.get("/status")
async def status(app: App, store: Mine, request: Request) -> ServerStatus:
    suggestions = request.state.suggestions
    key, rights = await store.read(app.model.access.status), await store.read(_rights)
    model: ModelStatus = {
        **key,
        "interaction": app.settings.interaction_model,
        "execution": app.settings.execution_model,
    }
    return {
        "version": __version__,
        "sign_in": request.state.visitor.sign_in,
        "timezone": (await store.read(preferences.timezone)).key,
        "demo": {"suggestions": suggestions} if suggestions else None,
        "model": model,
        "max_message_chars": app.settings.max_message_chars,
        **rights,
    }


@router.get("/meta/timezone")
async def timezone(store: Mine) -> CurrentTimezone:
    return {"ok": True, "timezone": (await store.read(preferences.timezone)).key}


@router.post("/meta/timezone")
async def set_timezone(store: Mine, body: TimezoneChange) -> CurrentTimezone:
    await store.write(zones.move, body.timezone, detected=body.detected)
    return await timezone(store)


@router.put("/model/key")
async def keep_key(app: App, store: Mine, body: ModelKey) -> Ok:
    if not (key := body.key.strip()):
        raise GoferError("bad_model_key", "The key is empty.")
    await app.model.check(key, app.settings.interaction_model)
    await store.write(app.model.access.keep_key, key)
    return OK


@router.delete("/model/key")
async def forget_key(app: App, store: Mine) -> Ok:
    await store.write(app.model.access.keep_key, None)
    return OK


def _rights(tx: Tx) -> PersonRights:
    is_admin = directory.is_admin(tx)
    shared = [ORGANIZATION, *scopes.names(tx)] if is_admin and directory.has_others(tx) else []
    return {"is_admin": is_admin, "is_owner": tx.owner == OWNER, "shared": shared}
