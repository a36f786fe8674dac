"""Backing up, restoring and exporting. All work while the server runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from server.cli.common import with_parts
from services.errors import GoferError

if TYPE_CHECKING:
    from server.parts import Parts

commands = typer.Typer()
NewFile = Annotated[Path | None, typer.Argument(help="A new zip file; by default, named by date.")]
RESTORE_SECONDS = 60


@commands.command()
def backup(file: NewFile = None) -> None:
    """Save everything, with the key to your secrets. Keep the file private."""
    from server import backups

    target = file or _dated(Path(), "backup")

    async def work(parts: "Parts") -> None:
        backups.write(Path(parts.db.backend.name).parent, target)

    with_parts(work)
    print(f"Saved {target}")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `gofer backup`.")]) -> None:
    """Replace all data with a backup's. What it replaces is first saved beside that file."""
    import asyncio
    import sqlite3

    from filelock import FileLock, Timeout

    from server import backups

    async def work(parts: "Parts") -> None:
        home = parts.home

        def keep_present() -> None:
            if not (home / backups.DATABASE).exists():
                return
            kept = _dated(file.parent, "before-restore")
            try:
                backups.write(home, kept)
            except sqlite3.DatabaseError:  # damaged, which may be why it is being restored
                kept = kept.with_suffix(".db")
                kept.write_bytes((home / backups.DATABASE).read_bytes())
            print(f"Saved the present data as {kept}")

        backups.stage(home, file, keep_present)
        for _ in range(RESTORE_SECONDS * 10):
            try:
                with FileLock(home / "server.lock", blocking=False):
                    return backups.apply(home)
            except Timeout:
                await asyncio.sleep(0.1)
            if not backups.is_staged(home):
                return None
        raise GoferError("timeout", "The server has not taken the backup yet. Restart it.")

    with_parts(work)
    print(f"Restored {file}")


@commands.command()
def export(file: NewFile = None) -> None:
    """Save all your data as XML, JSON Lines and iCalendar, without secrets."""
    from services import exporting

    target = file or _dated(Path(), "export")

    async def work(parts: "Parts") -> None:
        store = parts.store
        target.touch(0o600, exist_ok=False)
        with target.open("wb") as opened:
            await exporting.write(store, opened)

    with_parts(work)
    print(f"Saved {target}")


def _dated(folder: Path, kind: str) -> Path:
    from time import strftime

    return folder / f"gofer-{kind}-{strftime('%Y%m%d-%H%M%S')}.zip"
