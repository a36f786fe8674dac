"""`gofer service`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from gofer.server.cli.common import Json, print_json
from gofer.services.base.errors import GoferError

commands = typer.Typer(help="Start Gofer when you log in.", no_args_is_help=True)
WINDOW = (
    "To give it a window of its own, open that link and choose Install in the address bar "
    "(Chrome, Edge) or File > Add to Dock (Safari)."
)


@commands.command()
def install(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8001 by default.")] = None,
) -> None:
    """Start Gofer now and at each login, with the .env of this folder."""
    from filelock import FileLock, Timeout

    from gofer.server import settings
    from gofer.server.application import build_container
    from gofer.server.ops import autostart

    manager, port = autostart.manager(), port or settings.port()
    home = build_container(settings.load()).home
    try:
        if not manager.is_running():
            with FileLock(home / "server.lock", blocking=False):
                pass
    except Timeout:
        message = f"Gofer is already running on {home}."
        raise GoferError("already_running", message, fix="Stop it first.") from None
    if lost := _drop_shell_settings():
        names, file = ", ".join(lost), Path(".env").absolute()
        print(f"Warning: the service will not get {names} from this shell.", file=sys.stderr)
        print(f"Put them in {file}, then install it again.", file=sys.stderr)
    container = build_container(settings.load(home=home))
    autostart.install(manager, autostart.Launch(home, Path.cwd(), host, port))
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
    print(f"Gofer starts now and at each login, by {manager.file}")
    print(f"Sign in: {container.sign_in_link(container.settings.public_url or address)}\n{WINDOW}")


@commands.command()
def uninstall() -> None:
    """Stop Gofer, and no longer start it at login. Your data stays."""
    from gofer.server.ops import autostart

    if not (manager := autostart.manager()).file.exists():
        print("The service is not installed.")
        return
    autostart.uninstall(manager)
    print("The service is removed. Your data is kept.")


@commands.command()
def status(as_json: Json = False) -> None:
    """Say whether the service is running. The exit status is 0 only if it is."""
    from gofer.server.ops import autostart

    manager = autostart.manager()
    installed, running = manager.file.exists(), manager.is_running()
    if as_json:
        print_json({"installed": installed, "running": running, "file": str(manager.file)})
    elif installed:
        print(f"The service is {'running' if running else 'stopped'}. Its log: {manager.logs}")
    else:
        print("The service is not installed.")
    raise typer.Exit(0 if running else 1)


def _drop_shell_settings() -> list[str]:
    """Drops the settings that the service will not have, and returns those that mattered."""
    from gofer.server import envfile, settings

    fields = settings.Settings.model_fields
    names = {field.alias or f"GOFER_{name.upper()}" for name, field in fields.items()}
    in_file = envfile.read(Path(".env"), lambda _: None)
    dropped = {key.upper(): os.environ.pop(key) for key in list(os.environ) if key.upper() in names}
    dropped.pop("GOFER_HOME", None)
    return sorted(
        key for key, value in dropped.items() if value.strip() not in ("", in_file.get(key))
    )
