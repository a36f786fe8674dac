"""The full-text index."""

from services.storage import Row, Tx


def add(tx: Tx, entry: Row) -> None:
    pass
