"""Origins, known addresses, and policies that are bound to their source."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

from gofer.services.base.storage.columns import Instant, Integer, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _origins()
    _held_work()
    _policies()
    _devices()
    _saved_tool_notes()
    _intents()
    _bounds()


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
    op.add_column("policies", sa.Column("source_ids", sa.JSON))
    columns = _required("hash", Text), _required("is_approved", sa.Boolean)
    _create("addresses", *columns, key=("owner", "hash"))
    _index("addresses", "owner", "created_at")

    bind, stored = op.get_bind(), sa.MetaData()
    policies, approvals, sources = (
        sa.Table(name, stored, autoload_with=bind) for name in ("policies", "approvals", "sources")
    )
    cards = bind.execute(sa.select(approvals).where(approvals.c.script_id.is_not(None))).all()
    # Approving one address used to allow its whole site, which nobody chose.
    implied = [
        (card.owner, card.tool, card.details["always"])
        for card in cards
        if card.details.get("standing") and card.status in ("approved", "used")
    ]
    named = bind.execute(sa.select(sources.c.name, sources.c.id)).all()
    for rule in bind.execute(sa.select(policies).where(policies.c.action == "allow")).all():
        name, this = rule.tool.partition(".")[0].casefold(), policies.c.id == rule.id
        if (rule.owner, rule.tool, rule.conditions) in implied:
            bind.execute(policies.delete().where(this))
        elif "*" not in name:
            ids = [source.id for source in named if source.name.casefold() == name]
            bind.execute(policies.update().where(this).values(source_ids=ids))
    for card in cards:
        # The card's offer to always allow does not say what it would allow.
        if card.status == "waiting":
            details = card.details | {"always": None, "standing": False}
            details |= {"why": ""} if card.details.get("standing") else {}
            change = approvals.update().where(approvals.c.id == card.id)
            bind.execute(change.values(details=details))


def _devices() -> None:
    op.add_column("tokens", sa.Column("used_at", Instant))
    op.add_column("tokens", sa.Column("made_by", Text))
    op.add_column("channels", sa.Column("token_id", Text))
    op.add_column("approvals", sa.Column("token_id", Text))
    # The id of an MCP client's script names its token.
    op.execute(
        "UPDATE scripts SET token_id = substr(id, 6, 12) WHERE substr(id, 1, 5) = 'lent:'"
        " AND substr(id, 6, 12) IN (SELECT id FROM tokens)"
    )


def _saved_tool_notes() -> None:
    """Records which version each change left.

    Undo now checks that version, which used to be given only in the note's text.
    """
    bind, stored = op.get_bind(), sa.MetaData()
    undos, log = (sa.Table(name, stored, autoload_with=bind) for name in ("undos", "log"))
    old = undos.c.tool.in_(("customTools.remove", "customTools.rollBack"))
    notes = sa.select(undos.c.id, undos.c.arguments, log.c.text).join(log, log.c.id == undos.c.id)
    for note in bind.execute(notes.where(old)).all():
        left = re.search(r" version (\d+)\.$", note.text)
        arguments = {"name": note.arguments["name"], "before": note.arguments.get("version")}
        arguments["left"] = int(left[1]) if left else None
        change = undos.update().where(undos.c.id == note.id)
        bind.execute(change.values(tool="customTools.restore", arguments=arguments))


def _intents() -> None:
    _create(
        "intents",
        _required("id", Text),
        _required("kind", Text),
        _required("details", sa.JSON),
        sa.Column("raw", sa.LargeBinary),
        _required("attempts", Integer),
        sa.Column("due_at", Instant),
        key=("owner", "id"),
    )
    _index("intents", "due_at")


def _bounds() -> None:
    counts = _required("deaths", Integer), _required("progress", Integer)
    _create("restarts", _required("id", Text), *counts)
    _create(
        "file_versions",
        _required("id", Integer),
        _required("workspace", Integer),
        _required("path", Text),
        _required("hash", Text),
        _required("size", Integer),
        _required("purpose", Text),
        _required("finished", sa.Boolean),
        sa.Column("replaced_by", Text),
        sqlite_autoincrement=True,
    )
    _index("file_versions", "owner", "workspace")
    _index("file_versions", "owner", "hash")
    op.add_column("attachments", sa.Column("workspace", Integer))
    _index("attachments", "owner", "workspace")
    op.add_column("calls", sa.Column("result_hash", Text))
    op.add_column("calls", sa.Column("notice", Text))
    op.add_column("scripts", sa.Column("trim_at", Instant))
    # What is large already is marked, for the server to trim once no replay needs it.
    op.execute(
        "UPDATE calls SET result_hash = 'old:' || id WHERE length(CAST(result AS TEXT)) > 8000"
        " OR length(CAST(arguments AS TEXT)) > 8000"
    )
    # A program gets as long to fetch an old result as it would for a new one.
    scripts = sa.table("scripts", sa.column("trim_at", Instant))
    is_large = sa.text("length(CAST(result AS TEXT)) > 50000")
    op.execute(scripts.update().where(is_large).values(trim_at=datetime.now(UTC) + timedelta(7)))
    _index("calls", "result_hash")
    _index("scripts", "trim_at")
