"""DBOS: the workflows, their queues, and the one global that they reach.

Released workflows must finish after an upgrade. To change the steps of one, use `DBOS.patch`
or a new name, and leave VERSION alone.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from gofer.agents import batches, cancellation, execution, interaction
from gofer.agents.engine import restarts
from gofer.agents.engine.steps import commit
from gofer.agents.jobs import decisions, job_failures, mail_triage, summaries, triggers, upkeep
from gofer.agents.runtime import Runtime
from gofer.services.base import monitoring
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Job, Store

VERSION = "1"
CHAT_AT_ONCE = 64  # in a queue of their own, since slow work must never hold up a reply
HANDOVER_SECONDS = 0.025
Body = Callable[[Runtime, Store, str, Any], Awaitable[None]]
WORKFLOWS: dict[str, tuple[str, Body]] = {
    "turn": ("chat", interaction.take_turn),
    "flush": ("chat", batches.stop_waiting),
    "run": ("work", execution.carry_out),
    "decided": ("chat", decisions.follow_up),
    "script": ("work", decisions.carry_out_script),
    "nudge": ("chat", triggers.nudge),
    "notify": ("chat", upkeep.notify),
    "judge": ("work", mail_triage.judge),
    "summarise": ("work", summaries.summarise),
    "learn": ("work", upkeep.learn_voice),
    "intent": ("work", upkeep.carry_out_intent),
}

_engine: "Engine | None" = None


class Engine:
    """Stores jobs in the caller's transaction, and runs them."""

    dbos: DBOS

    def __init__(self, runtime: Runtime, database: sa.Engine) -> None:
        self.runtime = runtime
        self.tasks: set[asyncio.Task[Any]] = set()
        self.suspects = asyncio.Lock()
        self._loop = asyncio.get_running_loop()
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

    def wake_all(self) -> None:
        for workflow in WORKFLOWS:
            self.wake(workflow)

    def hear(self, news: dict[str, Any]) -> None:
        """What another process tells, on the thread that listens for it."""
        self.runtime.db.live.hear(news)
        for workflow in WORKFLOWS.keys() & news.get("wake", ()):
            self.wake(workflow)
        if "stop" in news:
            self._loop.call_soon_threadsafe(cancellation.interrupt, self.runtime, news["stop"])

    async def drain(self, seconds: float) -> None:
        """Take no more jobs, and give those under way some time to end."""
        for stop in self.dbos.background_thread_stop_events:
            stop.set()
        deadline = time.monotonic() + seconds
        while self.tasks and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(self.tasks, timeout=left)


def _register(name: str, body: Body) -> None:
    async def workflow(owner: str, job_id: str, argument: Any) -> None:
        engine, task = _engine, asyncio.current_task()
        if not engine or not task:
            raise asyncio.CancelledError  # dequeued while stopping
        engine.tasks.add(task)
        task.add_done_callback(engine.tasks.discard)
        task.add_done_callback(lambda _: engine.wake(name))  # the next of this partition
        store = engine.runtime.db.of(owner)
        try:
            with monitoring.job(name):
                job = restarts.Started(name, job_id, argument)
                async with restarts.counted(store, job, engine.suspects):
                    await body(engine.runtime, store, job_id, argument)
        except GoferError as error:
            await commit(store, job_failures.clear, name, job_id, argument, str(error))
            if error.code == restarts.CODE:
                await commit(
                    store, job_failures.give_up, engine.runtime, name, argument, str(error)
                )
            raise
        # Recording this workflow's end would compete for the lock with starting its successor.
        await asyncio.sleep(HANDOVER_SECONDS)

    # DBOS's own limit counts harmless restarts too, and leaves a job's rows waiting for ever.
    DBOS.workflow(name=name, max_recovery_attempts=None)(workflow)


for _name, (_, _body) in WORKFLOWS.items():
    _register(_name, _body)


@asynccontextmanager
async def running(runtime: Runtime, *, takes_jobs: bool = True) -> AsyncIterator[Engine]:
    """Runs stored jobs, unfinished ones first. On SQLite, only the holder of its lock may."""
    global _engine
    node, database = runtime.node, runtime.db.backend.for_workflows()
    engine = runtime.db.queue = _engine = Engine(runtime, database)
    async with node.joined(engine.hear) if node else nullcontext():
        engine.dbos = DBOS(
            config={
                "name": "gofer",
                "system_database_url": f"{database.name}:///gofer",  # only names the dialect
                "system_database_engine": database,
                "serializer": DBOSPortableJSONSerializer(),
                "application_version": VERSION,
                "executor_id": node.id if node else "local",
                "use_listen_notify": False,  # for `recv`, which Gofer does not use
                "notification_listener_polling_interval_sec": 0.1,  # stopping waits for one
                "log_level": "ERROR",
            }
        )
        heart = None
        try:
            if not takes_jobs:
                DBOS.listen_queues([])
            DBOS.launch()
            heart = asyncio.create_task(node.keep_alive()) if node else None
            for name, at_once in {"chat": CHAT_AT_ONCE, "work": runtime.tuning.concurrency}.items():
                await DBOS.register_queue_async(
                    name, partition_concurrency=1, worker_concurrency=at_once
                )
            engine.wake_all()
            yield engine
        finally:
            _engine, runtime.db.is_stopping = None, True
            tasks = [*engine.tasks, *filter(None, [heart])]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            DBOS.destroy()
            database.dispose()
            # DBOS made its own threads the loop's default, and has now ended them.
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
