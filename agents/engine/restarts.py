"""Ends a job that keeps killing its process, as one that uses up the memory does.

A death counts against every job that it cuts off, unless that job has since got further. Once a
job is suspected it runs apart from the other suspects, so only the guilty one's count rises.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError

from gofer.agents.engine.steps import attempt, commit
from gofer.agents.jobs import job_failures
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import restarts

SUSPECTED_AFTER = 3  # deaths
ENDED_AFTER = 6
CODE = "keeps_crashing"
ENDED = (
    f"Gofer crashed {ENDED_AFTER} times in a row while working on this, perhaps for lack of memory,"
    " so it has given up. What it did before that stands."
)


@dataclass(frozen=True)
class Started:
    workflow: str
    job_id: str
    argument: int | str | None

    def key(self, tx: Tx) -> str:
        return f"{tx.owner}:{self.workflow}:{self.job_id}"


@asynccontextmanager
async def counted(store: Store, job: Started, alone: asyncio.Lock) -> AsyncIterator[None]:
    """Runs a job's body, or raises if that has been fatal too often. Suspects share `alone`."""
    deaths = await attempt(lambda: store.read(_deaths, job))
    if not deaths:
        yield
        return
    try:
        if deaths >= ENDED_AFTER:
            raise GoferError(CODE, ENDED)
        async with alone if deaths >= SUSPECTED_AFTER else nullcontext():
            await commit(store, _record, job, deaths)
            try:
                yield
            except (
                asyncio.CancelledError
            ):  # an orderly stop, which must not count at the next start
                with suppress(OperationalError):
                    await store.write(_record, job, deaths - 1)
                raise
    except GoferError:
        await commit(store, _forget, job)
        raise
    await commit(store, _forget, job)


def _deaths(tx: Tx, job: Started) -> int:
    if _of_workflow(tx, job, "recovery_attempts", "workflow_status") <= 1:
        return 0
    row = tx.first(restarts, id=job.key(tx))
    return int(row.deaths) + 1 if row and row.progress == _progress(tx, job) else 1


def _record(tx: Tx, job: Started, deaths: int) -> None:
    _forget(tx, job)
    tx.insert(restarts, id=job.key(tx), deaths=deaths, progress=_progress(tx, job))


def _forget(tx: Tx, job: Started) -> None:
    tx.delete(restarts, id=job.key(tx))


def _progress(tx: Tx, job: Started) -> int:
    """The model calls and tool calls that the job need not make again."""
    calls, made = tables.calls, []
    if job.workflow == "run" and (run := tx.first(tables.runs, workflow=job.job_id)):
        made = [calls.c.run_id == run.id]
    elif script_id := job_failures.script_of(tx, job.workflow, job.argument):
        made = [calls.c.script_id.startswith(script_id, autoescape=True)]
    ended = calls.c.status != "started"
    count = tx.count(calls, ended, *made) if made else 0
    return count + _of_workflow(tx, job, "count(*)", "operation_outputs")


def _of_workflow(tx: Tx, job: Started, value: str, table: str) -> int:
    """Read directly, since DBOS would record its own look-up as a step."""
    query = f"SELECT {value} FROM {'dbos.' * tx.is_postgres}{table} WHERE workflow_uuid = :id"
    return tx.connection.scalar(sa.text(query), {"id": job.key(tx)}) or 0
