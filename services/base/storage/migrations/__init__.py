"""Brings a database up to this release's schema."""

from pathlib import Path

import sqlalchemy as sa

from gofer.services.base.errors import GoferError
from gofer.services.base.storage.database import Database

HERE = Path(__file__).parent


def migrate(db: Database) -> None:
    known = sorted(path.name.split("_")[0] for path in HERE.glob("versions/[0-9]*.py"))
    name = db.backend.name
    try:
        with db.engine.connect() as connection:
            current = _revision(connection)
        if current not in (None, *known):
            message = f"{name} was written by a newer Gofer."
            raise GoferError("newer_data", message, fix="Upgrade Gofer.")
        if current != known[-1]:
            with db.backend.migration_transaction() as connection:
                _upgrade(connection)  # This does nothing if another process was first.
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        fix = "Check the folder's permissions and free space, or restore it from a backup."
        if db.engine.name != "sqlite":
            fix = "Check GOFER_DATABASE_URL, and that the database exists."
        message = f"The database {name} cannot be used: {cause}."
        raise GoferError("bad_database", message, fix=fix) from None


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: sa.Connection) -> None:
    # Alembic takes 12 MB, which an up-to-date server never needs.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(HERE).replace("%", "%%"))
    command.upgrade(settings, "head")
