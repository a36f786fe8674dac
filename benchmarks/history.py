"""A turn after years of use, against one after weeks."""

import json
import random
import statistics
import time
from collections.abc import AsyncIterator
from datetime import timedelta
from itertools import accumulate

import psutil

from benchmarks.common import Figure, gofer, ratio
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx, tables
from gofer.services.core.chat import roster
from tests.fakes.model import GOFER, say

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("bcdfghklmnprstvaeiou", k=6)) for _ in range(8000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))  # Zipf's law


def sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=chance.randrange(5, 30)))


def fill(tx: Tx, messages: int, agents: int) -> None:
    chance = random.Random(messages)
    for n in range(agents):
        roster.describe(tx, roster.hire(tx, f"{chance.choice(WORDS)} {n}"), sentence(chance))
    for n in range(messages):
        log.append(tx, None, "reply" if n % 2 else "user_message", sentence(chance))
    # Otherwise it would all be from the last minute, whose messages the rate limit counts.
    tx.update(tables.log, {"created_at": tx.now - timedelta(days=1)})


async def turns(messages: int, agents: int) -> tuple[float, float, float]:
    """The median prompt size and time, with a model that answers at once; and the memory."""
    async with gofer() as (assistant, model), assistant.http.stream("GET", "/events") as events:
        await assistant.store.write(fill, messages, agents)
        chance, lines, times = random.Random(2), events.aiter_lines(), []
        model.otherwise = lambda request: say(sentence(chance))
        for _ in range(60):
            start = time.perf_counter()
            await assistant.send(sentence(chance))
            async for line in lines:
                if line.startswith("data: ") and json.loads(line[6:]).get("kind") == "reply":
                    break
            times.append(time.perf_counter() - start)
            await assistant.settled()
        size = statistics.mean(len(json.dumps(request)) for request in model.of(GOFER))
        return (
            size,
            statistics.median(times),
            psutil.Process(assistant.process.pid).memory_info().rss,
        )


async def measure() -> AsyncIterator[Figure]:
    weeks, years = await turns(1000, 30), await turns(100_000, 1000)
    detail = f"{years[0]:,.0f} / {weeks[0]:,.0f} characters"
    yield Figure("Prompt at 100,000 messages, to 1,000", round(years[0] / weeks[0], 3), 1.2, detail)
    yield ratio("Gofer's time for a turn, likewise", years[1], weeks[1], 1.5)
    detail = f"{years[2] / 1e6:.0f} / {weeks[2] / 1e6:.0f} MB"
    yield Figure("The server's memory, likewise", round(years[2] / weeks[2], 3), 1.1, detail)
