"""A repeat call of the example skill, against its first, which compiles."""

import asyncio
import statistics
import subprocess
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import Figure, gofer, ratio, timed

BUILD = Path(__file__).parents[1] / "examples/skill/build.sh"


async def measure() -> AsyncIterator[Figure]:
    with TemporaryDirectory() as folder:
        built = Path(folder, "skill.wasm")
        await asyncio.to_thread(subprocess.run, [BUILD, built], check=True)
        module = built.read_bytes()
    firsts, repeats = [], []
    for _ in range(3):
        async with gofer() as (assistant, _):
            (await assistant.http.put("/skills/count", content=module)).raise_for_status()
            call = partial(assistant.post, "/skills/count/execute", text="one two three")
            firsts.append(await timed(call))
            repeats.append(await timed(call, 30))
    first, repeat = statistics.median(firsts), statistics.median(repeats)
    yield ratio("A skill over HTTP: a repeat call / its first", repeat, first, 0.1)
