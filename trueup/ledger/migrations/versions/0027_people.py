"""Users and their sessions, the labels that they select by, and what they are told."""

from unicodedata import normalize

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

    owner = sa.ForeignKey("resources.id", ondelete="CASCADE")
    op.create_table(
        "resource_labels",
        sa.Column("resource_id", id_, owner, primary_key=True),
        sa.Column("facet", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("resource_labels_key_idx", "resource_labels", ["facet", "key", "resource_id"])
    op.add_column("resources", sa.Column("changed_at", sa.DateTime(timezone=True)))
    op.create_index("resources_changed_at_idx", "resources", ["changed_at"])

    # A file's product has up to three categories in one cell. Its next reading brings the rest.
    connection = op.get_bind()
    label = sa.text(
        "INSERT INTO resource_labels VALUES (:id, 'category', :key, :name) ON CONFLICT DO NOTHING"
    )
    stored = connection.execute(sa.text("SELECT id, category FROM resources WHERE category <> ''"))
    rows = [
        {"id": id_, "key": normalize("NFKC", name).casefold(), "name": name}
        for id_, category in stored
        for name in category.split(", ")
    ]
    if rows:
        connection.execute(label, rows)
