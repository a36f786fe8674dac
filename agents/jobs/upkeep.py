"""Small background jobs: learning how the person writes, reaching them, tidying their mailbox."""

from datetime import timedelta
from functools import partial
from typing import Any

from gofer.agents.engine.steps import attempt, commit
from gofer.agents.runtime import Runtime
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Job, Row, Store, Tx, tables
from gofer.services.features.accounts import connections
from gofer.services.features.mail import cleanup, draft_notes, intents, label_changes, writing_style

RELEARN = timedelta(days=7)


def start_due(tx: Tx) -> None:
    due = tables.connections.c.due_at <= tx.now
    for row in tx.update(tables.connections, {"due_at": tx.now + RELEARN}, due):
        tx.enqueue(Job("learn", f"{row.id}.{tx.now.isoformat()}", str(row.id), row.id))


async def learn_voice(runtime: Runtime, store: Store, job_id: str, connection_id: int) -> None:
    accounts = runtime.accounts

    async def learn(account: Row) -> Any:
        async with accounts.opened(store, account) as mailbox:
            return await writing_style.learn(mailbox)

    for account in await attempt(lambda: accounts.all(store)):
        if account.id == connection_id:
            try:
                learned = await attempt(partial(learn, account))
            except GoferError:
                again = {"due_at": store.db.clock() + timedelta(hours=1)}
                await commit(store, Tx.update, tables.connections, again, id=connection_id)
            else:
                await commit(store, connections.remember, connection_id, voice=learned)


async def notify(runtime: Runtime, store: Store, job_id: str, delivery_id: int) -> None:
    await attempt(lambda: runtime.courier.deliver(store, delivery_id))


async def carry_out_intent(runtime: Runtime, store: Store, job_id: str, intent_id: str) -> None:
    async def work(intent: Row) -> None:
        if intent.kind == label_changes.KIND:
            await label_changes.LabelChange(runtime.accounts, store, intent.id).settle(intent)
        elif intent.kind == draft_notes.KIND:
            await draft_notes.settle(runtime.accounts, store, intent)
        else:
            await cleanup.carry_out(runtime.sender.cards, store, intent)

    await attempt(lambda: intents.attempt(store, intent_id, work, runtime.sender.pace))
