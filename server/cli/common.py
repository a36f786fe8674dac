"""What the commands share."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from server.parts import Parts

T = TypeVar("T")
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


def with_parts(work: Callable[["Parts"], Awaitable[T]]) -> T:
    import asyncio

    from server import settings
    from server.parts import Parts

    async def run() -> T:
        async with Parts(settings.load()) as parts:
            return await work(parts)

    return asyncio.run(run())


def print_json(value: Any) -> None:
    import json

    print(json.dumps(value, ensure_ascii=False, indent=2))
