"""Each day's completeness, summaries of campaigns, imported spend, groups and reopened months."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0027"

FLAGS = ("complete", "provisional", "mismatch", "unavailable")
# Whether a day has its parts. The view adds the doubts about accounts that it may lack.
FILL = """
INSERT INTO spend_days
SELECT d.network, d.day,
       f.first_day IS NOT NULL AND NOT EXISTS (
         SELECT 1 FROM spend_accounts a
         WHERE a.network = d.network AND a.first_day IS NOT NULL
           AND json_array_length(a.parts) > (
             SELECT count(*) FROM spend_parts c
             WHERE c.network = d.network AND c.day = d.day AND c.account_id = a.id
               AND c.coverage IN ('stored', 'unavailable'))
           AND (a.first_day <= d.day OR a.first_day = f.first_day
                OR EXISTS (SELECT 1 FROM spend_parts c
                           WHERE c.network = d.network AND c.day = d.day AND c.account_id = a.id)
                OR EXISTS (SELECT 1 FROM spend_asked q
                           WHERE q.network = d.network AND q.day = d.day))),
       count(*) FILTER (WHERE d.provisional) > 0, count(*) FILTER (WHERE d.mismatch) > 0,
       count(*) FILTER (WHERE d.coverage = 'unavailable') > 0, max(d.requested_at)
FROM spend_parts d
JOIN (SELECT network, min(first_day) AS first_day FROM spend_accounts GROUP BY network) f
  ON f.network = d.network
GROUP BY d.network, d.day, f.first_day
"""
VIEW = """
CREATE VIEW ad_spend_days AS
SELECT d.day,
       d.complete AND NOT EXISTS (
         SELECT 1 FROM spend_accounts a
         WHERE a.network = d.network AND (a.unread_since <= d.day OR a.unread_since <= (
           SELECT min(first_day) FROM spend_accounts WHERE network = d.network))
       ) AND NOT EXISTS (
         SELECT 1 FROM spend_networks n
         WHERE n.network = d.network AND n.listing_problem <> ''
           AND (n.listed_on IS NULL OR n.listed_on <= d.day)
       ) AS complete,
       d.provisional, d.mismatch, d.unavailable, d.network
FROM spend_days d
"""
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
    op.create_table(
        "spend_days",
        sa.Column("network", sa.Text(), primary_key=True),
        sa.Column("day", sa.Date(), primary_key=True),
        *(sa.Column(flag, sa.Boolean(), nullable=False) for flag in FLAGS),
        sa.Column("requested_at", sa.DateTime(timezone=True), nullable=False),
    )
    for statement in (FILL, "DROP VIEW ad_spend_days", VIEW, "DROP TABLE spend_months"):
        op.execute(statement)
    op.create_table(
        "spend_summaries",
        sa.Column("id", ID, primary_key=True),
        *(sa.Column(name, sa.Date(), nullable=False) for name in ("first_day", "last_day")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("rates", "campaigns")),
        sa.Column("accounts", sa.Text()),
    )

    for table in ("spend_parts", "spend_changes"):
        op.add_column(table, sa.Column("currency", sa.Text(), nullable=False, server_default=""))
        op.execute(CURRENCY.format(table))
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

    op.add_column("spend_closings", sa.Column("by", sa.Text(), nullable=False, server_default=""))

    op.create_table(
        "spend_tokens",
        sa.Column("network", sa.Text(), primary_key=True),
        sa.Column("encrypted", sa.Text(), nullable=False),
    )
