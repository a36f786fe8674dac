"""Intents, which record the work that remains around a write to a mailbox.

An intent is stored before the write or with it. Whoever stores one also carries it out, and a timer
takes it over if they fail or are killed.
"""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Job, Store, Tx, leases, new_id
from gofer.services.base.storage.tables import Intent, IntentKind, intents
from gofer.services.core.chat import conversation

GRACE = timedelta(seconds=20)  # How long the timer leaves a new intent alone.
LONGEST_WAIT = timedelta(minutes=15)
GIVEN_UP_AFTER = timedelta(days=7)
LEASE_SECONDS = 4


def put(
    tx: Tx, intent_id: str, kind: IntentKind, details: dict[str, Any], raw: bytes | None = None
) -> None:
    """Stores an intent. If it is given up, the person is told `details["warning"]`."""
    tx.must_reach_disk = True
    tx.delete(intents, id=intent_id)
    values = {"kind": kind, "details": details, "raw": raw, "due_at": tx.now + GRACE}
    tx.insert_many(intents, [{"id": intent_id, "attempts": 0, **values}])


def find(tx: Tx, intent_id: str) -> Intent | None:
    return tx.first(intents, id=intent_id)


def remove(tx: Tx, intent_id: str) -> None:
    tx.delete(intents, id=intent_id)


def locked(store: Store, intent_id: str) -> AbstractAsyncContextManager[None]:
    """Keeps the timer's job from acting on an intent that is still being worked on."""
    return leases.held(store, f"intent:{intent_id}", LEASE_SECONDS)


def start_due(tx: Tx) -> None:
    for row in tx.all(intents, intents.c.due_at <= tx.now, columns=[intents.c.id]):
        tx.update(intents, {"due_at": tx.now + LONGEST_WAIT}, id=row.id)
        tx.enqueue(Job("intent", new_id(), row.id, row.id))


async def attempt(
    store: Store, intent_id: str, work: Callable[[Intent], Awaitable[None]], pace: float
) -> None:
    """Tries once. After a failure the next try is due in `pace` seconds, and that wait doubles."""
    async with locked(store, intent_id):
        if (intent := await store.read(find, intent_id)) and intent.due_at:
            try:
                await work(intent)
            except GoferError:
                await store.write(_postpone, intent, pace)


def give_up(tx: Tx, intent_id: str) -> None:
    if intent := find(tx, intent_id):
        remove(tx, intent_id)
        if warning := intent.details.get("warning"):
            conversation.show(tx, "note", warning, warning=True)


def _postpone(tx: Tx, intent: Intent, pace: float) -> None:
    if intent.attempts and tx.now - intent.created_at > GIVEN_UP_AFTER:
        return give_up(tx, intent.id)
    wait = min(timedelta(seconds=pace * 2 ** min(intent.attempts, 20)), LONGEST_WAIT)
    tx.update(intents, {"attempts": intent.attempts + 1, "due_at": tx.now + wait}, id=intent.id)
    return None
