"""Several shops in one installation. All that is stored so far is the shop `main`'s."""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"


def upgrade() -> None:
    op.add_column("resources", sa.Column("shop", sa.Text(), nullable=False, server_default="main"))
    op.add_column("shop", sa.Column("name", sa.Text(), nullable=False, server_default="main"))
    op.add_column("sweep", sa.Column("shops", sa.Text(), nullable=False, server_default="{}"))
    op.add_column("wordings", sa.Column("shop", sa.Text(), nullable=False, server_default=""))
