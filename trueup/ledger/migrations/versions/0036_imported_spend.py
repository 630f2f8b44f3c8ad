"""Imported spend, groups and reopened months. Each stored figure gets its own currency."""

import sqlalchemy as sa
from alembic import op

revision = "0036"
down_revision = "0035"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# The rows kept their currency all along, even where their account's has changed since.
CURRENCY = """
UPDATE {0} AS t SET currency = coalesce(
  (SELECT currency FROM spend_rows r
   WHERE (r.network, r.account_id, r.part, r.day) = (t.network, t.account_id, t.part, t.day)
   LIMIT 1),
  (SELECT currency FROM spend_accounts a WHERE a.network = t.network AND a.id = t.account_id))
"""


def upgrade() -> None:
    for table in ("spend_parts", "spend_changes"):
        op.add_column(table, sa.Column("currency", sa.Text(), nullable=False, server_default=""))
        op.execute(CURRENCY.format(table))
    op.execute("DELETE FROM spend_summaries")
    op.add_column("spend_summaries", sa.Column("accounts", sa.Text()))
    op.add_column(
        "spend_accounts",
        sa.Column("imported", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    accepted = sa.Column("accepted", sa.Integer(), nullable=False, server_default="0")
    op.add_column("spend_losses", accepted)
    op.create_table(
        "spend_reopened",
        sa.Column("id", ID, primary_key=True),
        sa.Column("month", sa.Date(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("by", "statement", "sheets")),
    )
    op.create_table(
        "spend_groups",
        sa.Column("id", ID, primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("accounts", "campaigns")),
    )
