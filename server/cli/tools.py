"""Finding tools, and lending them to an MCP client."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gofer.server.cli.common import Json, print_json, with_container

if TYPE_CHECKING:
    from gofer.server.container import Container
    from gofer.services.core.toolbox import Tool

commands = typer.Typer(help="List and search the tools.", no_args_is_help=True)
Source = Annotated[str | None, typer.Option(help="Only this source's.")]


@commands.command("list")
def list_(source: Source = None, as_json: Json = False) -> None:
    """List the tools that are not blocked."""
    _show(_offered(source), as_json)


@commands.command()
def search(
    query: str, limit: Annotated[int, typer.Option(min=1)] = 5, as_json: Json = False
) -> None:
    """Find tools by what they do, best first."""
    from gofer.services.core.toolbox import Caller

    _show(
        with_container(lambda p: p.toolbox.catalog.search(Caller(p.store), query, limit)), as_json
    )


@commands.command()
def types(source: Source = None) -> None:
    """Print the tools as a .d.ts file."""
    from gofer.services.core.toolbox import typescript

    print(typescript.declarations(_offered(source)))


def mcp() -> None:
    """Serve your tools to an MCP client, over standard input and output."""
    from gofer.server.http import mcp_server
    from gofer.services.extensions.external_clients import McpClientTools

    async def work(container: "Container") -> None:
        await mcp_server.over_stdio(
            McpClientTools(container.scripts, container.store, "stdio", container.last_address())
        )

    with_container(work)


def _offered(source: str | None) -> list["Tool"]:
    return with_container(
        lambda container: container.store.read(container.toolbox.catalog.offered, source)
    )


def _show(tools: Iterable[Any], as_json: bool) -> None:
    if as_json:
        print_json([{"path": tool.path, "description": tool.description} for tool in tools])
    else:
        for tool in tools:
            print(f"{tool.path}\t{' '.join(tool.description.split())[:100]}")
