"""Moves the scans' checksums out of the shop's progress, which every tick reads."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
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
