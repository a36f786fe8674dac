"""Running a plan."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from gofer.server.cli.common import Json, json_option, print_json, read_text, with_container

commands = typer.Typer(help="Run tool calls that are written as JSON.", no_args_is_help=True)


@commands.command()
def run(
    file: Annotated[Path, typer.Argument(help="JSON; - reads standard input.")],
    id: Annotated[str | None, typer.Option(help="Resume the plan that had this id.")] = None,
    as_json: Json = False,
) -> None:
    """Check a plan, and run it."""
    from gofer.services.base.storage import new_id

    plan, plan_id = json_option(str(file), read_text(file).strip() or "null"), id or new_id()
    if not as_json:
        print(f"Plan {plan_id}", file=sys.stderr)
    _show(
        with_container(lambda container: container.plans.execute(container.store, plan, plan_id)),
        as_json,
    )


@commands.command()
def show(id: str, as_json: Json = False) -> None:
    """Say how a plan ended."""
    from gofer.services.extensions.plans.tools import outcome

    _show(with_container(lambda container: container.store.read(outcome, id)), as_json)


def _show(ended: Mapping[str, Any], as_json: bool) -> None:
    from gofer.services.base.text import jsontext

    if as_json:
        print_json(ended)
    else:
        for name, step in ended["steps"].items():
            said = (
                step["error"]["message"] if "error" in step else jsontext.dumps(step.get("output"))
            )
            print(f"{name}\t{step['status']}\t{said}")
        waits = "It waits for your approval. The server finishes it once you decide."
        print(
            waits if ended["status"] == "waiting" else ended["error"] or f"It is {ended['status']}."
        )
    raise typer.Exit(0 if ended["status"] == "done" else 1)
