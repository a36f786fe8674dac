"""The processes that share a Postgres. Times are the database's, so their clocks need not agree."""

from datetime import timedelta

import sqlalchemy as sa

from gofer.services.base.storage.tables import nodes
from gofer.services.base.storage.transaction import ORGANIZATION

_NOW = sa.func.timezone("UTC", sa.func.clock_timestamp())


def join(connection: sa.Connection, node: str, role: str) -> None:
    times = {"created_at": _NOW, "seen_at": _NOW}
    connection.execute(nodes.insert().values(id=node, role=role, owner=ORGANIZATION, **times))


def beat(connection: sa.Connection, node: str) -> bool:
    """Records a heartbeat. Returns False if the other processes have presumed this one dead."""
    return bool(connection.execute(nodes.update().filter_by(id=node).values(seen_at=_NOW)).rowcount)


def leave(connection: sa.Connection, node: str) -> None:
    connection.execute(nodes.delete().filter_by(id=node))


def remove_silent(connection: sa.Connection, seconds: float) -> None:
    connection.execute(nodes.delete().where(nodes.c.seen_at < _NOW - timedelta(seconds=seconds)))


def alive(connection: sa.Connection, seconds: float | None = None) -> list[str]:
    heard = [nodes.c.seen_at > _NOW - timedelta(seconds=seconds)] if seconds else []
    return list(connection.scalars(sa.select(nodes.c.id).where(*heard).order_by(nodes.c.id)))
