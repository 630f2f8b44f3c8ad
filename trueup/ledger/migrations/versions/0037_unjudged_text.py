"""Notes whether any machine text was stored with no judge to read it."""

import sqlalchemy as sa
from alembic import op

revision = "0037"
down_revision = "0036"


def upgrade() -> None:
    op.add_column("sweep", sa.Column("unjudged", sa.Boolean, nullable=False, server_default="0"))
    op.execute("UPDATE sweep SET unjudged = (CAST(engines AS TEXT) <> '{}')")
