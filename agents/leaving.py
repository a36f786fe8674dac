"""Removes a person. Nothing more runs in their name, and nothing of theirs can be signed in to."""

from agents import batches
from services.accounts import connections
from services.accounts.connections import Connector
from services.errors import GoferError
from services.people import audit, directory
from services.storage import ORGANIZATION, Store, Tx, tables
from services.toolbox import approvals


async def remove(store: Store, connector: Connector, person_id: str) -> list[str]:
    """`store` is the admin's. Gives the kinds of connection that Composio did not revoke."""
    await store.write(_stop_all, person_id)
    theirs, failed = store.db.of(person_id), []
    for row in await theirs.read(connections.listed):
        try:
            await connector.disconnect(theirs, row)
        except GoferError:
            failed.append(row.kind)
    if not failed:  # or their own Composio key is needed to try again
        await store.write(_finish, person_id)
    return failed


def _stop_all(tx: Tx, person_id: str) -> None:
    person, theirs = directory.changeable(tx, person_id), tx.of(person_id)
    tx.of(ORGANIZATION).update(tables.people, {"status": "leaving"}, id=person_id)
    audit.record(tx, f"Removed {person.name}.")
    theirs.update(tables.triggers, {"status": "paused", "next_trigger": None}, status="active")
    for run in theirs.all(tables.runs, tables.UNFINISHED_RUN):
        batches.stop(theirs, run.id, "The person was removed.", 0, report=False)
    for card in approvals.listed(theirs, *approvals.OPEN, "approved"):
        approvals.change(theirs, card.id, status="withdrawn", expires_at=None)
    theirs.update(tables.arrivals, {"pending": None, "due_at": None})
    for row in connections.listed(theirs):
        connections.mark(theirs, row.id, "expired", due_at=None)
    for table in (tables.tokens, tables.memberships, tables.channels, tables.deliveries):
        theirs.delete(table)
    theirs.delete(tables.inbox)
    theirs.insert(tables.policies, action="block", tool="*", conditions={})  # for what is running


def _finish(tx: Tx, person_id: str) -> None:
    for table in (tables.secrets, tables.connection_attempts):
        tx.of(person_id).delete(table)
    tx.of(ORGANIZATION).update(tables.people, {"status": "removed"}, id=person_id)
    tx.emit("changed", what="people")
