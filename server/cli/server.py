"""Starting Gofer, and finding out why it will not work."""

from typing import Annotated

import typer

from server.cli.common import Json, print_json, with_parts

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="8001 by default.")] = None,
) -> None:
    """Run the assistant, and print a link that signs you in."""
    import asyncio

    from server import serving, settings
    from server.parts import Parts

    _log_warnings()
    chosen = settings.load()
    asyncio.run(
        serving.serve(lambda: Parts(chosen), host, settings.port() if port is None else port)
    )


@commands.command()
def demo(port: Port = 8001) -> None:
    """Try Gofer with a scripted model and throwaway data. Needs no key."""
    import asyncio

    from server import demo

    _log_warnings()
    asyncio.run(demo.serve(port))


@commands.command()
def doctor(as_json: Json = False) -> None:
    """Check Deno, the database, the model and mail, and say how to fix each."""
    from server.doctor import examine

    findings = with_parts(examine)
    if as_json:
        print_json([vars(finding) for finding in findings])
    else:
        for finding in findings:
            print(f"{'ok  ' if finding.ok else 'FAIL'} {finding.name}: {finding.detail}")
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)


def _log_warnings() -> None:
    import logging

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
