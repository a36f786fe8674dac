"""The person's daily and monthly caps on spending, in their own zone's days."""

from dataclasses import dataclass

import sqlalchemy as sa

from services import preferences
from services.storage import Tx
from services.storage.tables import model_calls

BACKGROUND_SHARE = 0.8  # the rest is kept for the chat
_COST = sa.func.coalesce(sa.func.sum(model_calls.c.cost), 0)


@dataclass(frozen=True)
class Reached:
    key: str  # the same for as long as this cap holds
    message: str


def chosen(tx: Tx) -> dict[str, float | None]:
    return {"daily": None, "monthly": None, **preferences.get(tx, "caps", {})}


def spent(tx: Tx, period: str) -> float:
    start = tx.now.astimezone(preferences.timezone(tx)).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    since = model_calls.c.created_at >= (start if period == "daily" else start.replace(day=1))
    return float(tx.one(model_calls, since, columns=[_COST])[0])


def reached(tx: Tx, background: bool) -> Reached | None:
    for period, cap in reversed(chosen(tx).items()):
        if cap is not None and (used := spent(tx, period)) >= cap * (
            BACKGROUND_SHARE if background else 1
        ):
            today = tx.now.astimezone(preferences.timezone(tx))
            until, key = (
                ("tomorrow", f"{today:%F}")
                if period == "daily"
                else ("next month", f"{today:%Y-%m}")
            )
            what = "background work is on hold" if background else "I can't use the model"
            message = (
                f"${used:.2f} of your {period} cap of ${cap:.2f} is spent, so {what} "
                f"until {until}. Reminders still fire. "
                "You can raise the cap on the Activity page."
            )
            return Reached(f"{key}:{cap}", message)
    return None
