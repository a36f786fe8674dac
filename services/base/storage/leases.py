"""A lock that holds across processes. It expires by itself if its holder dies."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from sqlalchemy.exc import IntegrityError, OperationalError

from gofer.services.base.storage.database import Store
from gofer.services.base.storage.tables import leases
from gofer.services.base.storage.transaction import Tx, new_id

POLL_SECONDS = 0.05


@asynccontextmanager
async def held(store: Store, name: str, seconds: float = 15) -> AsyncIterator[None]:
    """Waits for the lease, and holds it. It is extended for as long as the block runs."""
    holder, term = new_id(), timedelta(seconds=seconds)
    mine = leases.c.name == name, leases.c.holder == holder

    def claim(tx: Tx) -> None:
        tx.delete(leases, leases.c.until <= tx.now, name=name)
        tx.insert(leases, name=name, holder=holder, until=tx.now + term)

    async def claimed() -> bool:
        # The primary key admits only one holder, in either database.
        with suppress(IntegrityError):
            await store.write(claim)
            return True
        return False

    async def extend() -> None:
        while True:
            await asyncio.sleep(seconds / 3)
            with suppress(OperationalError):  # The next attempt may still be in time.
                await store.write(lambda tx: tx.update(leases, {"until": tx.now + term}, *mine))

    extending = asyncio.create_task(extend())
    try:
        while not await claimed():
            await asyncio.sleep(POLL_SECONDS)
        yield
    finally:
        extending.cancel()
        # If this fails, the lease expires by itself, and the block's result stands.
        with suppress(OperationalError):
            await store.write(Tx.delete, leases, *mine)
