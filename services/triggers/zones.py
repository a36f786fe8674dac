"""The person's time zone."""

from services import preferences
from services.storage import Tx
from services.triggers.recurrence import zone


def move(tx: Tx, name: str, *, detected: bool) -> None:
    """A zone that a browser `detected` never replaces one that the person chose."""
    key = zone(name).key
    if detected and (preferences.get(tx, "timezone_chosen") or preferences.timezone(tx).key == key):
        return
    preferences.put(tx, "timezone", key)
    preferences.put(tx, "timezone_chosen", not detected)
    tx.emit("changed", what="status")
