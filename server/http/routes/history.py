"""What was done."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from gofer.server.http.routes import MAX_ID, Id, Mine
from gofer.services.features import activity

router = APIRouter()


class Filter(BaseModel):
    agent: str | None = None
    status: str | None = None
    tool: str | None = None
    before: int | None = Field(None, ge=0, le=MAX_ID)
    limit: int = Field(30, ge=1, le=200)


@router.get("/activity/runs")
async def list_runs(store: Mine, where: Annotated[Filter, Query()]) -> dict[str, Any]:
    return {"runs": await store.read(activity.runs_where, **dict(where))}


@router.get("/activity/calls")
async def list_calls(store: Mine, where: Annotated[Filter, Query()]) -> dict[str, Any]:
    return {"calls": await store.read(activity.calls_where, **dict(where))}


@router.get("/runs/{run_id}")
async def one_run(store: Mine, run_id: Id) -> dict[str, Any]:
    return await store.read(activity.detail, run_id)
