"""What was done, and what it cost."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from server.routes import MAX_ID, OK, Id, Mine
from services import preferences
from services.model import caps, usage
from services.storage import Tx
from services.work import activity

router = APIRouter()
Dollars = Annotated[float | None, Field(ge=0, allow_inf_nan=False)]


class Filter(BaseModel):
    agent: str | None = None
    status: str | None = None
    tool: str | None = None
    before: int | None = Field(None, ge=0, le=MAX_ID)
    limit: int = Field(30, ge=1, le=200)


class Caps(BaseModel):
    daily: Dollars = None
    monthly: Dollars = None


@router.get("/activity/runs")
async def list_runs(store: Mine, where: Annotated[Filter, Query()]) -> dict[str, Any]:
    return {"runs": await store.read(activity.runs_where, **dict(where))}


@router.get("/activity/calls")
async def list_calls(store: Mine, where: Annotated[Filter, Query()]) -> dict[str, Any]:
    return {"calls": await store.read(activity.calls_where, **dict(where))}


@router.get("/runs/{run_id}")
async def one_run(store: Mine, run_id: Id) -> dict[str, Any]:
    return await store.read(activity.detail, run_id)


@router.get("/spending")
async def spending(store: Mine, days: Annotated[int, Query(ge=1, le=366)] = 30) -> dict[str, Any]:
    def read(tx: Tx) -> dict[str, Any]:
        spent = {period: caps.spent(tx, period) for period in ("daily", "monthly")}
        return {"caps": caps.chosen(tx), "spent": spent, "by": usage.report(tx, days)}

    return await store.read(read)


@router.put("/spending/caps")
async def set_caps(store: Mine, body: Caps) -> dict[str, bool]:
    await store.write(preferences.put, "caps", dict(body))
    return OK
