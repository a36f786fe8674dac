"""Reminders and tasks. A change goes through the toolbox, like an agent's."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from server.routes import OK, App, Mine
from services.storage import Row
from services.triggers import records

router = APIRouter()


class Change(BaseModel):
    status: Literal["active", "paused"]


@router.get("/triggers")
async def list_triggers(store: Mine) -> dict[str, Any]:
    return {"triggers": await store.read(lambda tx: list(map(_view, records.listed(tx, True))))}


@router.patch("/triggers/{trigger_id}")
async def change(app: App, store: Mine, trigger_id: str, body: Change) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.update", {"id": trigger_id, **dict(body)})
    return OK


@router.delete("/triggers/{trigger_id}")
async def delete(app: App, store: Mine, trigger_id: str) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.delete", {"id": trigger_id})
    return OK


def _view(row: Row) -> dict[str, Any]:
    return {
        "id": row.id,
        "kind": row.kind,
        "payload": row.payload,
        "status": row.status,
        "next_trigger": row.next_trigger and row.next_trigger.isoformat(),
        "description": records.schedule_of(row).describe(),
    }
