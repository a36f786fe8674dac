"""What the commands share."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from gofer.server.container import Container

T = TypeVar("T")
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


def with_container(work: Callable[["Container"], Awaitable[T]]) -> T:
    import asyncio

    from gofer.server import settings
    from gofer.server.application import build_container

    async def run() -> T:
        async with build_container(settings.load()) as container:
            return await work(container)

    return asyncio.run(run())


def print_json(value: Any) -> None:
    import json

    print(json.dumps(value, ensure_ascii=False, indent=2))


def json_option(name: str, text: str) -> Any:
    from gofer.services.base.errors import GoferError
    from gofer.services.base.text import jsontext

    try:
        return jsontext.loads(text)
    except ValueError as error:
        raise GoferError("invalid_arguments", f"{name} is not JSON: {error}.") from None


def read_text(file: Path) -> str:
    """`-` is standard input."""
    from gofer.services.base.text import textfile

    data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    return textfile.decode(data, str(file))
