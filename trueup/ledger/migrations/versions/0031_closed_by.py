"""Remembers who asked to close a month, until a worker records its statement."""

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"


def upgrade() -> None:
    op.add_column("spend_closings", sa.Column("by", sa.Text(), nullable=False, server_default=""))
