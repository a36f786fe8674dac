"""Routes for the history of runs and tool calls."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from gofer.server.http.routes import MAX_ID, Id, Mine
from gofer.services.base.json_shape import JsonShape
from gofer.services.features import activity

router = APIRouter()


class HistoryFilter(BaseModel):
    agent: str | None = None
    status: str | None = None
    tool: str | None = None
    before: int | None = Field(None, ge=0, le=MAX_ID)
    limit: int = Field(30, ge=1, le=200)


class RunList(JsonShape):
    runs: list[activity.RunWithUsage]


class CallList(JsonShape):
    calls: list[activity.CallView]


@router.get("/activity/runs")
async def list_runs(store: Mine, where: Annotated[HistoryFilter, Query()]) -> RunList:
    return {"runs": await store.read(activity.find_runs, **dict(where))}


@router.get("/activity/calls")
async def list_calls(store: Mine, where: Annotated[HistoryFilter, Query()]) -> CallList:
    return {"calls": await store.read(activity.find_calls, **dict(where))}


@router.get("/runs/{run_id}")
async def one_run(store: Mine, run_id: Id) -> activity.RunDetail:
    return await store.read(activity.detail, run_id)
