"""Wasm skills."""

from typing import Any

from fastapi import APIRouter, Request

from gofer.server.http.routes import OK, App, Mine, json_of
from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext

router = APIRouter()


@router.get("/skills")
async def list_(app: App, store: Mine) -> dict[str, Any]:
    skills = await app.skills.list(store)
    return {"skills": skills, "count": len(skills)}


# As a path, so that an empty id gets its own error.
@router.put("/skills/{skill_id:path}", status_code=201)
async def load(
    app: App, store: Mine, request: Request, skill_id: str, manifest: str = ""
) -> dict[str, Any]:
    """The body is the module. `manifest` is JSON, and wins over the module's own."""
    try:
        given = jsontext.loads(manifest or "null")
    except ValueError as error:
        raise GoferError("invalid_manifest", f"The manifest is not JSON: {error}.") from None
    return await app.skills.load(store, skill_id, await request.body(), given)


@router.get("/skills/{skill_id}")
async def show(app: App, store: Mine, skill_id: str) -> dict[str, Any]:
    return await app.skills.get(store, skill_id)


@router.delete("/skills/{skill_id}")
async def unload(app: App, store: Mine, skill_id: str) -> dict[str, bool]:
    await app.skills.unload(store, skill_id)
    return OK


@router.get("/skills/{skill_id}/can-execute")
async def can_execute(app: App, store: Mine, skill_id: str) -> dict[str, bool]:
    return {"can_execute": await app.skills.can_execute(store, skill_id)}


@router.post("/skills/{skill_id}/execute")
async def execute(app: App, store: Mine, request: Request, skill_id: str) -> dict[str, Any]:
    """The body is the input: any JSON value. An empty one is `{}`."""
    value = await json_of(request) if await request.body() else {}
    return {"output": await app.skills.execute(store, skill_id, value)}
