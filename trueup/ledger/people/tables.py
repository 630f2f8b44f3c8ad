"""Only hashes of passwords, invitations and sessions are stored."""

from sqlalchemy import JSON, Column, ForeignKey, Index, Table, Text

from trueup.ledger.tables import Id, Moment, metadata

users = Table(
    "users",
    metadata,
    Column("key", Text, primary_key=True),  # the name, as names are compared
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("languages", JSON, nullable=False),
    Column("password_hash", Text),
    Column("invitation_hash", Text),
    Column("invited_until", Moment),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("user_key", Text, ForeignKey("users.key", ondelete="CASCADE")),  # or TRUEUP_PASSWORD's
    Column("until", Moment, nullable=False),
)

guesses = Table(
    "guesses",
    metadata,
    Column("target", Text, primary_key=True),
    Column("forgiven_at", Moment, nullable=False, index=True),
)

presence = Table(
    "presence",
    metadata,
    Column("name", Text, primary_key=True),
    Column("resource_id", Id, primary_key=True),
    Column("language", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
)

resource_labels = Table(
    "resource_labels",
    metadata,
    Column("resource_id", Id, ForeignKey("resources.id", ondelete="CASCADE"), primary_key=True),
    Column("facet", Text, primary_key=True),
    Column("key", Text, primary_key=True),  # the name, as names are compared
    Column("name", Text, nullable=False),
    Index("resource_labels_key_idx", "facet", "key", "resource_id"),
    sqlite_with_rowid=False,
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("by", Text, nullable=False),
    Column("what", Text, nullable=False),
)
