"""Wakes for whatever is due. Each kind of timer is an indexed time column in the database."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from agents import firing, upkeep
from services.storage import Database, Tx, tables
from services.toolbox import approvals

logger = logging.getLogger(__name__)
LONGEST_SLEEP = 1.0  # so that a clock jump, a laptop's waking or another process's write is noticed
TIMERS: list[tuple[sa.Column[Any], Callable[[Tx], None]]] = [
    (tables.triggers.c.next_trigger, firing.fire_due),
    (tables.approvals.c.expires_at, approvals.expire_due),
    (tables.connections.c.due_at, upkeep.start_due),
]


async def keep_time(db: Database) -> None:
    while True:
        await asyncio.sleep(await tick(db))


async def tick(db: Database) -> float:
    """Handle all that is due. Returns how long to sleep."""
    sleep = LONGEST_SLEEP
    for column, handle in TIMERS:
        try:
            while due := await db.earliest(column):
                owner, time = due
                if (wait := (time - db.clock()).total_seconds()) > 0:
                    sleep = min(sleep, wait)
                    break
                await db.of(owner).write(handle)
        except Exception:
            logger.exception("The timer %s failed, and will be tried again", column)
    return sleep
