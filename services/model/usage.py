"""The tokens and cost of each model call."""

from typing import Any

import sqlalchemy as sa

from services.storage import Tx
from services.storage.tables import model_calls


def record(tx: Tx, model: str, usage: dict[str, Any], cause: dict[str, Any]) -> None:
    tx.insert(
        model_calls,
        model=model,
        input_tokens=usage.get("prompt_tokens") or 0,
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
        cost=usage["cost"] if isinstance(usage.get("cost"), int | float) else None,
        **cause,
    )


def total(tx: Tx, *, runs: list[int], turns: list[str] | None = None) -> dict[str, Any]:
    calls = model_calls.c
    sums = [
        sa.func.count().label("model_calls"),
        sa.func.coalesce(sa.func.sum(calls.input_tokens), 0).label("input_tokens"),
        sa.func.coalesce(sa.func.sum(calls.output_tokens), 0).label("output_tokens"),
        sa.func.sum(calls.cost).label("cost"),
    ]
    caused = calls.run_id.in_(runs) | calls.turn.in_(turns or [])
    return dict(tx.one(model_calls, caused, columns=sums)._mapping)
