"""Ends a job that keeps killing its process, as one that uses up the memory does.

A death counts against every job that it cuts off, unless that job has since got further. Once a
job is suspected it runs apart from the other suspects, so only the guilty one's count rises.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

from sqlalchemy.exc import OperationalError

from gofer.agents.engine import job_tables
from gofer.agents.engine.job_types import JobType, StartedJob
from gofer.agents.engine.steps import attempt, commit
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx
from gofer.services.base.storage.tables import restarts

SUSPECTED_AFTER = 3  # Both count deaths of the process.
ENDED_AFTER = 6
CODE = "keeps_crashing"
ENDED = (
    f"Gofer crashed {ENDED_AFTER} times in a row while working on this, perhaps for lack of memory,"
    " so it has given up. What it did before that stands."
)


@asynccontextmanager
async def guard(
    store: Store, job: StartedJob, job_type: JobType[Any], suspects: asyncio.Lock
) -> AsyncIterator[None]:
    """Lets a job run, or raises if it has been fatal too often. Suspects take turns at the lock."""
    key = job_tables.workflow_id(store.owner, job.workflow, job.id)

    def progress(tx: Tx) -> int:
        """The model calls and tool calls that the job need not make again."""
        calls = job_type.progress(tx, job) if job_type.progress else 0
        return calls + job_tables.recorded_steps(tx, key)

    def deaths_so_far(tx: Tx) -> int:
        if job_tables.starts(tx, key) <= 1:
            return 0
        row = tx.first(restarts, id=key)
        return row.deaths + 1 if row and row.progress == progress(tx) else 1

    def forget(tx: Tx) -> None:
        tx.delete(restarts, id=key)

    def record(tx: Tx, deaths: int) -> None:
        forget(tx)
        tx.insert(restarts, id=key, deaths=deaths, progress=progress(tx))

    deaths = await attempt(lambda: store.read(deaths_so_far))
    if not deaths:
        yield
        return
    try:
        if deaths >= ENDED_AFTER:
            raise GoferError(CODE, ENDED)
        async with suspects if deaths >= SUSPECTED_AFTER else nullcontext():
            await commit(store, record, deaths)
            try:
                yield
            except asyncio.CancelledError:
                # This is an orderly stop, which must not count at the next start.
                with suppress(OperationalError):
                    await store.write(record, deaths - 1)
                raise
    except GoferError:
        await commit(store, forget)
        raise
    await commit(store, forget)
