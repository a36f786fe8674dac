"""Running a script, and reading an agent's log."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer.server.cli.common import Json, print_json, read_text, with_container
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from gofer.server.container import Container
    from gofer.services.core.sandbox import ScriptResult

commands = typer.Typer()


@commands.command()
def run(
    file: Annotated[Path, typer.Argument(help="TypeScript; - reads standard input.")],
    timeout: Annotated[float | None, typer.Option(help="Seconds, in place of the cap.")] = None,
    agent: Annotated[str | None, typer.Option(help="Use this agent's state and log.")] = None,
    as_json: Json = False,
) -> None:
    """Run a script in the sandbox, with your tools."""
    from gofer.services.base.storage import new_id
    from gofer.services.core.chat import roster
    from gofer.services.core.toolbox import Caller

    if timeout is not None and not 0 < timeout <= 86400:
        raise GoferError("invalid_arguments", "--timeout must be above 0 and at most 86400.")
    code = read_text(file)

    async def work(container: "Container") -> "ScriptResult":
        agent_id = (await container.store.write(roster.hire, agent)).id if agent else None
        caller = Caller(container.store, f"cli:{new_id()}", "command", agent_id=agent_id)
        return await container.scripts.run(caller, code, timeout)

    result = with_container(work)
    if as_json:
        print_json(result.model_dump(exclude={"suspended", "error_code"}))
    else:
        _show(result)
    raise typer.Exit(0 if result.success else 1)


@commands.command()
def log(agent: Annotated[str, typer.Argument(help="The agent's name.")]) -> None:
    """Print an agent's log as one XML document."""
    from gofer.services.base.logs import log
    from gofer.services.base.storage import Tx
    from gofer.services.core.chat import roster

    def write(tx: Tx) -> None:
        for line in log.document(tx, roster.find(tx, agent)):
            print(line)

    with_container(lambda container: container.store.read(write))


def _show(result: "ScriptResult") -> None:
    sys.stdout.write(result.stdout)
    sys.stderr.write(result.stderr)
    if result.error:
        print(result.error, file=sys.stderr)
    elif isinstance(result.output, str):
        print(result.output)
    elif result.output is not None:
        print_json(result.output)
