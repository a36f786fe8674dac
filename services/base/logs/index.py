"""Decides which words of a log entry are indexed, and how much each kind of entry counts."""

import hashlib
from collections.abc import Collection, Sequence

from gofer.services.base.logs import words
from gofer.services.base.storage import Tx, fulltext, tables

UNINDEXED = ("wait", "decision")
RAW = ("agent_action", "tool_response")
SAID = ("user_message", "reply")
CHARACTERS = 100_000
RAW_CHARACTERS = 4000
IN_ORDER = 1000  # After this many words, a word is indexed only once, and its position is lost.
BATCH = 500


def add(tx: Tx, entry: tables.LogEntry) -> None:
    if entry.tag in UNINDEXED:
        return
    found = words.split(ends(entry.text, RAW_CHARACTERS if entry.tag in RAW else CHARACTERS))
    if found:
        kept = [*found[:IN_ORDER], *dict.fromkeys(found[IN_ORDER:])]
        fulltext.add(tx, entry.id, kept, fingerprint(found))


def remove(tx: Tx, ids: Collection[int]) -> None:
    fulltext.remove(tx, ids)
    listed = list(ids)
    for start in range(0, len(listed), BATCH):
        tx.delete(tables.vectors, tables.vectors.c.id.in_(listed[start : start + BATCH]))


def purge(tx: Tx) -> None:
    """After this and a VACUUM, the index holds no trace of what was removed."""
    fulltext.purge(tx)


def weight(tag: str) -> float:
    return 1 if tag in SAID else 0.4 if tag in RAW else 0.85


def fingerprint(found: Sequence[str]) -> int:
    """Returns a hash that is equal for entries with the same words."""
    return int.from_bytes(hashlib.blake2b(" ".join(found).encode(), digest_size=7).digest())


def ends(text: str, characters: int) -> str:
    half = characters // 2
    return text if len(text) <= characters else f"{text[:half]} {text[-half:]}"
