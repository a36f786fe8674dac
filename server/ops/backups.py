"""A backup is one zip file. A restore is staged in the data folder, and whoever holds the folder's
lock applies it: a running server does so between stopping and starting again.
"""

import shutil
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from gofer.server.ops import db_transfer, restored_access, restored_work
from gofer.services.base.clock import system_clock
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Database
from gofer.services.base.storage.migrations import migrate
from gofer.services.core.toolbox.approvals import Approvals

DATABASE, KEY, STAGED = "gofer.db", "secret.key", "restore"


def write(home: Path, file: Path, postgres: Database | None = None) -> None:
    """A backup of Postgres is a SQLite file too, so either can be restored into either."""
    if file.exists():
        raise GoferError("conflict", f"{file} exists already.", fix="Choose another name.")
    with TemporaryDirectory(dir=file.absolute().parent) as folder:
        copy, partial = Path(folder, DATABASE), Path(folder, "partial")
        if postgres:
            with closing(Database(copy, system_clock)) as target:
                migrate(target)
                db_transfer.replace(postgres, target)
        else:
            with closing(sqlite3.connect(home / DATABASE, timeout=30)) as database:
                database.execute("VACUUM INTO ?", [str(copy)])  # The copy is consistent.
        partial.touch(0o600)
        with ZipFile(partial, "w", ZIP_DEFLATED) as archive:
            archive.write(copy, DATABASE)
            if (home / KEY).exists():
                archive.write(home / KEY, KEY)
        partial.replace(file)


def stage(home: Path, file: Path, cards: Approvals, when_sound: Callable[[], None]) -> None:
    """Checks the backup whole, then calls `when_sound`, before anything depends on it."""
    with TemporaryDirectory(dir=home) as folder:
        ready = Path(folder, STAGED)
        try:
            with ZipFile(file) as archive:
                archive.extractall(ready, {DATABASE, KEY} & set(archive.namelist()) | {DATABASE})
        except (BadZipFile, KeyError, zlib.error, EOFError):
            message = f"{file} is not a whole Gofer backup, so nothing was changed."
            raise GoferError("bad_backup", message) from None
        with closing(Database(ready / DATABASE, system_clock)) as db:
            migrate(db)
            restored_work.end_unfinished(db, cards)
        when_sound()
        shutil.rmtree(home / STAGED, ignore_errors=True)
        ready.rename(home / STAGED)


def is_staged(home: Path) -> bool:
    return (home / STAGED).exists()


def apply(home: Path) -> None:
    """Puts a staged backup in place. No database may be open. It is safe to repeat."""
    if (home / STAGED / DATABASE).exists():
        with (
            closing(Database(home / STAGED / DATABASE, system_clock)) as restored,
            closing(Database(home / DATABASE, system_clock)) as present,
        ):
            _carry_over(present if (home / DATABASE).exists() else None, restored)
        try:
            for suffix in ("-wal", "-shm"):
                (home / f"{DATABASE}{suffix}").unlink(missing_ok=True)
        except PermissionError:  # Windows does not let a file go while a program has it open.
            message = (
                "Another program has Gofer's database open, so the backup is not in place yet."
            )
            fix = "Close it, and also any `gofer mcp`. Then start Gofer again."
            raise GoferError("conflict", message, fix=fix) from None
    for name in (KEY, DATABASE):
        if (staged := home / STAGED / name).exists():
            staged.chmod(0o600)
            staged.replace(home / name)
    shutil.rmtree(home / STAGED, ignore_errors=True)


def apply_to(postgres: Database, home: Path) -> None:
    try:
        with closing(Database(home / STAGED / DATABASE, system_clock)) as source:
            _carry_over(postgres, source)
            db_transfer.replace(source, postgres)
        if (key := home / STAGED / KEY).exists():
            key.chmod(0o600)
            key.replace(home / KEY)
    finally:
        shutil.rmtree(home / STAGED)


def _carry_over(present: Database | None, restored: Database) -> None:
    """Call this only once nothing runs on the present data, so that nothing later is missed."""
    restored_access.carry_over(present, restored)
    restored_work.carry_over(present, restored)
