"""Copies a whole database into another, between SQLite and Postgres in either direction."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from gofer.agents.engine import job_tables
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import index
from gofer.services.base.storage import ORGANIZATION, Database, Tx, nodes, tables

BATCH = 500
RECENT_SECONDS = 30
COPIED = [t for t in tables.metadata.sorted_tables if t not in (tables.nodes, tables.leases)]


def move(source: Database, target: Database) -> int:
    """Copies SQLite into an unused Postgres, with its jobs, and returns the number of rows."""
    job_tables.create_in_postgres(target)
    with (
        source.transaction(ORGANIZATION, write=False) as old,
        target.transaction(ORGANIZATION) as new,
    ):
        telling = (tables.log, tables.triggers, tables.sources, tables.secrets, tables.nodes)
        if any(new.connection.execute(table.select().limit(1)).first() for table in telling):
            message = f"{target.backend.name} is in use already, so nothing was moved."
            raise GoferError("conflict", message, fix="Give a new database.")
        count = _copy(old, new)
        job_tables.copy_unfinished(old.connection, new.connection)
    return count


def replace(source: Database, target: Database) -> None:
    """Replaces all data in the target and deletes its jobs. Nothing may be running on it."""
    with (
        source.transaction(ORGANIZATION, write=False) as old,
        target.transaction(ORGANIZATION) as new,
    ):
        if new.is_postgres and nodes.alive(new.connection, RECENT_SECONDS):
            fix = f"Stop them all first. One that was killed counts for {RECENT_SECONDS} seconds."
            raise GoferError("conflict", "Gofer is running on that database.", fix=fix)
        if new.is_postgres:
            job_tables.empty_in_postgres(new)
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
    """The last id that was given out, even to a deleted row. Jobs rely on ids never recurring."""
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
