"""Origins, known addresses, and policies that are bound to their source."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from services.storage.columns import Instant, Integer, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _origins()
    _held_work()
    _policies()
    _devices()


def _create(name: str, *items: Any, key: tuple[str, ...] = ("id",), **options: Any) -> None:
    owned = [_required("owner", Text), _required("created_at", Instant)]
    primary = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}"))
    op.create_table(name, *items, *owned, primary, **options)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _index(table: str, *columns: str) -> None:
    op.create_index("_".join(["ix", table, *columns]), table, list(columns))


def _origins() -> None:
    for table in ("runs", "inbox"):
        op.add_column(table, _required("origin", Text, server_default="person"))
    for table in ("runs", "inbox", "scripts"):
        op.add_column(table, sa.Column("token_id", Text))
    op.execute("UPDATE runs SET origin = 'timer' WHERE generation > 0")
    op.execute(
        "UPDATE runs SET origin = 'mail' WHERE chain IN (SELECT runs.chain FROM runs"
        " JOIN triggers ON triggers.id = runs.trigger_id WHERE triggers.when_mail > '')"
    )
    op.execute(
        "UPDATE inbox SET origin = (SELECT origin FROM runs WHERE runs.id = inbox.run_id)"
        " WHERE run_id IN (SELECT id FROM runs)"
    )


def _held_work() -> None:
    op.add_column("runs", sa.Column("held_until", Instant))
    _index("runs", "held_until")
    _create(
        "mail_matches",
        _required("id", Integer),
        _required("trigger_id", Text),
        _required("mail_id", Text),
        _required("due_at", Instant),
        sqlite_autoincrement=True,
    )
    _index("mail_matches", "due_at")
    _index("mail_matches", "owner", "trigger_id")


def _policies() -> None:
    op.add_column("policies", sa.Column("source_id", Text))
    columns = _required("hash", Text), _required("is_approved", sa.Boolean)
    _create("addresses", *columns, key=("owner", "hash"))
    _index("addresses", "owner", "created_at")


def _devices() -> None:
    op.add_column("tokens", sa.Column("used_at", Instant))
    op.add_column("tokens", sa.Column("made_by", Text))
    op.add_column("channels", sa.Column("token_id", Text))
