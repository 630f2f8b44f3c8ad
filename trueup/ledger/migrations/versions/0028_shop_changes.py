"""A queue of the live shop's resources that may have changed."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "shop_changes",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("list", "finder", "key")),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("list", "finder", "key", name="shop_changes_pkey"),
        sa.Index("shop_changes_order_idx", "list", "finder", "position"),
    )
