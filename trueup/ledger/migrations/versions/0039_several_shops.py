"""Several shops, each with a queue of changes. All that is stored so far is the shop `main`'s."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0030"


def upgrade() -> None:
    op.add_column("resources", sa.Column("shop", sa.Text(), nullable=False, server_default="main"))
    op.add_column("shop", sa.Column("name", sa.Text(), nullable=False, server_default="main"))
    op.add_column("sweep", sa.Column("shops", sa.Text(), nullable=False, server_default="{}"))

    op.create_table(
        "shop_changes",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("list", "finder", "key")),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("list", "finder", "key", name="shop_changes_pkey"),
        sa.Index("shop_changes_order_idx", "list", "finder", "position"),
    )

    op.create_table(
        "shop_handles",
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("key", "language", "kind", "handle")
        ),
        sa.PrimaryKeyConstraint("key", "language", name="shop_handles_pkey"),
        sa.Index("shop_handles_handle_idx", "handle"),
    )

    # The scans' checksums leave the shop's progress, which every tick reads.
    table = op.create_table(
        "shop_checksums",
        sa.Column("list", sa.Text(), nullable=False),
        sa.Column("sums", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("list", name="shop_checksums_pkey"),
    )
    progress = json.loads(op.get_bind().execute(sa.text("SELECT progress FROM shop")).scalar_one())
    for name, its in progress.get("lists", {}).items():
        if sums := its.get("scanning", {}).get("checksums"):
            op.bulk_insert(table, [{"list": name, "sums": sums}])
