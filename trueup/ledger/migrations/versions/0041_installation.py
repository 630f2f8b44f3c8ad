"""A random name, which tells this installation from others that share a provider's account."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0041"
down_revision = "0040"


def upgrade() -> None:
    op.add_column("sweep", sa.Column("installation", sa.Text))
    op.execute(f"UPDATE sweep SET installation = '{uuid4().hex}'")
