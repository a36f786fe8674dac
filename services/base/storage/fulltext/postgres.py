"""The full-text index in Postgres, which is a `tsvector` under a GIN index.

Gofer splits and stems the words itself, so that both databases agree. Each word begins with a hash
of its owner, so its postings hold nobody else's rows.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC
from functools import lru_cache
from typing import Any

from gofer.services.base.storage.fulltext.types import NEAR, IndexedEntry, Pattern
from gofer.services.base.storage.transaction import Tx

MAX_WORDS = 16_000  # A tsvector cannot hold positions much beyond this.


def add(tx: Tx, entry_id: int, words: Sequence[str], fingerprint: int) -> None:
    places = defaultdict(list)
    for place, word in enumerate(words[:MAX_WORDS], 1):
        places[_lexeme(tx.owner, word)].append(str(place))
    vector = " ".join(f"{lexeme}:{','.join(found[:256])}" for lexeme, found in places.items())
    sql = """INSERT INTO log_words (owner, id, size, fingerprint, words)
        VALUES (%(owner)s, %(id)s, %(size)s, %(fingerprint)s, %(words)s::tsvector)"""
    _run(tx, sql, id=entry_id, size=len(words), fingerprint=fingerprint, words=vector)


def remove(tx: Tx, ids: Collection[int]) -> None:
    _run(tx, "DELETE FROM log_words WHERE owner = %(owner)s AND id = ANY(%(ids)s)", ids=list(ids))


def purge(tx: Tx) -> None:
    """Does nothing, since in Postgres only a vacuum erases removed entries."""


def id_bounds(tx: Tx) -> Any:
    return _run(tx, "SELECT min(id), max(id) FROM log_words WHERE owner = %(owner)s")[0]


def postings(tx: Tx, patterns: Sequence[Pattern], within: range, limit: int) -> list[list[int]]:
    sql = """SELECT ARRAY(
            SELECT id FROM log_words WHERE owner = %(owner)s AND words @@ pattern::tsquery
            AND id BETWEEN %(first)s AND %(last)s ORDER BY id + 0 DESC LIMIT %(limit)s
        ) FROM unnest(%(patterns)s::text[]) WITH ORDINALITY AS given (pattern, n) ORDER BY n"""
    given = [_query(tx.owner, pattern) for pattern in patterns]
    rows = _run(tx, sql, patterns=given, first=within.start, last=within.stop - 1, limit=limit)
    return [ids for (ids,) in rows]


def describe(tx: Tx, ids: Collection[int]) -> list[IndexedEntry]:
    sql = """SELECT id, agent_id, tag, created_at, size, fingerprint
        FROM log JOIN log_words USING (owner, id) WHERE owner = %(owner)s AND id = ANY(%(ids)s)"""
    return [
        IndexedEntry(id, agent, tag, time.replace(tzinfo=UTC), size, fingerprint)
        for id, agent, tag, time, size, fingerprint in _run(tx, sql, ids=list(ids))
    ]


def ids_after(tx: Tx, last: int, without: Sequence[str], limit: int) -> Sequence[Any]:
    sql = """SELECT id FROM log_words JOIN log USING (owner, id) WHERE owner = %(owner)s
        AND id > %(last)s AND tag <> ALL(%(tags)s) ORDER BY id LIMIT %(limit)s"""
    return _run(tx, sql, last=last, tags=list(without), limit=limit)


def _query(owner: str, pattern: Pattern) -> str:
    found = [" <-> ".join(_lexeme(owner, w) for w in one.split()) for one in pattern.words]
    if pattern.kind == "near":
        orders = (found, found[::-1])
        return " | ".join(f" <{gap + 1}> ".join(o) for o in orders for gap in range(NEAR + 1))
    return " | ".join(one + ":*" * (pattern.kind == "prefix") for one in found)


def _lexeme(owner: str, word: str) -> str:
    return f"'{zlib.crc32(owner.encode()):08x}{_stem(word)}'"


@lru_cache(50_000)
def _stem(word: str) -> str:
    """Stems a word as SQLite's `porter` tokenizer does, and escapes it for a lexeme."""
    from snowballstemmer.porter_stemmer import PorterStemmer  # type: ignore[import-untyped]

    stem = PorterStemmer().stemWord(word) if len(word) > 2 and word.isascii() else word
    return str(stem).replace("\\", "\\\\").replace("'", "''")


def _run(tx: Tx, sql: str, **values: Any) -> Sequence[Any]:
    result = tx.connection.exec_driver_sql(sql, {"owner": tx.owner, **values})
    return result.all() if result.returns_rows else []
