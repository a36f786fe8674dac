"""An open event stream, for tests of what ends one."""

import asyncio
from contextlib import asynccontextmanager

from tests.harness import PATIENCE


@asynccontextmanager
async def listening(client, **options):
    """Gives what can be awaited for all that the stream said after its hello, once it has ended."""

    async def rest(lines):
        return "\n".join([line async for line in lines])

    async with client.stream("GET", "/events", **options) as response:
        lines = response.raise_for_status().aiter_lines()
        while not (await anext(lines)).startswith("data:"):
            pass
        yield asyncio.wait_for(asyncio.create_task(rest(lines)), PATIENCE)
