"""A person's stored preferences, by name."""

from typing import Any
from zoneinfo import ZoneInfo

from gofer.services.base.storage import Tx, tables


def get(tx: Tx, name: str, default: Any = None) -> Any:
    if tx.preferences is None:  # They are read once, since a transaction may ask many times.
        tx.preferences = {row.name: row.value for row in tx.all(tables.preferences)}
    return tx.preferences.get(name, default)


def put(tx: Tx, name: str, value: Any) -> None:
    tx.preferences = None
    if not tx.update(tables.preferences, {"value": value}, name=name):
        tx.insert(tables.preferences, name=name, value=value)


def timezone(tx: Tx) -> ZoneInfo:
    return ZoneInfo(get(tx, "timezone", tx.default_timezone))
