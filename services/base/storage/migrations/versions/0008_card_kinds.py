"""Each card records its kind, which used to be inferred from its other columns."""

import sqlalchemy as sa
from alembic import op

from gofer.services.base.storage.columns import Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("approvals", sa.Column("kind", Text, nullable=False, server_default="call"))
    op.execute(
        "UPDATE approvals SET kind = CASE tool WHEN 'mail.send' THEN 'draft' ELSE 'fact' END"
        " WHERE script_id IS NULL"
    )
