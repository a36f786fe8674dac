"""DBOS: the workflows, their queues, and the one global that they reach.

Released workflows must finish after an upgrade. To change the steps of one, use `DBOS.patch`
or a new name, and leave VERSION alone.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from agents import batches, decisions, execution, firing, interaction, judging, summarising, upkeep
from agents.runtime import Runtime
from services.storage import Job, Store

VERSION = "1"
QUEUES = {"chat": 64, "work": 32}  # how many run at once; slow work must never hold up a reply
HANDOVER_SECONDS = 0.025
Body = Callable[[Runtime, Store, str, Any], Awaitable[None]]
WORKFLOWS: dict[str, tuple[str, Body]] = {
    "turn": ("chat", interaction.take_turn),
    "flush": ("chat", batches.stop_waiting),
    "run": ("work", execution.carry_out),
    "decided": ("chat", decisions.follow_up),
    "script": ("work", decisions.carry_out_script),
    "nudge": ("chat", firing.nudge),
    "notify": ("chat", upkeep.notify),
    "judge": ("work", judging.judge),
    "summarise": ("work", summarising.summarise),
    "learn": ("work", upkeep.learn_voice),
}

_engine: "Engine | None" = None


class Engine:
    """Stores jobs in the caller's transaction, and runs them."""

    def __init__(self, runtime: Runtime, database: sa.Engine) -> None:
        self.runtime = runtime
        self.tasks: set[asyncio.Task[Any]] = set()
        self._client = DBOSClient(
            system_database_engine=database, serializer=DBOSPortableJSONSerializer(), lazy=True
        )

    def store(self, connection: sa.Connection, owner: str, job: Job) -> None:
        options: EnqueueOptions = {
            "workflow_name": job.workflow,
            "workflow_id": f"{owner}:{job.workflow}:{job.id}",
            "queue_name": WORKFLOWS[job.workflow][0],
            "queue_partition_key": f"{owner}:{job.workflow}:{job.partition}",
            "app_version": VERSION,
        }
        if job.delay:
            options["delay_seconds"] = job.delay
        self._client.enqueue_in_transaction(connection, options, owner, job.id, job.argument)

    def wake(self, workflow: str) -> None:
        with suppress(dbos_error.DBOSException):  # stopping: the job waits for the next start
            DBOS.wake_queue(WORKFLOWS[workflow][0])


def _register(name: str, body: Body) -> None:
    async def workflow(owner: str, job_id: str, argument: Any) -> None:
        engine, task = _engine, asyncio.current_task()
        if not engine or not task:
            raise asyncio.CancelledError  # dequeued while stopping
        engine.tasks.add(task)
        task.add_done_callback(engine.tasks.discard)
        task.add_done_callback(lambda _: engine.wake(name))  # the next of this partition
        await body(engine.runtime, engine.runtime.db.of(owner), job_id, argument)
        # Recording this workflow's end would compete for the lock with starting its successor.
        await asyncio.sleep(HANDOVER_SECONDS)

    DBOS.workflow(name=name)(workflow)


for _name, (_, _body) in WORKFLOWS.items():
    _register(_name, _body)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    """Runs stored jobs, unfinished ones first. Only the holder of the folder's lock may."""
    global _engine
    database = runtime.db.backend.for_workflows()
    engine = runtime.db.queue = _engine = Engine(runtime, database)
    DBOS(
        config={
            "name": "gofer",
            "system_database_url": "sqlite:///gofer",  # only names the dialect
            "system_database_engine": database,
            "serializer": DBOSPortableJSONSerializer(),
            "application_version": VERSION,
            "log_level": "ERROR",
        }
    )
    try:
        DBOS.launch()
        for name, at_once in QUEUES.items():
            await DBOS.register_queue_async(
                name, partition_concurrency=1, worker_concurrency=at_once
            )
            DBOS.wake_queue(name)
        yield
    finally:
        _engine = None
        for task in engine.tasks:
            task.cancel()
        await asyncio.gather(*engine.tasks, return_exceptions=True)
        DBOS.destroy()
        database.dispose()
        # DBOS made its own threads the loop's default, and has now ended them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
