"""What differs between SQLite and Postgres."""

from contextlib import AbstractContextManager
from typing import Protocol

import sqlalchemy as sa

from gofer.services.base.storage.transaction import Tx


class TakenOver(sa.exc.OperationalError):
    """Others have given this process up for dead, and have its work. It may write no more."""

    def __init__(self) -> None:
        super().__init__(None, None, Exception("this process's work has been taken over"))


class Backend(Protocol):
    name: str  # for messages, so with no password
    engine: sa.Engine
    writers: int  # how many transactions may write at once

    def begin(self, tx: Tx, write: bool) -> None:
        """A read sees one moment. An owner's writes happen one at a time."""

    def before_commit(self, tx: Tx) -> None: ...

    def after_commit(self, tx: Tx) -> None: ...

    def migration_transaction(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that no other process is in."""

    def for_workflows(self) -> sa.Engine: ...

    def has_changed(self) -> bool:
        """Whether anything may have been written since this was last asked. It never waits."""

    def close(self) -> None: ...

    def compact(self) -> None:
        """Give up the space of deleted rows."""

    def check(self) -> str | None:
        """What is damaged, if anything."""
