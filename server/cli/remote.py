"""`gofer remote`. The token is never an argument, which other programs could read."""

import sys
from typing import Annotated

import typer

from gofer.server.cli.common import Json, print_json, with_container

commands = typer.Typer(help="Use the shared tools of another Gofer.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(help="What it is called here.")]


@commands.command()
def add(name: Name, url: Annotated[str, typer.Argument(help="Its address.")]) -> None:
    """Mount a Gofer. Its token is asked for, or read from standard input."""
    if sys.stdin.isatty():
        token = typer.prompt(f"Token for {url}", hide_input=True, err=True)
    else:
        token = sys.stdin.read()
    with_container(lambda container: container.remotes.add(container.store, name, url, token))
    list_()


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """Show each mounted Gofer and its sources."""
    from gofer.services.extensions.remote import mounts

    found = with_container(lambda container: container.store.read(mounts.views))
    if as_json:
        return print_json(found)
    for mount in found:
        print(f"{mount['name']}  {mount['url']}  {mount['problem'] or ''}".rstrip())
        for source in mount["sources"]:
            print(f"  {source['name']}  {source['scope']}, {source['tool_count']} tools")
    if not found:
        print("No Gofer is mounted.")
    return None


@commands.command()
def refresh(name: Name) -> None:
    """Read its list of tools again."""
    with_container(lambda container: container.remotes.refresh(container.store, name))
    list_()


@commands.command()
def remove(name: Name) -> None:
    """Forget its tools and its token."""
    with_container(lambda container: container.remotes.remove(container.store, name))
    print(f"{name} is removed.")
