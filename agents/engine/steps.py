"""The building blocks of a job. After a restart, a job runs again from its first line.

A `step` then returns its recorded result. Anything else is done again, so it must recognise its
own rows and do nothing twice. That is quicker than having DBOS record it.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy.exc import OperationalError

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


async def step(name: str, work: Callable[[], Awaitable[T]]) -> T:
    """Records the result, which must be JSON, or the failure."""
    from dbos import DBOS  # It is slow to import, and a program that runs no job never needs it.

    async def recordable() -> dict[str, Any]:
        try:
            return {"value": await attempt(work)}
        except GoferError as error:
            return {"error": [error.code, str(error)]}

    recorded = await DBOS.run_step_async({"name": name}, recordable)
    if "error" in recorded:
        raise GoferError(*recorded["error"])
    return cast(T, recorded["value"])


async def commit(
    store: Store, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    return await attempt(lambda: store.write(work, *args, **kwargs))


async def attempt(work: Callable[[], Awaitable[T]]) -> T:
    """Waits out a database that is full or busy. Any other failure is a `GoferError`."""
    while True:
        try:
            return await work()
        except GoferError:
            raise
        except OperationalError as error:
            logger.warning("Waiting for the database: %s", error.orig)
            await asyncio.sleep(2)
        except Exception:
            logger.exception("A job crashed")
            raise GoferError(
                "internal", "Something failed inside Gofer. Its log has why."
            ) from None
