"""Keeps the embeddings of log entries up to date, and finds those nearest to a query."""

import heapq
from collections.abc import Sequence

from gofer.services.base import embeddings
from gofer.services.base.logs import index
from gofer.services.base.storage import Store, Tx, fulltext
from gofer.services.base.storage.tables import LogEntry, log, vectors
from gofer.services.base.storage.transaction import Condition

BATCH = 16
CHUNK = 1000
NEAREST = 100
# The cosine of unrelated texts stays below the first, and a good paraphrase reaches the second.
UNRELATED, PARAPHRASE = 0.2, 0.6
NEWEST_FIRST = vectors.c.id.desc()


async def catch_up(store: Store, embedder: embeddings.Embedder) -> None:
    while entries := await store.read(_waiting):
        made = await embedder.embed([entry.text for entry in entries])
        if made is None:
            return
        await store.write(_keep, entries, made)


def nearest(tx: Tx, query: bytes, period: Sequence[Condition]) -> dict[int, float]:
    """Similarities by entry id, from 0 for unrelated to about 1 for a paraphrase."""
    where = [log.c.id == vectors.c.id, *period] if period else []
    best: list[tuple[float, int]] = []
    last = 0
    while rows := tx.all(vectors, vectors.c.id > last, *where, order=vectors.c.id, limit=CHUNK):
        cosines = embeddings.cosines(query, [row.data for row in rows])
        # Keyed by cosine, so that the copies of one text take one place.
        found = dict(best) | dict(zip(cosines, [row.id for row in rows], strict=True))
        best = heapq.nlargest(NEAREST, found.items())
        last = rows[-1].id
    spread = PARAPHRASE - UNRELATED
    return {id: (cosine - UNRELATED) / spread for cosine, id in best if cosine > UNRELATED}


def _waiting(tx: Tx) -> list[LogEntry]:
    done = tx.first(vectors, order=NEWEST_FIRST)
    ids = fulltext.ids_after(tx, done.id if done else 0, without=index.RAW, limit=BATCH)
    return [tx.one(log, id=id) for id in ids]


def _keep(tx: Tx, entries: Sequence[LogEntry], made: Sequence[bytes]) -> None:
    for entry, data in zip(entries, made, strict=True):
        # It may have been forgotten meanwhile, or embedded by another process.
        if tx.first(log, id=entry.id, text=entry.text) and not tx.first(vectors, id=entry.id):
            tx.insert(vectors, id=entry.id, data=data)
