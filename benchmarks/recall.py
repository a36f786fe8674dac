"""Whether a detail said once, over 5,000 messages ago, is found when asked about in other words."""

import random
import re
import sqlite3
import tomllib
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import Figure
from gofer.server.application import build_container
from gofer.server.settings import Settings
from gofer.services.base import embeddings
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx
from gofer.services.features.memory.search import vectors
from gofer.services.features.memory.search.finder import LogSearch, related

DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
QUESTIONS = {said: question for said, question, _ in DATA["details"]}
BURIED_UNDER = 5000
MESSAGES_A_DAY = 24
TOP = 5
TARGET = 90


def history() -> list[str]:
    """The person and the assistant in turn: details early on, and near misses anywhere."""
    chance = random.Random(0)

    def exchange() -> list[str]:
        slots = {name: chance.choice(values) for name, values in DATA["slots"].items()}
        return [line.format(**slots) for line in chance.choice(DATA["chat"])]

    early = [exchange() for _ in range(500)] + [[said, "Got it."] for said in QUESTIONS]
    chance.shuffle(early)
    exchanges = early + [exchange() for _ in range(BURIED_UNDER // 2)]
    for *_, near_miss in DATA["details"]:
        exchanges.insert(chance.randrange(len(exchanges)), [near_miss, "Got it."])
    return [text for pair in exchanges for text in pair]


def write(tx: Tx, texts: list[str]) -> None:
    step = timedelta(days=1) / MESSAGES_A_DAY
    tx.now = tx.now.replace(hour=0, minute=0) - timedelta(len(texts) // MESSAGES_A_DAY + 1)
    for n, text in enumerate(texts):
        log.append(tx, None, "reply" if n % 2 else "user_message", text)
        tx.now += step


def plain_bm25(texts: list[str]) -> list[list[str]]:
    """FTS5's own ranking of stemmed messages. Like Gofer, it returns a repeated text once."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE chat USING fts5(text, tokenize='porter unicode61')")
        db.executemany("INSERT INTO chat VALUES (?)", [(text,) for text in texts])
        found = []
        for question in QUESTIONS.values():
            query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            rows = db.execute("SELECT text FROM chat(?) ORDER BY rank", [query])
            found.append(list(dict.fromkeys(text for (text,) in rows))[:TOP])
        return found


def recall(found: list[list[str]]) -> float:
    hits = sum(said in texts for said, texts in zip(QUESTIONS, found, strict=True))
    return round(100 * hits / len(QUESTIONS), 1)


async def measure() -> AsyncIterator[Figure]:
    texts = history()
    baseline = recall(plain_bm25(texts))
    with TemporaryDirectory() as folder:
        async with build_container(Settings(_env_file=None, home=Path(folder))) as container:
            store = container.store
            await store.write(write, texts)

            async def figure(name: str, search: LogSearch) -> Figure:
                hits = [await search.find(store, q, limit=TOP) for q in QUESTIONS.values()]
                share = recall([[hit.entry.text for hit in each] for each in hits])
                detail = f"{len(QUESTIONS)} questions; plain BM25 finds {baseline:g}%"
                return Figure(f"Recall at 5: {name}", share, TARGET, detail, "%", at_least=True)

            rows = [await store.read(related, q, limit=TOP, skip=()) for q in QUESTIONS.values()]
            share = recall([[row.text for row in each] for each in rows])
            name = "Recall at 5: in the prompt, with no search"
            yield Figure(name, share, baseline, "the target is plain BM25's", "%", at_least=True)
            yield await figure("one search", LogSearch(None))

            embedder = embeddings.Embedder(Path(folder, "models"))
            if embeddings.available() and await embedder.embed(["Is the model there?"]):
                await vectors.catch_up(store, embedder)
                yield await figure("one search, with embeddings", LogSearch(embedder))
