"""What a person has chosen, by name."""

from typing import Any
from zoneinfo import ZoneInfo

from services.storage import Tx, tables


def get(tx: Tx, name: str, default: Any = None) -> Any:
    row = tx.first(tables.preferences, name=name)
    return row.value if row else default


def put(tx: Tx, name: str, value: Any) -> None:
    if not tx.update(tables.preferences, {"value": value}, name=name):
        tx.insert(tables.preferences, name=name, value=value)


def timezone(tx: Tx) -> ZoneInfo:
    return ZoneInfo(get(tx, "timezone", tx.default_timezone))
