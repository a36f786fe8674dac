"""A step runs once: after a restart, its recorded result is returned instead."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from dbos import DBOS
from sqlalchemy.exc import OperationalError

from services.errors import GoferError
from services.storage import Store, Tx

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


async def step(name: str, work: Callable[[], Awaitable[T]]) -> T:
    """The result must be JSON. A crash can come between `work` and its record, so `work` must
    be safe to repeat. Any failure is recorded too, and raised as a `GoferError`.
    """
    recorded = await DBOS.run_step_async({"name": name}, _attempt, name, work)
    if "error" in recorded:
        raise GoferError(*recorded["error"])
    return cast(T, recorded["value"])


async def commit(
    store: Store, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """A step that is one transaction."""
    return await step(work.__name__.strip("_"), lambda: store.write(work, *args, **kwargs))


async def _attempt(name: str, work: Callable[[], Awaitable[Any]]) -> dict[str, Any]:
    while True:
        try:
            return {"value": await work()}
        except GoferError as error:
            return {"error": [error.code, str(error)]}
        except OperationalError as error:  # a full disk, say: failing could not be recorded either
            logger.warning("Step %s waits for the database: %s", name, error.orig)
            await asyncio.sleep(2)
        except Exception:
            logger.exception("Step %s crashed", name)
            return {"error": ["internal", "Something failed inside Gofer. Its log has why."]}
