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

import sqlalchemy as sa

from server import moving
from services.clock import system_clock
from services.errors import GoferError
from services.memory import conversation
from services.storage import Database, Tx, tables
from services.storage.migrations import migrate
from services.toolbox import approvals
from services.work import scripts

DATABASE, KEY, STAGED = "gofer.db", "secret.key", "restore"
IN_DOUBT = "This was under way when the backup was made, and may have happened since."


def write(home: Path, file: Path, postgres: Database | None = None) -> None:
    """A backup of Postgres is a SQLite file too, so either can be restored into either."""
    if file.exists():
        raise GoferError("conflict", f"{file} exists already.", fix="Choose another name.")
    with TemporaryDirectory(dir=file.absolute().parent) as folder:
        copy, partial = Path(folder, DATABASE), Path(folder, "partial")
        if postgres:
            with closing(Database(copy, system_clock)) as target:
                migrate(target)
                moving.replace(postgres, target)
        else:
            with closing(sqlite3.connect(home / DATABASE, timeout=30)) as database:
                database.execute("VACUUM INTO ?", [str(copy)])  # one consistent moment
        partial.touch(0o600)
        with ZipFile(partial, "w", ZIP_DEFLATED) as archive:
            archive.write(copy, DATABASE)
            if (home / KEY).exists():
                archive.write(home / KEY, KEY)
        partial.replace(file)


def stage(home: Path, file: Path, when_sound: Callable[[], None]) -> None:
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
            _end_old_work(db)
        when_sound()
        shutil.rmtree(home / STAGED, ignore_errors=True)
        ready.rename(home / STAGED)


def is_staged(home: Path) -> bool:
    return (home / STAGED).exists()


def apply(home: Path) -> None:
    """Safe to repeat after a crash. No database may be open."""
    if (home / STAGED / DATABASE).exists():
        for suffix in ("-wal", "-shm"):
            (home / f"{DATABASE}{suffix}").unlink(missing_ok=True)
    for name in (KEY, DATABASE):
        if (staged := home / STAGED / name).exists():
            staged.chmod(0o600)
            staged.replace(home / name)
    shutil.rmtree(home / STAGED, ignore_errors=True)


def apply_to(postgres: Database, home: Path) -> None:
    try:
        with closing(Database(home / STAGED / DATABASE, system_clock)) as source:
            moving.replace(source, postgres)
        if (key := home / STAGED / KEY).exists():
            key.chmod(0o600)
            key.replace(home / KEY)
    finally:
        shutil.rmtree(home / STAGED)


def _end_old_work(db: Database) -> None:
    """Whatever was unfinished then has probably been done since, and must not be done again."""
    with db.engine.begin() as connection:
        if sa.inspect(connection).has_table("workflow_status"):
            unfinished = "status IN ('PENDING', 'ENQUEUED', 'DELAYED')"
            connection.exec_driver_sql(
                f"UPDATE workflow_status SET status = 'CANCELLED' WHERE {unfinished}"
            )
        busy = sa.union(sa.select(tables.log.c.owner), sa.select(tables.scripts.c.owner))
        owners = connection.scalars(busy).all()
    for owner in owners:
        with db.transaction(owner) as tx:
            _end_owners_work(tx)


def _end_owners_work(tx: Tx) -> None:
    stopped = {"status": "stopped", "response": IN_DOUBT, "transcript": None, "delivered": True}
    count = len(tx.update(tables.runs, stopped, tables.UNFINISHED_RUN)) + tx.delete(tables.inbox)
    count += scripts.abandon(tx, IN_DOUBT)
    for card in approvals.listed(tx, "waiting", "approved", "sending"):
        if card.script_id:
            approvals.change(tx, card.id, status="withdrawn", expires_at=None)
        elif card.status != "waiting":
            doubt = card.details | {"doubted": True, "problem": IN_DOUBT}
            approvals.change(tx, card.id, status="unknown", details=doubt, digest=f"{card.digest}.")
    tx.update(tables.arrivals, {"pending": None, "due_at": None})
    count += len(tx.update(tables.connections, {"cursor": None}, tables.connections.c.cursor > ""))
    if count:
        text = "Restored from a backup. Work and mail from before now will not be taken up again."
        conversation.show(tx, "note", text)
