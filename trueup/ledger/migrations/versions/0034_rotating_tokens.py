"""Stores, encrypted, the latest refresh token of a network that replaces it at each use."""

import sqlalchemy as sa
from alembic import op

revision = "0034"
down_revision = "0033"


def upgrade() -> None:
    op.create_table(
        "spend_tokens",
        sa.Column("network", sa.Text(), primary_key=True),
        sa.Column("encrypted", sa.Text(), nullable=False),
    )
