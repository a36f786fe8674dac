"""DBOS's own records, which hold what models said: pruned when old, and purged on forgetting."""

import asyncio
import logging
from collections.abc import Callable
from datetime import timedelta

from dbos import DBOS

from agents import batches
from services.clock import Clock
from services.errors import GoferError
from services.memory import forgetting
from services.storage import Store, Tx, tables
from services.work import scripts

logger = logging.getLogger(__name__)
KEPT = timedelta(days=7)
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
PATIENCE_SECONDS = 15
FORGOTTEN = "Stopped, since part of it was forgotten. Tool calls made before that stand."


async def prune_hourly(clock: Clock) -> None:
    while True:
        try:
            await _delete(FINISHED, end_time=(clock() - KEPT).isoformat())
        except Exception:
            logger.exception("Old workflow records were not pruned")
        await asyncio.sleep(3600)


async def is_busy(store: Store) -> bool:
    return bool(await _ids(["PENDING", "ENQUEUED"], prefix=f"{store.owner}:"))


def forget(tx: Tx, words: str, confirmed: str) -> None:
    """Waiting work that has lost part of its record ends, since it could not be replayed."""
    run_ids, script_ids = forgetting.forget(tx, words, confirmed)
    for run_id in sorted(run_ids):  # parents first, or a child's end would wake them
        batches.stop(tx, run_id, FORGOTTEN, 0, report=False)
    for script_id in set(map(scripts.outermost, script_ids)):
        scripts.abandon(tx, FORGOTTEN, id=script_id)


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
