"""Coming from another assistant."""

from pathlib import Path
from typing import Annotated

import typer

from gofer.server.cli.common import Json, print_json, with_container

commands = typer.Typer(help="Bring your data over from another assistant.", no_args_is_help=True)


@commands.command()
def openpoke(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="OpenPoke's checkout, or its server/data folder.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would come.")] = False,
    as_json: Json = False,
) -> None:
    """Take over the conversation, summary, agents, triggers and time zone. Safe to repeat."""
    from gofer.services.features.openpoke.importer import import_folder

    report = with_container(
        lambda container: import_folder(container.store, folder, dry_run=dry_run)
    )
    if as_json:
        return print_json(vars(report))
    taken = {
        "Conversation entries": report.conversation,
        "Summary": report.summary and "yes",
        "Agents": report.agents,
        "Agents' log entries": report.agent_entries,
        "Triggers": report.triggers,
        "Time zone": report.timezone,
    }
    lines = [f"  {name}: {value}" for name, value in taken.items() if value]
    heading = "Would import:" if dry_run else "Imported:"
    print(heading if lines else "Nothing new to import.", *lines, *report.remarks, sep="\n")
    for problem in report.problems:
        print(f"Not read: {problem}")
    return None
