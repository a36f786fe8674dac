"""The Postgres backend, which several processes can share.

Gofer's code counts on a person's writes happening one at a time, as they do in SQLite. So each
write takes a lock on its owner, and only different people's writes overlap.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.adapt import Loader

from gofer.services.base.errors import GoferError
from gofer.services.base.storage.backend import TakenOver
from gofer.services.base.storage.transaction import Tx, new_id

CHANNEL = "gofer"
# A process that is paused in mid-transaction must not keep its locks.
IDLE_MS = 15_000
IDLED = "25P03"  # Postgres ends such a session with this error code.
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(%(owner)s, 0))"
_WRITE = f"{_LOCK}, set_config('idle_in_transaction_session_timeout', '{IDLE_MS}', true)"
_IS_ALIVE = "SELECT EXISTS (SELECT FROM nodes WHERE id = %(node)s)"


class Postgres:
    writers = 6

    def __init__(self, address: str) -> None:
        self.url = _parsed(address)
        self.name = f"{self.url.database} at {self.url.host or 'the local socket'}"
        self.engine = self._engine()
        self.speaker = new_id()  # This tells the process's own notifications from those of others.
        self.node: str | None = None  # Only a process that runs workflows sets this.

    def begin(self, tx: Tx, write: bool) -> None:
        run = tx.connection.exec_driver_sql
        if not write:
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            return
        run(_WRITE, {"owner": tx.owner})
        tx.shared.locked.add(tx.owner)
        tx.shared.lock = lambda owner: run(_LOCK, {"owner": owner})
        # This is checked under the lock, which a process that takes over must also wait for.
        if self.node and not run(_IS_ALIVE, {"node": self.node}).scalar():
            raise TakenOver

    def before_commit(self, tx: Tx) -> None:
        workflows = sorted({job.workflow for _, job in tx.shared.jobs})
        if workflows or tx.shared.told:
            news = {"from": self.speaker, "told": list(tx.shared.told)[:100], "wake": workflows}
            tx.connection.execute(sa.select(sa.func.pg_notify(CHANNEL, json.dumps(news))))

    def after_commit(self, tx: Tx) -> None:
        """Does nothing, since every commit has already reached the disk."""

    @contextmanager
    def migration_transaction(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql(_LOCK, {"owner": "migrating"})
            yield connection

    def for_workflows(self) -> sa.Engine:
        return self._engine(f"SET idle_in_transaction_session_timeout = {IDLE_MS}")

    def has_changed(self) -> bool:
        return True  # Each process's heartbeat is a write, so there would be no use in asking.

    def close(self) -> None:
        self.engine.dispose()

    def compact(self) -> None:
        """Runs a plain vacuum, since `VACUUM FULL` would block everyone."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM (SKIP_LOCKED)")

    def check(self) -> str | None:
        return None

    def _engine(self, setting: str | None = None) -> sa.Engine:
        patience = {"connect_timeout": 10, "keepalives_idle": 15, "keepalives_interval": 5}
        options = {name: value for name, value in patience.items() if name not in self.url.query}
        engine = sa.create_engine(
            self.url, pool_size=12, max_overflow=4, connect_args=options, hide_parameters=True
        )

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _: Any) -> None:
            connection.adapters.register_loader("numeric", _Number)
            if setting:
                connection.execute(setting)
                connection.commit()

        sa.event.listen(engine, "handle_error", _as_outage)
        return engine


def _as_outage(context: sa.engine.ExceptionContext) -> Exception | None:
    """Reports a session that was ended for idling as an outage.

    That happens to a paused process, and would otherwise be raised as an `InternalError`.
    """
    error = context.original_exception
    if getattr(error, "sqlstate", None) != IDLED and not (
        context.is_disconnect and isinstance(error, psycopg.InterfaceError)
    ):
        return None
    context.is_disconnect = True
    return sa.exc.OperationalError(None, None, error, connection_invalidated=True)


class _Number(Loader):
    """Loads `numeric`, the type of a sum of integers, as a number instead of a `Decimal`."""

    def load(self, data: Any) -> int | float:
        number = Decimal(bytes(data).decode())
        return int(number) if number == int(number) else float(number)


def _parsed(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError):
        pass
    fix = "Write it as postgresql://user:password@host/database, or unset it to use SQLite."
    raise GoferError("bad_setting", "GOFER_DATABASE_URL is not a Postgres address.", fix=fix)
