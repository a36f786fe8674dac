"""The weekly job that learns how the person writes, from each account's sent mail."""

from datetime import timedelta
from functools import partial
from typing import Any

from gofer.agents.engine.job_types import JobType
from gofer.agents.engine.steps import attempt, commit
from gofer.agents.jobs import job_failures
from gofer.agents.runtime import Runtime
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Job, Store, Tx, tables
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts import connections
from gofer.services.features.mail import writing_style

RELEARN = timedelta(days=7)


def start_due(tx: Tx) -> None:
    due = tables.connections.c.due_at <= tx.now
    for row in tx.update(tables.connections, {"due_at": tx.now + RELEARN}, due):
        tx.enqueue(Job("learn", f"{row.id}.{tx.now.isoformat()}", str(row.id), row.id))


async def learn_style(runtime: Runtime, store: Store, job_id: str, connection_id: int) -> None:
    accounts = runtime.accounts

    async def learn(account: Connection) -> Any:
        async with accounts.opened(store, account) as mailbox:
            return await writing_style.learn(mailbox, account)

    for account in await attempt(lambda: accounts.all(store)):
        if account.id == connection_id:
            try:
                learned = await attempt(partial(learn, account))
            except GoferError:
                await commit(store, _try_again_later, connection_id)
            else:
                await commit(store, _keep, connection_id, learned)


def _keep(tx: Tx, connection_id: int, learned: dict[str, Any]) -> None:
    connections.update_details(tx, connection_id, voice=learned)
    tx.emit("changed", what="identity")


def _try_again_later(tx: Tx, connection_id: int) -> None:
    tx.update(tables.connections, {"due_at": tx.now + timedelta(hours=1)}, id=connection_id)


JOB = JobType(
    "work",
    learn_style,
    on_give_up=job_failures.warn("Your writing style was not learned from your sent mail."),
)
