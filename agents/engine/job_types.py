"""The three kinds of background work that a feature can declare.

`C` is whatever the work needs to do its job. The engine only passes it on.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import sqlalchemy as sa

from gofer.services.base.storage import Store, Tx

C = TypeVar("C")
# Replies have a queue of their own, so that slow work never holds one up.
QueueName = Literal["chat", "work"]


@dataclass(frozen=True)
class StartedJob:
    workflow: str
    id: str
    argument: Any


@dataclass(frozen=True)
class JobType(Generic[C]):
    """Durable work, which `Tx.enqueue` starts by name and which survives a restart.

    Jobs that a released version stored must still finish. To change the steps of one, use
    `DBOS.patch` or a new name.
    """

    queue: QueueName
    run: Callable[[C, Store, str, Any], Awaitable[None]]
    """It is given the job's id and argument."""
    on_failure: Callable[[Tx, StartedJob, str], None] | None = None
    """Ends what a failed job left waiting. It is given the cause."""
    on_give_up: Callable[[Tx, C, StartedJob, str], None] | None = None
    """Follows `on_failure` when a job keeps killing its process. No timer may start it again."""
    progress: Callable[[Tx, StartedJob], int] | None = None
    """Counts the job's finished tool calls. A job that gets further is not in a crash loop."""


@dataclass(frozen=True)
class Timer:
    """An indexed time column. `handle` is called for an owner who has a row that is due.

    It must move that time on or clear it, or it is called again at once.
    """

    column: sa.Column[Any]
    handle: Callable[[Tx], None]


@dataclass(frozen=True)
class PeriodicTask(Generic[C]):
    """Work that each process does when it starts, and then every so many seconds."""

    seconds: float
    run: Callable[[C], Awaitable[None]]
    may_overlap: bool = False
    """Whether a round starts while earlier ones go on. Otherwise that round is left out."""
