"""What the model has cost, and the caps on that."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from gofer.agents import held_work
from gofer.server.http.routes import OK, Mine
from gofer.services.base.model import caps, usage
from gofer.services.base.storage import Tx

router = APIRouter(prefix="/spending")
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Caps(BaseModel):
    daily: Dollars | None = None
    monthly: Dollars | None = None


class Raise(BaseModel):
    period: caps.Period
    to: Dollars


@router.get("")
async def spending(store: Mine, days: Annotated[int, Query(ge=1, le=366)] = 30) -> dict[str, Any]:
    def read(tx: Tx) -> dict[str, Any]:
        return {"caps": caps.chosen(tx), "spent": caps.spent(tx), "by": usage.report(tx, days)}

    return await store.read(read)


@router.put("/caps")
async def set_caps(store: Mine, body: Caps) -> dict[str, bool]:
    """A cap that is null or left out is turned off."""
    await store.write(held_work.set_caps, {"daily": body.daily, "monthly": body.monthly})
    return OK


@router.get("/hold")
async def hold(store: Mine) -> dict[str, Any]:
    """The cap that holds work back just now, if one does, and what would lift it."""

    def read(tx: Tx) -> dict[str, Any] | None:
        if not (reached := caps.reached(tx, background=True)):
            return None
        held = held_work.names(tx)
        return {"period": reached.period, "cap": reached.cap, "to": reached.raised, "held": held}

    return {"hold": await store.read(read)}


@router.post("/raise")
async def raise_cap(store: Mine, body: Raise) -> dict[str, bool]:
    await store.write(held_work.raise_cap, body.period, body.to)
    return OK
