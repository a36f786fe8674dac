"""Reminders, tasks and scripts. A change goes through the toolbox, like an agent's."""

from datetime import timedelta
from itertools import islice, takewhile
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from gofer.server.http.routes import OK, App, Mine, Text
from gofer.services.base.storage import Row, Tx
from gofer.services.features.triggers import firings, records

router = APIRouter()
AGENDA_TIMES = 24  # for each trigger, so that an hourly one does not bury the rest


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Literal["active", "paused"] | None = None
    payload: Text | None = None
    start_time: Text | None = None
    recurrence_rule: Text | None = None
    timezone: Text | None = None
    if_missed: Text | None = None
    when_mail: Text | None = None


class Snooze(BaseModel):
    until: Text


@router.get("/triggers")
async def list_triggers(store: Mine) -> dict[str, Any]:
    return {"triggers": await store.read(lambda tx: list(map(_view, records.listed(tx, True))))}


@router.get("/agenda")
async def agenda(store: Mine, days: Annotated[int, Query(ge=1, le=366)] = 7) -> dict[str, Any]:
    def times(tx: Tx) -> list[dict[str, str]]:
        end, found = tx.now + timedelta(days=days), []
        for row in records.listed(tx, False):
            if row.next_trigger and row.next_trigger <= end:
                schedule = records.schedule_of(row)
                later = (
                    islice(schedule.after(row.next_trigger), AGENDA_TIMES - 1) if schedule else []
                )
                for time in (row.next_trigger, *takewhile(lambda time: time <= end, later)):
                    found.append(
                        {"at": time.isoformat(), "trigger": row.id, "text": records.label(row)}
                    )
        return sorted(found, key=lambda item: item["at"])[:500]

    return {"agenda": await store.read(times)}


@router.get("/triggers/{trigger_id}/firings")
async def past(store: Mine, trigger_id: str) -> dict[str, Any]:
    return {"firings": await store.read(firings.past, trigger_id, 30)}


@router.patch("/triggers/{trigger_id}")
async def change(app: App, store: Mine, trigger_id: str, body: Change) -> dict[str, bool]:
    changes = {to_camel(name): value for name, value in body if value is not None}
    await app.toolbox.call_as_person(store, "triggers.update", {"id": trigger_id, **changes})
    return OK


@router.post("/triggers/{trigger_id}/snooze")
async def snooze(app: App, store: Mine, trigger_id: str, body: Snooze) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.snooze", {"id": trigger_id, **dict(body)})
    return OK


@router.post("/triggers/{trigger_id}/skip")
async def skip_next(app: App, store: Mine, trigger_id: str) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.skipNext", {"id": trigger_id})
    return OK


@router.post("/triggers/{trigger_id}/run")
async def run_now(app: App, store: Mine, trigger_id: str) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.runNow", {"id": trigger_id})
    return OK


@router.delete("/triggers/{trigger_id}")
async def delete(app: App, store: Mine, trigger_id: str) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "triggers.delete", {"id": trigger_id})
    return OK


def _view(row: Row) -> dict[str, Any]:
    fields = "id kind payload title status start rule timezone pinned if_missed when_mail failures"
    return {name: getattr(row, name) for name in fields.split()} | {
        "next_trigger": row.next_trigger and row.next_trigger.isoformat(),
        "description": records.describe(row),
    }
