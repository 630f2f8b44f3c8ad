"""Adds users, their sessions, the count of wrong passwords, and the record of who did what."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0024"


def upgrade() -> None:
    moment, id_ = sa.DateTime(timezone=True), sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "users",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("languages", sa.JSON(), nullable=False),
        sa.Column("password_hash", sa.Text()),
        sa.Column("invitation_hash", sa.Text()),
        sa.Column("invited_until", moment),
    )
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.Text(), primary_key=True),
        sa.Column("user_key", sa.Text(), sa.ForeignKey("users.key", ondelete="CASCADE")),
        sa.Column("until", moment, nullable=False),
    )
    op.create_table(
        "guesses",
        sa.Column("target", sa.Text(), primary_key=True),
        sa.Column("forgiven_at", moment, nullable=False),
    )
    op.create_index("guesses_forgiven_at_idx", "guesses", ["forgiven_at"])
    op.create_table(
        "presence",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("resource_id", id_, primary_key=True),
        sa.Column("language", sa.Text(), primary_key=True),
        sa.Column("seen_at", moment, nullable=False),
    )
    op.create_table(
        "audit_log",
        sa.Column("id", id_, primary_key=True),
        sa.Column("at", moment, nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
    )
