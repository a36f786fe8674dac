"""The job that finishes a write to a mailbox, which an intent has recorded."""

from gofer.agents.engine.job_types import JobType
from gofer.agents.engine.steps import attempt
from gofer.agents.jobs import job_failures
from gofer.agents.runtime import Runtime
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Intent
from gofer.services.features.mail import cleanup, draft_notes, intents, label_changes


async def _carry_out(runtime: Runtime, store: Store, job_id: str, intent_id: str) -> None:
    async def work(intent: Intent) -> None:
        if intent.kind == label_changes.KIND:
            await label_changes.LabelChange(runtime.accounts, store, intent.id).settle(intent)
        elif intent.kind == draft_notes.KIND:
            await draft_notes.settle(runtime.accounts, store, intent)
        else:
            await cleanup.carry_out(runtime.sender.cards, store, intent)

    await attempt(lambda: intents.attempt(store, intent_id, work, runtime.sender.pace))


JOB = JobType(
    "work",
    _carry_out,
    on_give_up=job_failures.warn("A change to your mailbox was not finished.", intents.give_up),
)
