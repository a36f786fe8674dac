"""The server's memory over 10,000 jobs."""

import asyncio
from collections.abc import AsyncIterator

import psutil

from benchmarks.common import Figure, gofer
from benchmarks.crowd import answer_any, gathered

JOBS, PEOPLE, ROUNDS = 10_000, 50, 4


async def measure() -> AsyncIterator[Figure]:
    async with gofer() as (assistant, model):
        answer_any(model, script_in=10)
        crowd, held = await gathered(assistant, PEOPLE), []
        for _ in range(JOBS // (PEOPLE * ROUNDS)):
            await crowd.steadily(0.5, ROUNDS)
            while not await assistant.is_idle():
                await asyncio.sleep(0.2)
            held.append(psutil.Process(assistant.process.pid).memory_info().rss / 1e6)
        assert len(await crowd.finished()) == JOBS
        stored = sum(file.stat().st_size for file in assistant.settings["home"].glob("gofer.db*"))
    early, late = held[len(held) // 5 - 1], held[-1]
    detail = f"{late:.0f} / {early:.0f} MB; {stored / JOBS / 1000:.1f} kB stored for each"
    yield Figure("Memory after 10,000 jobs, to after 2,000", late / early, 1.1, detail)
