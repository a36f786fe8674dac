"""Backing up, restoring, exporting and moving."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer.server.cli.common import with_container
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from gofer.server.container import Container

commands = typer.Typer()
NewFile = Annotated[Path | None, typer.Argument(help="A new zip file; by default, named by date.")]
RESTORE_SECONDS = 60


@commands.command()
def backup(file: NewFile = None) -> None:
    """Save everything, with the key to your secrets. Keep the file private."""
    from gofer.server.ops import backups

    target = file or _dated(Path(), "backup")

    async def work(container: "Container") -> None:
        db, _ = container.db, container.vault  # This makes sure that both files exist.
        backups.write(container.home, target, db if container.settings.database_url else None)

    with_container(work)
    print(f"Saved {target}")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `gofer backup`.")]) -> None:
    """Replace all data with a backup's. What it replaces is first saved beside that file."""
    import asyncio
    import sqlite3

    from filelock import FileLock, Timeout

    from gofer.server.ops import backups

    async def work(container: "Container") -> None:
        home = container.home
        if container.settings.database_url:
            kept, _ = _dated(file.parent, "before-restore"), container.vault
            backups.stage(
                home, file, container.approvals, lambda: backups.write(home, kept, container.db)
            )
            print(f"Saved the present data as {kept}")
            return backups.apply_to(container.db, home)

        def keep_present() -> None:
            if not (home / backups.DATABASE).exists():
                return
            kept = _dated(file.parent, "before-restore")
            try:
                backups.write(home, kept)
            except sqlite3.DatabaseError:  # It is damaged, which may be why it is being restored.
                kept = kept.with_suffix(".db")
                kept.write_bytes((home / backups.DATABASE).read_bytes())
            print(f"Saved the present data as {kept}")

        backups.stage(home, file, container.approvals, keep_present)
        for _ in range(RESTORE_SECONDS * 10):
            try:
                with FileLock(home / "server.lock", blocking=False):
                    return backups.apply(home)
            except Timeout:
                await asyncio.sleep(0.1)
            if not backups.is_staged(home):
                return None
        raise GoferError("timeout", "The server has not taken the backup yet. Restart it.")

    with_container(work)
    print(f"Restored {file}")


@commands.command()
def export(file: NewFile = None) -> None:
    """Save all your data as XML, JSON Lines and iCalendar, without secrets."""
    from gofer.services.features.export import write

    target = file or _dated(Path(), "export")

    async def work(container: "Container") -> None:
        store = container.store
        target.touch(0o600, exist_ok=False)
        with target.open("wb") as opened:
            await write(store, opened)

    with_container(work)
    print(f"Saved {target}")


@commands.command("move-to-postgres")
def move_to_postgres() -> None:
    """Move everything from the SQLite file into the new database at GOFER_DATABASE_URL."""
    from contextlib import closing

    from gofer.server.application import build_container
    from gofer.server.http import lifecycle
    from gofer.server.ops import backups, db_transfer

    async def work(container: "Container") -> int:
        file = container.home / backups.DATABASE
        if not container.settings.database_url or not file.exists():
            raise GoferError("bad_setting", f"This needs GOFER_DATABASE_URL, and {file}.")
        old = build_container(container.settings.model_copy(update={"database_url": None}))
        with lifecycle.sole_server(old):
            with closing(old.db):
                count = db_transfer.move(old.db, container.db)
            # This stores the key, so that other machines can open it with the token.
            _ = container.vault
            # Otherwise its waiting work could be done twice.
            file.rename(file.with_suffix(".db.moved"))
        return count

    print(f"Moved {with_container(work):,} rows. The old file is kept as {backups.DATABASE}.moved.")


def _dated(folder: Path, kind: str) -> Path:
    from time import strftime

    return folder / f"gofer-{kind}-{strftime('%Y%m%d-%H%M%S')}.zip"
