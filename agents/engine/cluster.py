"""This process among the others on one Postgres: its heartbeat, and taking over from the dead.

A process whose heartbeat row has been deleted can write nothing more (see `Postgres.begin`), so
one that was only paused cannot act on what others have taken over. It starts afresh.
"""

import asyncio
import logging
import time
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from dbos import DBOS
from filelock import FileLock, Timeout

from gofer.services.base.storage import Database, new_id, nodes
from gofer.services.base.storage.postgres import Postgres
from gofer.services.base.storage.relay import News, Relay

logger = logging.getLogger(__name__)
BEATS = 5  # A process is given up for dead when it has missed this many heartbeats.
T = TypeVar("T")


class Node:
    def __init__(self, db: Database, folder: Path, role: str, seconds: float) -> None:
        assert isinstance(db.backend, Postgres)
        self.id = new_id()
        self.taken_over = False
        self._db, self._backend = db, db.backend
        self._folder, self._role, self._seconds = folder, role, seconds
        self._workers = [self.id]
        # The heartbeat has a thread of its own, so that it never waits behind other work.
        self._thread = ThreadPoolExecutor(1, "heartbeat")

    def has_share(self, key: object) -> bool:
        """Whether this process, of all that are alive, is the one to watch the thing with `key`."""
        return self.id == max(self._workers, key=lambda id: zlib.crc32(f"{key}{id}".encode()))

    @asynccontextmanager
    async def joined(self, hear: Callable[[News], None]) -> AsyncIterator[None]:
        relay = Relay(self._backend, hear)
        with self._slot() as predecessor, relay.running():
            await self._ask(nodes.leave, predecessor)
            await self._ask(nodes.join, self.id, self._role)
            self._backend.node, self._db.live.tell_others = self.id, relay.tell
            try:
                yield
            finally:
                with suppress(sa.exc.SQLAlchemyError):  # The others will give it up instead.
                    await self._ask(nodes.leave, self.id)
                self._backend.node = None
                self._thread.shutdown(wait=False)

    async def keep_alive(self) -> None:
        pause = self._seconds / BEATS
        last = steady_since = time.monotonic()
        while not self.taken_over:
            try:
                self.taken_over = not await self._ask(nodes.beat, self.id)
                # After an outage or a pause, the others have had no chance to be heard.
                if time.monotonic() - last > 2.5 * pause:
                    steady_since = time.monotonic()
                last = time.monotonic()
                await self._take_over_from_dead(is_steady=last - steady_since > self._seconds)
            except Exception as error:
                logger.warning("No heartbeat: %s", type(error).__name__)
            await asyncio.sleep(pause)
        logger.warning("Others have taken over this process's work, so it starts afresh")

    async def _take_over_from_dead(self, is_steady: bool) -> None:
        if is_steady:
            await self._ask(nodes.remove_silent, self._seconds)
        self._workers = await self._ask(nodes.alive)
        if self._workers[:1] == [self.id] or not is_steady:
            pending = await DBOS.list_workflows_async(
                status="PENDING", load_input=False, load_output=False
            )
            # The living are listed after the jobs, so that a newcomer is not taken for dead.
            living = await self._ask(nodes.alive)
            if dead := {job.executor_id for job in pending if job.executor_id} - set(living):
                logger.warning("Taking over the work of %s", ", ".join(sorted(dead)))
                await DBOS.recover_workflows_async(sorted(dead))

    async def _ask(self, work: Callable[..., T], *arguments: Any) -> T:
        def run() -> T:
            with self._db.engine.connect() as connection:
                # With autocommit, a process that is paused here holds no lock on its row.
                return work(connection.execution_options(isolation_level="AUTOCOMMIT"), *arguments)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    @contextmanager
    def _slot(self) -> Iterator[str]:
        """Takes the first free lock in the data folder, and yields the id of its last holder.

        That process has certainly ended, so its jobs can be taken over without waiting.
        """
        self._folder.mkdir(exist_ok=True)
        for number in count():
            with suppress(Timeout):
                lock = FileLock(self._folder / f"{number}.lock", blocking=False).acquire()
                break
        with lock:
            noted = self._folder / str(number)
            before = noted.read_text("utf-8") if noted.exists() else ""
            noted.write_text(self.id, "utf-8")
            yield before
