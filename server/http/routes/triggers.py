"""Routes for reminders, tasks and scripts. A change goes through the toolbox, like an agent's."""

from datetime import timedelta
from itertools import islice, takewhile
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from gofer.server.http.routes import OK, App, Mine, Ok, Text
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import MissedRule, Trigger, TriggerKind, TriggerStatus
from gofer.services.features.triggers import firings, records

router = APIRouter()
AGENDA_TIMES = 24  # The limit is per trigger, so that an hourly one does not bury the rest.


class TriggerChange(BaseModel):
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


class TriggerView(JsonShape):
    """`description` is the schedule in words. `start` is null for one that waits for mail."""

    id: str
    kind: TriggerKind
    payload: str
    title: str | None
    status: TriggerStatus
    start: str | None
    rule: str | None
    timezone: str
    pinned: bool
    if_missed: MissedRule
    when_mail: str | None
    failures: int
    next_trigger: str | None
    description: str


class TriggerList(JsonShape):
    triggers: list[TriggerView]


class AgendaItem(JsonShape):
    at: str
    trigger: str
    text: str


class AgendaList(JsonShape):
    agenda: list[AgendaItem]


class FiringList(JsonShape):
    firings: list[firings.FiringView]


@router.get("/triggers")
async def list_triggers(store: Mine) -> TriggerList:
    return {"triggers": await store.read(lambda tx: list(map(_view, records.listed(tx, True))))}


@router.get("/agenda")
async def agenda(store: Mine, days: Annotated[int, Query(ge=1, le=366)] = 7) -> AgendaList:
    def times(tx: Tx) -> list[AgendaItem]:
        end = tx.now + timedelta(days=days)
        found: list[AgendaItem] = []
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
async def past(store: Mine, trigger_id: str) -> FiringList:
    return {"firings": await store.read(firings.past, trigger_id, 30)}


@router.patch("/triggers/{trigger_id}")
async def change(app: App, store: Mine, trigger_id: str, body: TriggerChange) -> Ok:
    changes = {to_camel(name): value for name, value in body if value is not None}
    await app.toolbox.call_as_person(store, "triggers.update", {"id": trigger_id, **changes})
    return OK


@router.post("/triggers/{trigger_id}/snooze")
async def snooze(app: App, store: Mine, trigger_id: str, body: Snooze) -> Ok:
    await app.toolbox.call_as_person(store, "triggers.snooze", {"id": trigger_id, **dict(body)})
    return OK


@router.post("/triggers/{trigger_id}/skip")
async def skip_next(app: App, store: Mine, trigger_id: str) -> Ok:
    await app.toolbox.call_as_person(store, "triggers.skipNext", {"id": trigger_id})
    return OK


@router.post("/triggers/{trigger_id}/run")
async def run_now(app: App, store: Mine, trigger_id: str) -> Ok:
    await app.toolbox.call_as_person(store, "triggers.runNow", {"id": trigger_id})
    return OK


@router.delete("/triggers/{trigger_id}")
async def delete(app: App, store: Mine, trigger_id: str) -> Ok:
    await app.toolbox.call_as_person(store, "triggers.delete", {"id": trigger_id})
    return OK


def _view(row: Trigger) -> TriggerView:
    return {
        "id": row.id,
        "kind": row.kind,
        "payload": row.payload,
        "title": row.title,
        "status": row.status,
        "start": row.start,
        "rule": row.rule,
        "timezone": row.timezone,
        "pinned": row.pinned,
        "if_missed": row.if_missed,
        "when_mail": row.when_mail,
        "failures": row.failures,
        "next_trigger": row.next_trigger.isoformat() if row.next_trigger else None,
        "description": records.describe(row),
    }
