"""The full-text index of the logs. SQLite and Postgres each implement these functions."""

from collections.abc import Collection, Sequence
from typing import Any

from gofer.services.base.storage.fulltext import postgres, sqlite
from gofer.services.base.storage.fulltext.types import IndexedEntry, Pattern
from gofer.services.base.storage.transaction import Tx

__all__ = ["IndexedEntry", "Pattern"]


def add(tx: Tx, entry_id: int, words: Sequence[str], fingerprint: int) -> None:
    _of(tx).add(tx, entry_id, words, fingerprint)


def remove(tx: Tx, ids: Collection[int]) -> None:
    _of(tx).remove(tx, ids)


def purge(tx: Tx) -> None:
    """Erases all traces of removed entries, as far as a transaction can."""
    _of(tx).purge(tx)


def extent(tx: Tx) -> range:
    """Returns the range from the owner's first indexed id to their last."""
    first, last = _of(tx).id_bounds(tx)
    return range(0) if first is None else range(first, last + 1)


def postings(tx: Tx, patterns: Sequence[Pattern], within: range, limit: int) -> list[list[int]]:
    """For each pattern, returns the ids of the newest entries that match it."""
    return list(_of(tx).postings(tx, patterns, within, limit))


def describe(tx: Tx, ids: Collection[int]) -> list[IndexedEntry]:
    """Returns what ranking needs to know about each indexed entry, without its text."""
    return list(_of(tx).describe(tx, ids))


def ids_after(tx: Tx, last: int, *, without: Sequence[str], limit: int) -> list[int]:
    """Returns the indexed ids after `last`, leaving out entries with the given tags."""
    return [id for (id,) in _of(tx).ids_after(tx, last, without, limit)]


def _of(tx: Tx) -> Any:
    return postgres if tx.is_postgres else sqlite
