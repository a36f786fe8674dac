"""Agents, their runs and their state."""

from typing import Any

from fastapi import APIRouter, Request

from gofer.agents import cancellation
from gofer.server.http.routes import OK, App, Id, Mine, json_of
from gofer.services.base.errors import GoferError
from gofer.services.core.chat import roster
from gofer.services.features import activity

router = APIRouter()


@router.get("/runs")
async def active_runs(store: Mine) -> dict[str, Any]:
    return {"runs": await store.read(activity.active)}


@router.post("/runs/{run_id}/stop")
async def stop_run(app: App, store: Mine, run_id: Id) -> dict[str, bool]:
    await cancellation.stop_run(app.runtime, store, run_id)
    return OK


@router.get("/turns/{turn}")
async def work_behind(store: Mine, turn: str) -> dict[str, Any]:
    return await store.read(activity.behind, turn)


@router.get("/agents")
async def recent_agents(store: Mine) -> dict[str, Any]:
    rows = await store.read(roster.latest, 200)
    return {"agents": [{"name": row.name, "used_at": row.used_at.isoformat()} for row in rows]}


@router.get("/agents/{name:path}/state")
async def read_state(store: Mine, name: str) -> dict[str, Any]:
    return {"state": (await store.read(roster.find, name)).state}


@router.put("/agents/{name:path}/state")
async def set_state(store: Mine, name: str, request: Request) -> dict[str, bool]:
    """Takes `{state: {...}}`."""
    body = await json_of(request)
    if not isinstance(body, dict) or not isinstance(body.get("state"), dict):
        plain = "An agent's notes must be a JSON object, so nothing was changed."
        raise GoferError("invalid_request", 'The body must be {"state": {...}}.', plain=plain)
    await store.write(roster.set_state, name, body["state"])
    return OK


@router.delete("/agents/{name:path}/state")
async def reset_state(store: Mine, name: str) -> dict[str, bool]:
    await store.write(roster.set_state, name, {})
    return OK
