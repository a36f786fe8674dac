"""Records and reports the tokens and the cost of model calls."""

from collections import Counter
from datetime import datetime, time, timedelta
from typing import Any

import sqlalchemy as sa

from gofer.services.base import preferences
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.model.prices import Charge
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import model_calls


class UsageTotal(JsonShape):
    """`cost` is in US dollars, or null when nothing gives one.

    `is_estimate` says that some of it comes from a list of prices, and not from the model server.
    """

    model_calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    is_estimate: bool


class UsageGroup(JsonShape):
    name: str
    calls: int
    tokens: int
    cost: int | float
    is_estimate: bool


class UsageReport(JsonShape):
    day: list[UsageGroup]
    model: list[UsageGroup]
    agent: list[UsageGroup]
    trigger: list[UsageGroup]


def record(tx: Tx, model: str, charge: Charge, cause: dict[str, Any]) -> None:
    tx.insert(model_calls, model=model, **vars(charge), **cause)


def total(tx: Tx, *, runs: list[int], turns: list[str] | None = None) -> UsageTotal:
    calls = model_calls.c
    sums = sa.select(
        sa.func.count(),
        sa.func.coalesce(sa.func.sum(calls.input_tokens), 0),
        sa.func.coalesce(sa.func.sum(calls.output_tokens), 0),
        sa.func.sum(calls.cost),
        sa.func.count().filter(calls.is_estimate),
    )
    caused = calls.run_id.in_(runs) | calls.turn.in_(turns or [])
    [(count, input_tokens, output_tokens, cost, estimates)] = tx.select(model_calls, sums, caused)
    return {
        "model_calls": count,
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "cost": cost,
        "is_estimate": bool(estimates),
    }


def report(tx: Tx, days: int) -> UsageReport:
    """Returns the usage of the last `days` days, by day, model, agent and trigger."""
    zone = preferences.timezone(tx)
    first = tx.now.astimezone(zone).date() - timedelta(days=days - 1)
    groups: dict[str, dict[str | int, Counter[str]]] = {
        "day": {str(first + timedelta(days=n)): Counter() for n in range(days)},
        **{name: {} for name in ("model", "agent", "trigger")},
    }
    since = datetime.combine(first, time.min, zone)
    for call in tx.all(model_calls, model_calls.c.created_at >= since):
        keys: dict[str, str | int | None] = {
            "day": str(call.created_at.astimezone(zone).date()),
            "model": call.model,
            "agent": call.agent_id or (f"Background: {call.chore}" if call.chore else "Chat"),
            "trigger": call.trigger_id,
        }
        amounts = {
            "calls": 1,
            "tokens": call.input_tokens + call.output_tokens,
            "cost": call.cost or 0,
            "estimates": call.is_estimate,
        }
        for group, key in keys.items():
            if key:
                groups[group].setdefault(key, Counter()).update(amounts)

    def rows(group: str) -> list[UsageGroup]:
        found: list[UsageGroup] = [
            {
                "name": _name(tx, group, key),
                "calls": sums["calls"],
                "tokens": sums["tokens"],
                "cost": sums["cost"],
                "is_estimate": bool(sums["estimates"]),
            }
            for key, sums in groups[group].items()
        ]
        return found if group == "day" else sorted(found, key=lambda r: (-r["cost"], -r["tokens"]))

    return {
        "day": rows("day"),
        "model": rows("model"),
        "agent": rows("agent"),
        "trigger": rows("trigger"),
    }


def _name(tx: Tx, group: str, key: str | int) -> str:
    if group == "trigger":
        row = tx.first(tables.triggers, id=key)
        return (row.title or row.payload)[:80] if row else "A deleted trigger"
    return tx.one(tables.agents, id=key).name if isinstance(key, int) else key
