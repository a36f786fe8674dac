"""Brings a database up to this release's schema."""

from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from services.errors import GoferError
from services.storage.database import Database

HERE = Path(__file__).parent


def migrate(db: Database) -> None:
    known = sorted(path.name.split("_")[0] for path in HERE.glob("versions/[0-9]*.py"))
    try:
        with FileLock(f"{db.path}.migrating"), db.engine.begin() as connection:
            current = _revision(connection)
            if current not in (None, *known):
                raise GoferError(
                    "newer_data", f"{db.path} was written by a newer Gofer.", fix="Upgrade Gofer."
                )
            if current != known[-1]:
                _upgrade(connection)
    except sa.exc.DBAPIError as error:
        raise GoferError(
            "bad_database",
            f"The database {db.path} cannot be used: {error.orig}.",
            fix="Check the folder's permissions and free space, or restore it from a backup.",
        ) from error


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config  # 12 MB that an up-to-date server never needs

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(HERE).replace("%", "%%"))
    connection.exec_driver_sql("BEGIN IMMEDIATE")  # a kill leaves no half-made schema
    command.upgrade(settings, "head")
