"""Custom tools, and the packages that scripts may import."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gofer.server.cli.common import Json, json_option, print_json, read_text, with_container

custom = typer.Typer(help="Write and keep tools in TypeScript.", no_args_is_help=True)
packages = typer.Typer(help="Choose what scripts may import.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(help="TypeScript; - reads standard input.")]
Version = Annotated[int | None, typer.Option()]


def _call(path: str, **arguments: Any) -> Any:
    return with_container(
        lambda container: container.toolbox.call_as_person(container.store, path, arguments)
    )


def _show(value: Any, as_json: bool, *lines: str) -> None:
    if as_json:
        print_json(value)
    elif lines:
        print(*lines, sep="\n")


@custom.command()
def check(file: File, as_json: Json = False) -> None:
    """Type-check a tool against the tools that it calls."""
    found = _call("customTools.check", source=read_text(file))
    lines = [f"{file}:{error['line']}: {error['message']}" for error in found["errors"]]
    _show(found, as_json, *lines or ["No errors."])
    raise typer.Exit(0 if found["ok"] else 1)


@custom.command()
def save(name: str, file: File, as_json: Json = False) -> None:
    """Check a tool, and save it as a new version."""
    tool = _call("customTools.save", name=name, source=read_text(file))
    _show(tool, as_json, f"Saved tools.{tool['path']}, version {tool['version']}.")


@custom.command("list")
def list_tools(as_json: Json = False) -> None:
    """List the saved tools."""
    tools = _call("customTools.list")
    _show(tools, as_json, *(f"{t['name']}\t{t['version']}\t{t['description']}" for t in tools))


@custom.command()
def show(name: str, version: Version = None, as_json: Json = False) -> None:
    """Print a tool's source."""
    tool = _call("customTools.get", name=name, version=version)
    _show(tool, as_json, tool["source"].removesuffix("\n"))


@custom.command()
def rollback(name: str, version: Version = None) -> None:
    """Go back to a version, by default the one before."""
    tool = _call("customTools.rollBack", name=name, version=version)
    print(f"{name} is at version {tool['version']}.")


@custom.command("remove")
def remove_tool(name: str) -> None:
    """Remove a tool. `rollback --version` restores it."""
    _call("customTools.remove", name=name)


@custom.command()
def run(name: str, input: Annotated[str, typer.Option(help="A JSON object.")] = "{}") -> None:
    """Run a tool under your policies, and print its result as JSON."""
    given = json_option("--input", input)
    print_json(
        with_container(
            lambda container: container.plans.call(container.store, f"custom.{name}", given)
        )
    )


@packages.command()
def add(
    package: Annotated[str, typer.Argument(help="Such as ms, ms@2.1.3 or jsr:@std/csv.")],
    as_json: Json = False,
) -> None:
    """Install a package, or put a default back."""
    import re

    name, _, version = re.sub(r"(?<=\w)@", " ", package).partition(" ")
    removed = {one["name"]: one["version"] for one in _call("packages.list") if not one["allowed"]}
    version = version or removed.get(name) or _call("packages.latest", name=name)
    added = _call("packages.install", name=name, version=version)
    _show(added, as_json, f"Scripts may import {added['name']} {added['version']}.")


@packages.command("list")
def list_packages(as_json: Json = False) -> None:
    """List what scripts may import."""
    found = [one for one in _call("packages.list") if one["allowed"]]
    _show(found, as_json, *(f"{one['name']}\t{one['version']}" for one in found))


@packages.command("remove")
def remove_package(name: str) -> None:
    """Take a package off the list."""
    _call("packages.remove", name=name)
