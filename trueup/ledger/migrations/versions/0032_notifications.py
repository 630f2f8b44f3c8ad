"""Adds the attention list's history, the messages that wait to be sent, and the digests' days."""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"


def upgrade() -> None:
    moment, id_ = sa.DateTime(timezone=True), sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "incidents",
        sa.Column("id", id_, primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("code", "subject", "message")),
        sa.Column("since", moment, nullable=False),
        sa.Column("until", moment),
        sa.Column("announced", sa.Boolean(), nullable=False),
        sa.Column("told_at", moment),
        sa.Column("returns", sa.Integer(), nullable=False),
    )
    op.create_index("incidents_code_subject_id_idx", "incidents", ["code", "subject", "id"])
    op.create_table(
        "outbox",
        sa.Column("id", id_, primary_key=True),
        sa.Column("receiver", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "title", "body")),
        sa.Column("error", sa.Text()),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("not_before", moment, nullable=False),
        sa.Column("send_at", moment),
        sa.Column("token", sa.Text()),
        sqlite_autoincrement=True,  # a late sender must not find its id on a newer message
    )
    op.create_index("outbox_send_at_idx", "outbox", ["send_at"])
    op.create_table("digests", sa.Column("day", sa.Date(), primary_key=True))
