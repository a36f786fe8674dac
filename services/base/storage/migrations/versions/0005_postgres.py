"""Heartbeats, and what Postgres needs in order to hold and order values as SQLite does."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

WIDER = {"integer": "bigint", "text": 'text COLLATE "C"'}
TABLES = """agents approvals arrivals attachments audit blobs calls channels connection_attempts
    connections custom_tools deliveries events facts file_changes files firings inbox leases log
    memberships model_calls nodes packages people policies preferences runs scripts secrets skills
    source_parts source_terms source_tools sources summaries tokens triggers undos vectors
    workspaces"""


def upgrade() -> None:
    op.create_table(
        "nodes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_nodes")),
    )
    op.drop_index("ix_scripts_owner_run_id")
    op.create_index(
        "ix_scripts_owner_run_id_created_at", "scripts", ["owner", "run_id", "created_at"]
    )
    if op.get_bind().dialect.name == "sqlite":
        return
    for table in TABLES.split():
        columns = (
            op.get_bind()
            .exec_driver_sql(
                "SELECT column_name, data_type, pg_get_serial_sequence(table_name, column_name)"
                " FROM information_schema.columns"
                f" WHERE table_schema = current_schema() AND table_name = '{table}'"
            )
            .all()
        )
        changes = [
            f'ALTER "{name}" TYPE {WIDER[kind]}' for name, kind, _ in columns if kind in WIDER
        ]
        op.execute(f"ALTER TABLE {table} {', '.join(changes)}")
        for sequence in [sequence for *_, sequence in columns if sequence]:
            op.execute(f"ALTER SEQUENCE {sequence} AS bigint")
    op.execute(
        'CREATE TABLE log_words (owner text COLLATE "C", id bigint, size bigint NOT NULL,'
        " fingerprint bigint NOT NULL, words tsvector NOT NULL, PRIMARY KEY (owner, id))"
    )
    op.execute("CREATE INDEX ix_log_words_words ON log_words USING gin (words)")
