"""One transaction on one owner's rows. This is the only place that filters by owner."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from services.storage import tables

Row = Any  # a SQLAlchemy row, whose columns are attributes
Condition = sa.ColumnElement[bool]
KEPT_EVENTS = 2000


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Job:
    """Durable work. Enqueueing an id twice runs it once; a partition runs one job at a time."""

    workflow: str
    id: str
    partition: str
    argument: str | int | None = None
    delay: float = 0


@dataclass
class Tx:
    connection: sa.Connection
    owner: str
    now: datetime
    default_timezone: str
    jobs: list[Job] = field(default_factory=list)
    after_commit: list[Callable[[], None]] = field(default_factory=list)
    emitted: bool = False

    def all(
        self,
        table: sa.Table,
        /,
        *where: Condition,
        order: Any = None,
        limit: int | None = None,
        columns: Sequence[Any] = (),
        **equal: Any,
    ) -> list[Row]:
        query = sa.select(*columns or [table]).select_from(table)
        query = query.where(*self._own(table, where, equal)).order_by(order).limit(limit)
        return list(self.connection.execute(query))

    def first(self, table: sa.Table, /, *where: Condition, **options: Any) -> Row | None:
        return next(iter(self.all(table, *where, limit=1, **options)), None)

    def one(self, table: sa.Table, /, *where: Condition, **options: Any) -> Row:
        [row] = self.all(table, *where, **options)
        return row

    def insert(self, table: sa.Table, /, **values: Any) -> Row:
        row = {"created_at": self.now, **values, "owner": self.owner}
        return self.connection.execute(table.insert().returning(table), row).one()

    def update(
        self, table: sa.Table, values: dict[str, Any], *where: Condition, **equal: Any
    ) -> list[Row]:
        """Returns the rows that changed, so a conditional update is also an atomic claim."""
        query = table.update().where(*self._own(table, where, equal)).values(values)
        return list(self.connection.execute(query.returning(table)))

    def delete(self, table: sa.Table, *where: Condition, **equal: Any) -> int:
        query = table.delete().where(*self._own(table, where, equal))
        return self.connection.execute(query).rowcount

    def enqueue(self, job: Job) -> None:
        """The job is stored by this transaction's commit, or not at all."""
        self.jobs.append(job)

    def emit(self, name: str, /, **data: Any) -> None:
        """Tell the owner's open pages, once this transaction commits."""
        event = self.insert(tables.events, name=name, data=data)
        if event.id % 100 == 0:
            self.delete(tables.events, tables.events.c.id <= event.id - KEPT_EVENTS)
        self.emitted = True

    def _own(
        self, table: sa.Table, where: Sequence[Condition], equal: dict[str, Any]
    ) -> list[Condition]:
        named = [table.c[name] == value for name, value in equal.items()]
        return [table.c.owner == self.owner, *where, *named]
