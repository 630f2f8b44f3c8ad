"""The translated handles that a live shop has had."""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.create_table(
        "shop_handles",
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("key", "language", "kind", "handle")
        ),
        sa.PrimaryKeyConstraint("key", "language", name="shop_handles_pkey"),
        sa.Index("shop_handles_handle_idx", "handle"),
    )
