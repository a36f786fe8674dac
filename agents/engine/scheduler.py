"""Wakes for whatever is due. Each kind of timer is an indexed time column in the database."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from gofer.agents import held_work
from gofer.agents.jobs import mail_tasks, mail_triage, triggers, upkeep
from gofer.services.base.storage import Database, Tx, tables
from gofer.services.core.chat import outbox
from gofer.services.core.toolbox import approvals
from gofer.services.features.mail import intents
from gofer.services.features.triggers import zones

logger = logging.getLogger(__name__)
LONGEST_SLEEP = 1.0  # so that a clock jump, a laptop's waking or another process's write is noticed
TIMERS: list[tuple[sa.Column[Any], Callable[[Tx], None]]] = [
    (tables.runs.c.held_until, held_work.release_due),
    (tables.mail_matches.c.due_at, mail_tasks.start_due),
    (tables.triggers.c.next_trigger, triggers.fire_due),
    (tables.approvals.c.expires_at, approvals.expire_due),
    (tables.connections.c.due_at, upkeep.start_due),
    (tables.arrivals.c.due_at, mail_triage.start_due),
    (tables.deliveries.c.due_at, outbox.start_due),
    (tables.intents.c.due_at, intents.start_due),
]


async def keep_time(db: Database) -> None:
    last = None
    while True:
        now = db.clock()
        try:
            if last is None or now < last - zones.WRONG_CLOCK:
                for owner in await db.owners(tables.triggers):
                    await db.of(owner).write(zones.follow)  # GOFER_TIMEZONE may have changed
                    await db.of(owner).write(zones.rewind)
            last = now
            await asyncio.sleep(await tick(db))
        except sa.exc.OperationalError as error:
            logger.warning("Waiting for the database: %s", error.orig)
            await asyncio.sleep(LONGEST_SLEEP)
        except Exception:
            logger.exception("The timers cannot be read")
            await asyncio.sleep(LONGEST_SLEEP)


async def tick(db: Database) -> float:
    """Handle all that is due. Returns how long to sleep."""
    sleep = LONGEST_SLEEP
    firsts = await db.earliest([column for column, _ in TIMERS])
    for (column, handle), first in zip(TIMERS, firsts, strict=True):
        try:
            while first and first[1] <= db.clock():
                await db.of(first[0]).write(handle)
                [first] = await db.earliest([column])
                sleep = 0  # that may have set another timer
        except Exception:
            logger.exception("The timer %s failed, and will be tried again", column)
            sleep = LONGEST_SLEEP
        else:
            sleep = min(sleep, (first[1] - db.clock()).total_seconds()) if first else sleep
    return sleep
