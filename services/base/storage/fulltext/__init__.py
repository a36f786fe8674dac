"""The full-text index of the logs. Each database has its own way, behind the same functions."""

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
    """Leave no trace of what was removed, as far as a transaction can."""
    _of(tx).purge(tx)


def extent(tx: Tx) -> range:
    """From the owner's first indexed id to their last."""
    first, last = _of(tx).id_bounds(tx)
    return range(0) if first is None else range(first, last + 1)


def postings(tx: Tx, patterns: Sequence[Pattern], within: range, limit: int) -> list[list[int]]:
    """For each pattern, the ids of the newest entries that match it."""
    return list(_of(tx).postings(tx, patterns, within, limit))


def describe(tx: Tx, ids: Collection[int]) -> list[IndexedEntry]:
    """What ranking needs to know of those entries that are in the index, without their text."""
    return list(_of(tx).describe(tx, ids))


def ids_after(tx: Tx, last: int, *, without: Sequence[str], limit: int) -> list[int]:
    """The next ids in the index, leaving out entries with the given tags."""
    return [id for (id,) in _of(tx).ids_after(tx, last, without, limit)]


def _of(tx: Tx) -> Any:
    return postgres if tx.is_postgres else sqlite
