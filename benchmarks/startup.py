"""How long a script and the command take to start."""

import asyncio
import statistics
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from deno import find_deno_bin

from benchmarks.common import Figure, ratio, timed
from gofer.services.core.sandbox import Answer, Limits, Sandbox, Script


async def run(*command: str | Path) -> None:
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.DEVNULL)
    assert await process.wait() == 0


async def no_tools(path: str, argument: object) -> Answer:
    return Answer(0)


async def measure() -> AsyncIterator[Figure]:
    with TemporaryDirectory() as folder:
        sandbox, warm, cold = Sandbox(Path(folder), Limits()), [], []
        for n in range(15):  # The code is new each time, as a model's is.
            file = Path(folder, f"{n}.ts")
            file.write_text(f"const n: number = {n}; console.log(n)")
            script = Script(file.read_text(), {}, 0, 0, "UTC")
            cold.append(await timed(lambda file=file: run(find_deno_bin(), "run", file)))
            with sandbox.expecting("UTC"):
                await sandbox.ready()
            warm.append(await timed(lambda script=script: sandbox.run(script, no_tools)))
            await asyncio.sleep(0.1)
        await sandbox.close()
    medians = statistics.median(warm), statistics.median(cold)
    yield ratio("A whole small script, to a cold `deno run`", *medians, 0.25)

    help_time = await timed(lambda: run(Path(sys.executable).with_name("gofer"), "--help"), 5)
    import_time = await timed(lambda: run(sys.executable, "-c", "import gofer.server.http.app"), 5)
    yield ratio("`gofer --help`, to importing the server", help_time, import_time, 0.25)
