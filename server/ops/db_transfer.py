"""Copies a whole database into another, between SQLite and Postgres in either direction."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import index
from gofer.services.base.storage import ORGANIZATION, Database, Tx, nodes, tables

BATCH = 500
RECENT_SECONDS = 30
UNFINISHED = ("PENDING", "ENQUEUED", "DELAYED")
WORKFLOW_TABLES = ("workflow_status", "workflow_input", "operation_outputs")
COPIED = [t for t in tables.metadata.sorted_tables if t not in (tables.nodes, tables.leases)]


def move(source: Database, target: Database) -> int:
    """From SQLite into an unused Postgres, with unfinished work. Gives the number of rows."""
    from dbos import run_dbos_database_migrations

    run_dbos_database_migrations(target.engine.url.render_as_string(hide_password=False))
    with (
        source.transaction(ORGANIZATION, write=False) as old,
        target.transaction(ORGANIZATION) as new,
    ):
        telling = (tables.log, tables.triggers, tables.sources, tables.secrets, tables.nodes)
        if any(new.connection.execute(table.select().limit(1)).first() for table in telling):
            message = f"{target.backend.name} is in use already, so nothing was moved."
            raise GoferError("conflict", message, fix="Give a new database.")
        count = _copy(old, new)
        _copy_workflows(old.connection, new.connection)
    return count


def replace(source: Database, target: Database) -> None:
    """Leaves the target no jobs, and must find no process running on it."""
    with (
        source.transaction(ORGANIZATION, write=False) as old,
        target.transaction(ORGANIZATION) as new,
    ):
        if new.is_postgres and nodes.living(new.connection, RECENT_SECONDS):
            fix = f"Stop them all first. One that was killed counts for {RECENT_SECONDS} seconds."
            raise GoferError("conflict", "Gofer is running on that database.", fix=fix)
        if new.is_postgres and sa.inspect(new.connection).has_table(WORKFLOW_TABLES[0], "dbos"):
            new.connection.exec_driver_sql(
                f"TRUNCATE {', '.join(f'dbos.{t}' for t in WORKFLOW_TABLES)} CASCADE"
            )
        _copy(old, new)


def _copy(old: Tx, new: Tx) -> int:
    """Replaces all that `new` holds, for every owner."""
    count = 0
    new.connection.exec_driver_sql("DELETE FROM log_words")
    for table in COPIED:
        new.connection.execute(table.delete())
        for rows in _batches(
            old.connection, table.select(), table in (tables.blobs, tables.skills)
        ):
            new.connection.execute(table.insert(), [dict(row._mapping) for row in rows])
            count += len(rows)
            for entry in rows if table is tables.log else ():
                index.add(new.of(entry.owner), entry)
        if table.dialect_options["sqlite"]["autoincrement"]:
            _number_from(new, table, _last_number(old, table))
    return count


def _batches(
    connection: sa.Connection, query: sa.Select[Any], large: bool = False
) -> Iterator[Any]:
    streamed = query.execution_options(yield_per=1 if large else BATCH)
    yield from connection.execute(streamed).partitions()


def _last_number(tx: Tx, table: sa.Table) -> int:
    """It may be a deleted row's. Ids are never used again, since jobs are named by them."""
    sql = f"SELECT seq FROM sqlite_sequence WHERE name = '{table.name}'"
    if tx.is_postgres:
        sql = f"SELECT last_value FROM {table.name}_id_seq"
    return tx.connection.exec_driver_sql(sql).scalar() or 1


def _number_from(tx: Tx, table: sa.Table, last: int) -> None:
    run = tx.connection.exec_driver_sql
    if tx.is_postgres:
        run(f"SELECT setval('{table.name}_id_seq', {last})")
    else:
        run("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        run("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))


def _copy_workflows(old: sa.Connection, new: sa.Connection) -> None:
    if not sa.inspect(old).has_table(WORKFLOW_TABLES[0]):
        return
    ours, theirs = sa.MetaData(), sa.MetaData(schema="dbos")
    status = sa.Table(WORKFLOW_TABLES[0], ours, autoload_with=old)
    unfinished = sa.select(status.c.workflow_uuid).where(status.c.status.in_(UNFINISHED))
    for name in WORKFLOW_TABLES:
        source = sa.Table(name, ours, autoload_with=old)
        target = sa.Table(name, theirs, autoload_with=new)
        columns = [column for column in source.c if column.name in target.c]
        query = sa.select(*columns).where(source.c.workflow_uuid.in_(unfinished))
        for rows in _batches(old, query):
            given = [dict(row._mapping) for row in rows]
            new.execute(target.insert(), given)
