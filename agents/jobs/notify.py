"""The job that delivers one notification."""

from gofer.agents.engine.job_types import JobType, StartedJob
from gofer.agents.engine.steps import attempt
from gofer.agents.runtime import Runtime
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.core.chat import conversation


async def _deliver(runtime: Runtime, store: Store, job_id: str, delivery_id: int) -> None:
    await attempt(lambda: runtime.courier.deliver(store, delivery_id))


def _give_up(tx: Tx, runtime: Runtime, job: StartedJob, why: str) -> None:
    tx.delete(tables.deliveries, id=job.argument)
    # This is no warning, since a warning would become another notification.
    conversation.show(tx, "note", f"A notification was not delivered. {why}")


JOB = JobType("chat", _deliver, on_give_up=_give_up)
