"""Wasm skills."""

from pathlib import Path
from typing import Annotated

import typer

from gofer.server.cli.common import Json, json_option, print_json, read_text, with_container

commands = typer.Typer(help="Load and run Wasm skills.", no_args_is_help=True)
Id = Annotated[str | None, typer.Argument(metavar="ID", show_default=False)]


@commands.command()
def load(
    id: str,
    file: Annotated[Path, typer.Argument(help="A WASI preview 1 command module.")],
    manifest: Annotated[
        Path | None, typer.Option(help="By default NAME.manifest.json beside it, or its own.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a module, and keep it as the tool skills.ID."""
    module, beside = file.read_bytes(), file.with_suffix(".manifest.json")
    manifest = manifest or (beside if beside.is_file() else None)
    given = manifest and json_option(str(manifest), read_text(manifest))
    skill = with_container(
        lambda container: container.skills.load(container.store, id, module, given)
    )
    if as_json:
        print_json(skill)
    else:
        print(f"Loaded {id}. It may call {', '.join(skill['tools']) or 'no tools'}.")


@commands.command()
def run(
    id: Id = None,
    input: Annotated[str, typer.Option(help="JSON; - reads standard input.")] = "{}",
    as_json: Json = False,
) -> None:
    """Run a skill, and print its output as JSON."""
    value = json_option("--input", read_text(Path("-")) if input == "-" else input)
    print_json(
        with_container(lambda container: container.skills.execute(container.store, id, value))
    )


@commands.command()
def unload(id: Id = None, as_json: Json = False) -> None:
    """Remove a skill."""
    with_container(lambda container: container.skills.unload(container.store, id))
    if as_json:
        print_json({"ok": True})
    else:
        print(f"Unloaded {id}.")


@commands.command()
def get(id: Id = None, as_json: Json = False) -> None:
    """Print a skill's hash and manifest as JSON."""
    print_json(with_container(lambda container: container.skills.get(container.store, id)))


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """List the loaded skills."""
    skills = with_container(lambda container: container.skills.list(container.store))
    if as_json:
        print_json(skills)
    else:
        lines = (f"{skill['id']}\t{skill['description']}" for skill in skills)
        print("\n".join(lines) or "No skills are loaded.")


@commands.command()
def count(as_json: Json = False) -> None:
    """Print how many skills are loaded."""
    print_json(with_container(lambda container: container.skills.count(container.store)))


@commands.command()
def can_execute(id: Id = None, as_json: Json = False) -> None:
    """Print true if a skill is loaded and not blocked; otherwise false, and exit with 1."""
    print_json(
        can := with_container(lambda container: container.skills.can_execute(container.store, id))
    )
    raise typer.Exit(0 if can else 1)
