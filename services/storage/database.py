"""Connections and transactions, kept off the event loop."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import sqlalchemy as sa

from services.clock import Clock
from services.storage.live import Live
from services.storage.transaction import Job, Row, Tx

P = ParamSpec("P")
T = TypeVar("T")


class Queue(Protocol):
    def store(self, connection: sa.Connection, owner: str, job: Job) -> None: ...
    def wake(self, workflow: str) -> None: ...


def sqlite_engine(path: Path, *, isolation: str | None) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), max_overflow=-1)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = isolation
        for pragma in ("busy_timeout=30000", "journal_mode=WAL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute("PRAGMA synchronous=NORMAL")  # see `Tx.must_reach_disk`

    return engine


@cache
def _first_by(column: sa.Column[Any]) -> sa.Select[Any]:
    owner = column.table.c.owner
    return sa.select(owner, column).where(column.is_not(None)).order_by(column).limit(1)


class Database:
    def __init__(self, path: Path, clock: Clock, default_timezone: str = "UTC") -> None:
        self.path = path
        self.clock = clock
        self.default_timezone = default_timezone
        self.live = Live()
        self.queue: Queue | None = None  # set by the process that runs workflows
        self.engine = sqlite_engine(path, isolation=None)
        # SQLite has one writer, and a queue of one is quicker than its sleep-and-retry.
        self.writer = ThreadPoolExecutor(1, "db-write")
        self.readers = ThreadPoolExecutor(4, "db-read")

    def of(self, owner: str) -> "Store":
        return Store(self, owner)

    @contextmanager
    def transaction(self, owner: str, *, write: bool = True) -> Iterator[Tx]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            tx = Tx(connection, owner, self.clock(), self.default_timezone)
            yield tx
            for whose, job in tx.outcome.jobs:
                assert self.queue, "only the server enqueues work"
                self.queue.store(connection, whose, job)
        if self.queue:
            for workflow in {job.workflow for _, job in tx.outcome.jobs}:
                self.queue.wake(workflow)
        if tx.must_reach_disk:
            with Path(f"{self.path}-wal").open("ab") as commits:  # what synchronous=FULL does
                os.fsync(commits.fileno())
        for whose in tx.outcome.told:
            self.live.announce(whose)

    async def earliest(self, columns: list[sa.Column[Any]]) -> list[tuple[str, datetime] | None]:
        """For each time column, whose row comes first, and when."""
        found = await self._across_owners(list(map(_first_by, columns)))
        return [(rows[0][0], rows[0][1]) if rows else None for rows in found]

    async def owners(self, table: sa.Table) -> list[str]:
        [rows] = await self._across_owners([sa.select(table.c.owner).distinct()])
        return [row.owner for row in rows]

    async def find(self, column: sa.Column[Any], value: Any) -> Row | None:
        """The row, whoever owns it, that a credential names."""
        [rows] = await self._across_owners([sa.select(column.table).where(column == value)])
        return rows[0] if rows else None

    async def _across_owners(self, queries: list[sa.Select[Any]]) -> list[list[Any]]:
        def run() -> list[list[Any]]:
            with self.engine.connect() as connection:
                return [list(connection.execute(query)) for query in queries]

        return await asyncio.get_running_loop().run_in_executor(self.readers, run)

    async def compact(self) -> None:
        """Rewrite the file and empty its log, so that no deleted byte stays in either."""

        def run() -> None:
            with self.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")
                while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    time.sleep(0.05)  # someone is still reading

        await asyncio.get_running_loop().run_in_executor(self.writer, run)

    def close(self) -> None:
        self.writer.shutdown()
        self.readers.shutdown()
        self.engine.dispose()


@dataclass(frozen=True)
class Store:
    """One owner's view of the database. Each call is one transaction."""

    db: Database
    owner: str

    async def read(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=False)

    async def write(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=True)

    async def _run(self, work: Callable[[Tx], T], *, write: bool) -> T:
        def transact() -> T:
            with self.db.transaction(self.owner, write=write) as tx:
                return work(tx)

        threads = self.db.writer if write else self.db.readers
        return await asyncio.get_running_loop().run_in_executor(threads, transact)
