"""A figure, and a real server to measure."""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.fakes.model import FakeModel
from tests.harness import Assistant, Spawned, served


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: float
    detail: str = ""
    unit: str = "×"
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.at_least else self.value <= self.target

    def row(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.4g}"
        target = f"{'≥' if self.at_least else '≤'} {self.target:,g}{self.unit}"
        miss = "" if self.met else " **miss**"
        return f"| {self.name} | {value}{self.unit}{miss} | {target} | {self.detail} |"


def ratio(name: str, seconds: float, baseline: float, target: float) -> Figure:
    detail = " / ".join(
        f"{s * 1000:,.0f}" if s >= 0.1 else f"{s * 1000:.3g}" for s in (seconds, baseline)
    )
    return Figure(name, round(seconds / baseline, 3), target, f"{detail} ms")


async def timed(work: Callable[[], Awaitable[Any]], times: int = 1, rest: float = 0) -> float:
    """The median time of `work`, in seconds."""
    samples = []
    for _ in range(times):
        await asyncio.sleep(rest)
        start = time.perf_counter()
        await work()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


@asynccontextmanager
async def gofer(kind: type[Assistant] = Spawned, **settings: Any) -> AsyncIterator[Any]:
    """A server on a new folder, and its scripted model."""
    model = FakeModel()
    with TemporaryDirectory() as folder:
        async with served(model.app) as model.url:
            assistant = kind(Path(folder, "home"), model.url, **settings)
            assistant.fresh = True  # A fork would misstate a server's memory and its start.
            await assistant.start()
            try:
                yield assistant, model
            finally:
                await assistant.stop()
