"""Keeps each product's categories and tags, and when its text changed, to select by."""

from unicodedata import normalize

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    id_ = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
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
