"""The interface that hides the differences between SQLite and Postgres."""

from contextlib import AbstractContextManager
from typing import Protocol

import sqlalchemy as sa

from gofer.services.base.storage.transaction import Tx


class TakenOver(sa.exc.OperationalError):
    """Other processes have presumed this one dead and taken its work, so it may not write."""

    def __init__(self) -> None:
        super().__init__(None, None, Exception("this process's work has been taken over"))


class Backend(Protocol):
    name: str  # Messages show this, so it holds no password.
    engine: sa.Engine
    writers: int  # This many transactions may write at once.

    def begin(self, tx: Tx, write: bool) -> None:
        """Begins a transaction. A read sees one snapshot, and an owner's writes take turns."""

    def before_commit(self, tx: Tx) -> None: ...

    def after_commit(self, tx: Tx) -> None: ...

    def migration_transaction(self) -> AbstractContextManager[sa.Connection]:
        """Opens a transaction while no other process can migrate."""

    def for_workflows(self) -> sa.Engine: ...

    def has_changed(self) -> bool:
        """Whether anything may have been written since this was last asked. It never waits."""

    def close(self) -> None: ...

    def compact(self) -> None:
        """Frees the space of deleted rows."""

    def check(self) -> str | None:
        """Describes any damage to the database, or returns None."""
