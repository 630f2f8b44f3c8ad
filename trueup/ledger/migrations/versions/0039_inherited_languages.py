"""Notes which languages inherit from another."""

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"


def upgrade() -> None:
    op.add_column("sweep", sa.Column("inherit", sa.JSON, nullable=False, server_default="{}"))
