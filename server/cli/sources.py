"""Adding, refreshing and removing sources."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gofer.server.cli.common import Json, print_json, with_container
from gofer.server.cli.signin import sign_in

if TYPE_CHECKING:
    from gofer.services.base.storage.tables import Source

commands = typer.Typer(help="Connect any API as tools.", no_args_is_help=True)
commands.command("sign-in")(sign_in)


@commands.command()
def add(
    kind: Annotated[str, typer.Argument(help="openapi, graphql, discovery, mcp or composio.")],
    name: Annotated[str, typer.Argument(help="Its tools become tools.NAME.…")],
    location: Annotated[
        str, typer.Argument(help="A URL or a file; for mcp a URL or a command; a toolkit's slug.")
    ],
    base_url: Annotated[str | None, typer.Option(help="Where calls go.")] = None,
    ask_first: Annotated[bool, typer.Option("--ask-first", help="Ask before each read.")] = False,
    as_json: Json = False,
) -> None:
    """Add a source. Agents may read from it unasked, so it can learn what they search for."""
    from gofer.services.extensions.sources.link import is_url

    options: dict[str, Any] = {"base_url": base_url, "ask_first": ask_first}
    if kind == "mcp" and not is_url(location):
        options["cwd"] = str(Path.cwd())
    elif kind != "composio" and not is_url(location):
        location = str(Path(location).expanduser().absolute())
    _report(
        with_container(lambda p: p.sources.add(p.store, kind, name, location, options)), as_json
    )


@commands.command()
def refresh(name: str, as_json: Json = False) -> None:
    """Load a source's description again. If that fails, its old tools stay."""
    _report(
        with_container(lambda container: container.sources.refresh(container.store, name)), as_json
    )


@commands.command()
def remove(name: str) -> None:
    """Remove a source, with its tools and its sign-in."""
    with_container(lambda container: container.sources.remove(container.store, name))
    print(f"Removed {name}.")


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """List the sources."""
    from gofer.services.extensions.sources import records

    rows = with_container(lambda container: container.store.read(records.added))
    if as_json:
        return print_json(list(map(_view, rows)))
    for row in rows:
        state = f"{row.tool_count} tools" if row.status == "ready" else "needs a sign-in"
        print(f"{row.name}\t{row.kind}\t{state}\t{row.location}")
    return None


def _view(row: "Source") -> dict[str, Any]:
    names = ("name", "kind", "location", "status", "tool_count", "problem")
    return {name: getattr(row, name) for name in names} | {
        "warnings": row.about.get("warnings", [])
    }


def _report(row: "Source", as_json: bool) -> None:
    if as_json:
        return print_json(_view(row))
    for warning in row.about.get("warnings", []):
        print(f"Warning: {warning}", file=sys.stderr)
    how = f"`gofer sources sign-in {row.name}` or the Connections page"
    if row.status != "ready":
        print(f"{row.name} wants a sign-in before it shows its tools. Use {how}.")
    else:
        print(f"{row.name} has {row.tool_count} tool{'s' * (row.tool_count != 1)}.")
        if row.kind == "composio":
            print("Sign in on the Connections page.")
        elif row.about["schemes"]:
            print(f"If it needs a sign-in, use {how}.")
    return None
