"""A field's facts beside its text, and people's wordings as rows of their own.

This makes the tables. `trueup.app.upgrading` then moves the text into them in short transactions,
since that takes the rules of the release that runs, and drops the old ones.
"""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
OLD_TABLES = ("translations", "corrections", "shop_deleted")


def _columns(type_: object, names: str, **options: object) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, type_, **{"nullable": False} | options) for name in names.split()]  # type: ignore[arg-type]


def upgrade() -> None:
    owner = sa.ForeignKey("resources.id", ondelete="CASCADE")
    op.create_table(
        "field_translations",
        sa.Column("resource_id", ID, owner, primary_key=True),
        *_columns(sa.Text, "language field", primary_key=True),
        *_columns(sa.Text, "state fingerprint context engine"),
        *_columns(sa.Boolean, "due draft outdated"),
        *_columns(sa.Text, "holds findings whole earlier_whole", nullable=True),
        *_columns(sa.Text, "published published_for superseded", nullable=True),
        *_columns(sa.Text, "text lines"),
        *_columns(sa.Text, "suggestion stand_in live_text live_source", nullable=True),
    )
    op.create_table(
        "deleted_resources",
        *_columns(sa.Text, "key kind", primary_key=True),
        *_columns(sa.Text, "translations"),
    )
    op.create_table(
        "pinned_sentences",
        *_columns(sa.Text, "language", primary_key=True),
        *_columns(ID, "key", primary_key=True),
        *_columns(sa.Text, "context", primary_key=True),
        *_columns(sa.Integer, "fields"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changes",
        sa.Column("id", ID, primary_key=True),
        *_columns(sa.DateTime(timezone=True), "at"),
        *_columns(sa.Text, "via by about language"),
        *_columns(sa.Integer, "sentences"),
        *_columns(ID, "undoes undone_by", nullable=True),
    )
    op.create_table(
        "wordings",
        sa.Column("id", ID, primary_key=True, autoincrement=False),
        sa.Column("change", ID, sa.ForeignKey("changes.id")),
        *_columns(sa.DateTime(timezone=True), "at"),
        *_columns(ID, "key"),
        *_columns(sa.Integer, "nth"),
        *_columns(sa.Boolean, "everywhere unsure from_shop"),
        *_columns(sa.Text, "language said fingerprint source"),
        *_columns(sa.Text, "resource_kind resource_key field context hold", nullable=True),
        *_columns(sa.Text, "seen submission replaced_author replaced text", nullable=True),
        *_columns(sa.Text, "shop", server_default=""),
    )
    op.create_index("wordings_change_idx", "wordings", ["change"])
    op.create_index("wordings_sentence_idx", "wordings", ["language", "key"])
    op.create_index("wordings_place_idx", "wordings", ["resource_key", "language"])
    op.create_index("wordings_recent_idx", "wordings", ["language", "said", "everywhere", "id"])
    for table, type_ in (("translation_status", sa.Integer), ("translation_counts", sa.BigInteger)):
        op.add_column(table, sa.Column("outdated", type_, nullable=False, server_default="0"))
    op.drop_column("sweep", "unaudited")
    op.add_column("sweep", *_columns(sa.JSON, "inherit", server_default="{}"))
    op.add_column("sweep", *_columns(sa.Boolean, "unjudged", server_default="0"))
    op.execute("UPDATE sweep SET unjudged = (CAST(engines AS TEXT) <> '{}')")

    # The index is made again as the text moves, and corrections reach their fields then.
    op.execute("DELETE FROM sentence_uses")
    op.execute("DELETE FROM sentences")
    op.execute("DELETE FROM markings WHERE kind IN ('Index', 'Corrected')")
    op.add_column("sentences", sa.Column("key", ID))
    has_key = sa.text("key IS NOT NULL")
    op.create_index(
        "sentences_key_idx", "sentences", ["key"], sqlite_where=has_key, postgresql_where=has_key
    )
    # Text that a change of the glossary has not reached must not pass for text that obeys it.
    op.execute(
        "UPDATE translations SET redo = true WHERE author = 'machine' AND resource_id > "
        "(SELECT min(after_id) FROM markings WHERE kind IN ('NewTerms', 'NewSourceLanguage'))"
    )
    if not any(
        op.get_bind().scalar(sa.text(f"SELECT count(*) FROM {name}")) for name in OLD_TABLES
    ):
        for name in OLD_TABLES:
            op.drop_table(name)
