"""A lock that holds across processes. If its holder dies, it runs out by itself."""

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
    """Waits its turn. The lease is extended for as long as the block runs."""
    holder, term = new_id(), timedelta(seconds=seconds)
    mine = leases.c.name == name, leases.c.holder == holder

    def claim(tx: Tx) -> None:
        tx.delete(leases, leases.c.until <= tx.now, name=name)
        tx.insert(leases, name=name, holder=holder, until=tx.now + term)

    async def claimed() -> bool:
        with suppress(IntegrityError):  # the primary key decides, in any database
            await store.write(claim)
            return True
        return False

    async def extend() -> None:
        while True:
            await asyncio.sleep(seconds / 3)
            with suppress(OperationalError):  # the next may be in time
                await store.write(lambda tx: tx.update(leases, {"until": tx.now + term}, *mine))

    extending = asyncio.create_task(extend())
    try:
        while not await claimed():
            await asyncio.sleep(POLL_SECONDS)
        yield
    finally:
        extending.cancel()
        with suppress(OperationalError):  # it runs out, and the block's result stands
            await store.write(Tx.delete, leases, *mine)
