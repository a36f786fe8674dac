"""Searches the logs in two ways: a quick one for every prompt, and a thorough one on request."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from gofer.services.base.embeddings import Embedder
from gofer.services.base.logs import index, words
from gofer.services.base.storage import Database, Store, Tx, fulltext
from gofer.services.base.storage.tables import LogEntry, log
from gofer.services.features.memory.search import candidates, matches, ranking, vectors

QUERY_CHARACTERS = 2000
RELATED_CHARACTERS, RELATED_TERMS, RELATED_POSTINGS, RELATED_CANDIDATES = 800, 10, 64, 40
# A passage needs a word that is in one entry of fifty, or several commoner ones.
MIN_RELATED_SCORE = matches.idf(20, 1000)
SHORT_HISTORY = 1000
CATCH_UP_SECONDS = 10
EMBED_SECONDS = 30
NEWEST_FIRST = log.c.id.desc()
WORTH_SHOWING = log.c.tag.not_in(index.UNINDEXED)


@dataclass(frozen=True)
class Hit:
    entry: LogEntry
    before: LogEntry | None
    after: LogEntry | None


def related(tx: Tx, text: str, *, limit: int, skip: Collection[int]) -> list[LogEntry]:
    """The entries that share a message's rarer words, best first. Its cost is fixed."""
    text = index.ends(text, RELATED_CHARACTERS)
    if not (terms := matches.strongest(words.subjects(text), RELATED_TERMS)):
        return []
    extent = fulltext.extent(tx)
    # In a short history every word would look common.
    within = range(min(extent.start, extent.stop - SHORT_HISTORY), extent.stop)
    totals = matches.totals(matches.exact_clues(tx, terms, within, RELATED_POSTINGS))
    skipped = set(skip)
    good = [
        (score, id)
        for id, score in totals.items()
        if score >= MIN_RELATED_SCORE and id not in skipped
    ]
    found = fulltext.describe(tx, [id for _, id in heapq.nlargest(RELATED_CANDIDATES, good)])
    echo = index.fingerprint(words.split(text))
    entries = [entry for entry in found if entry.tag not in index.RAW and entry.fingerprint != echo]
    short = ranking.brevity(entries)
    scores = {e.id: totals[e.id] * short[e.id] * index.weight(e.tag) for e in entries}
    return [tx.one(log, id=entry.id) for entry in ranking.distinct(entries, scores)[:limit]]


class LogSearch:
    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._embedding: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def find(
        self,
        store: Store,
        query: str,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """The best hits first. With no words, it gives that period's conversation in order."""
        span = candidates.TimeRange(since, until)
        query = index.ends(query, QUERY_CHARACTERS)
        if not words.split(query):
            return await store.read(_conversation, span, limit) if span.conditions else []
        vector = await self._vector(store, query)
        return await store.read(
            lambda tx: _hits(tx, candidates.best(tx, query, vector, span, limit))
        )

    async def embed_new(self, db: Database) -> None:
        """Embeds the entries that have no vector yet, so that a search need not wait for them."""
        if self._embedder:
            for owner in await db.owners(log):
                await self._catch_up(db.of(owner), self._embedder)

    async def _vector(self, store: Store, query: str) -> bytes | None:
        made = None
        if self._embedder:
            # After a slow download or with a long backlog, search by words alone.
            with suppress(TimeoutError):
                async with asyncio.timeout(CATCH_UP_SECONDS):
                    if made := await self._embedder.embed([query]):
                        await self._catch_up(store, self._embedder)
        return made[0] if made else None

    async def _catch_up(self, store: Store, embedder: Embedder) -> None:
        async with self._embedding[store.owner]:
            await vectors.catch_up(store, embedder)


def _conversation(tx: Tx, span: candidates.TimeRange, limit: int) -> list[Hit]:
    where = [*span.conditions, WORTH_SHOWING]
    return _hits(tx, tx.all(log, *where, agent_id=None, order=log.c.created_at, limit=limit))


def _hits(tx: Tx, entries: Sequence[LogEntry]) -> list[Hit]:
    return [
        Hit(
            e,
            tx.first(log, log.c.id < e.id, WORTH_SHOWING, agent_id=e.agent_id, order=NEWEST_FIRST),
            tx.first(log, log.c.id > e.id, WORTH_SHOWING, agent_id=e.agent_id, order=log.c.id),
        )
        for e in entries
    ]
