"""Records that are no longer needed are pruned each hour, and purged on forgetting."""

import asyncio
import logging
from collections.abc import Callable
from datetime import timedelta

from dbos import DBOS

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Database, Store, Tx, tables
from gofer.services.core.scripts import large_values, scripts
from gofer.services.features.files import versions

logger = logging.getLogger(__name__)
KEPT = timedelta(days=7)
EVENTS_KEPT = timedelta(days=1)  # a page that was away for longer loads everything afresh
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
PATIENCE_SECONDS = 15


async def prune_hourly(db: Database) -> None:
    while True:
        try:
            await prune(db)
        except Exception:
            logger.exception("Old records were not pruned")
        await asyncio.sleep(3600)


async def prune(db: Database) -> None:
    await _delete(FINISHED, end_time=(db.clock() - KEPT).isoformat())
    kept = (tables.events, tables.scripts, tables.calls)
    for owner in {owner for table in kept for owner in await db.owners(table)}:
        await db.of(owner).write(_drop_old)
        while await db.of(owner).write(large_values.sweep):
            pass  # a batch at a time, so that other writes get their turn


def _drop_old(tx: Tx) -> None:
    versions.expire(tx)
    tx.delete(tables.intents, tables.intents.c.created_at < tx.now - KEPT, due_at=None)
    events = tables.events.c
    # The newest stays, since it tells a page whether it has missed anything.
    if newest := tx.first(tables.events, order=events.id.desc(), columns=[events.id]):
        tx.delete(tables.events, events.id < newest.id, events.created_at < tx.now - EVENTS_KEPT)
    for script_id in large_values.lapsed(tx):
        scripts.abandon(tx, "Its approval expired, so it was not finished.", id=script_id)


async def is_busy(store: Store) -> bool:
    return bool(await _ids(["PENDING", "ENQUEUED"], prefix=f"{store.owner}:"))


async def erase(store: Store, work: Callable[[Tx], None]) -> None:
    """Do `work`, then leave no byte of what it deleted. Jobs under way hold text in memory and
    would write it back, so they must end first.
    """
    for _ in range(PATIENCE_SECONDS * 10):
        if not await is_busy(store):
            break
        await asyncio.sleep(0.1)
    else:
        raise _busy()

    def while_idle(tx: Tx) -> None:
        if tx.first(tables.inbox) or tx.first(tables.runs, status="running"):
            raise _busy()
        work(tx)

    await store.write(while_idle)
    await _delete(FINISHED, prefix=f"{store.owner}:")
    await store.db.compact()


def _busy() -> GoferError:
    message = "Gofer is in the middle of some work, so nothing was deleted."
    return GoferError("conflict", message, fix="Let it finish, or stop it, and try again.")


async def _delete(
    statuses: list[str], prefix: str | None = None, end_time: str | None = None
) -> None:
    while ids := await _ids(statuses, prefix, end_time):
        await DBOS.delete_workflows_async(ids)


async def _ids(statuses: list[str], prefix: str | None, end_time: str | None = None) -> list[str]:
    found = await DBOS.list_workflows_async(
        status=statuses,
        workflow_id_prefix=prefix,
        end_time=end_time,
        limit=500,
        load_input=False,
        load_output=False,
    )
    return [workflow.workflow_id for workflow in found]
