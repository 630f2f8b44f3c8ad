"""The sweep's tables.

`sources`, `wordings` and part of `field_translations` are the facts, and a field's text and state
follow from them.
`translation_status` and `translation_counts` summarise those facts, so that a tick, a page or a
scrape never reads the whole catalog.
"""

from datetime import timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    case,
    false,
    true,
)

from domain.catalog.kinds import CATEGORY_GROUP, Kind
from domain.catalog.shops import MAIN, MARK
from trueup.ledger.tables import Id, Moment, claim_columns, metadata, partial_index

# Fields counted by state; then those that a live shop lacks, and those it shows with old figures.
FIELD_COUNTS = ("missing", "stale", "review", "fresh", "unknown", "unpublished", "outdated")
LONGEST_SNOOZE = timedelta(minutes=1)


def _resource_id(*, primary_key: bool = True) -> Column[Any]:
    owner = ForeignKey("resources.id", ondelete="CASCADE")
    return Column("resource_id", Id, owner, primary_key=primary_key, nullable=False)


sweep = Table(
    "sweep",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is one row
    Column("next_tick_at", Moment),
    Column("last_run", JSON),
    Column("languages", JSON, nullable=False),  # the ones that `translation_status` covers
    Column("engines", JSON, nullable=False),  # language -> the model that last took it on
    Column("glossary_version", Integer, nullable=False, server_default="0"),
    Column("source_language", Text),  # that the machine's text was made from
    Column("skip_fields", Text, nullable=False, server_default=""),  # the setting, one to a line
    # JSON: the languages to leave out and the fields to skip, of each shop that differs.
    Column("shops", Text, nullable=False, server_default="{}"),
    Column("source_problem", Text),  # why the live shop cannot take translations
    # The languages whose failed checks are to be redone, since their engine works again.
    Column("recheck", JSON, nullable=False, server_default="[]"),
    Column("inherit", JSON, nullable=False, server_default="{}"),  # language -> its parent
    Column("unjudged", Boolean, nullable=False, server_default="0"),  # text that no judge has read
    Column("installation", Text),  # random
)

resources = Table(
    "resources",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("search", Text, nullable=False),  # key and title, case-folded
    Column("category", Text, nullable=False, server_default=""),
    Column("picture", Text, nullable=False, server_default=""),
    # Of what was last read. A release that stores the same reading otherwise must clear it.
    Column("digest", Text),
    Column("changed_at", Moment, index=True),  # when its source text was last found to be new
    Column("shop", Text, nullable=False, server_default=MAIN),  # as its key says
    UniqueConstraint("key", "kind"),
    Index("resources_kind_idx", "kind", "id"),
    sqlite_autoincrement=True,
)

# `Item.status_group`, in SQL.
STATUS_GROUP = case({MAIN: ""}, value=resources.c.shop, else_=resources.c.shop + MARK) + case(
    {Kind.CATEGORY: CATEGORY_GROUP, Kind.PRODUCT: resources.c.status},
    value=resources.c.kind,
    else_=resources.c.kind + ":" + resources.c.status,
)

sources = Table(
    "sources",
    metadata,
    _resource_id(),
    Column("field", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("context", Text, nullable=False),
    Column("reference", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# `domain.field.states.Translation` describes the columns.
translations = Table(
    "field_translations",
    metadata,
    _resource_id(),
    Column("language", Text, primary_key=True),
    Column("field", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("state", "fingerprint", "context", "engine")),
    *(Column(name, Boolean, nullable=False) for name in ("due", "draft", "outdated")),
    *(Column(name, Text) for name in ("holds", "findings", "whole", "earlier_whole")),
    *(Column(name, Text) for name in ("published", "published_for", "superseded")),
    *(Column(name, Text, nullable=False) for name in ("text", "lines")),
    *(Column(name, Text) for name in ("suggestion", "stand_in", "live_text", "live_source")),
)

# The translations of what a shop or a file no longer has. They return if it does.
deleted_resources = Table(
    "deleted_resources",
    metadata,
    Column("key", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("translations", Text, nullable=False),
)

sentences = Table(
    "sentences",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("reach", Integer, nullable=False),  # the fields that hold it
    Column("context", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("key", Id),  # the id of its words alone, if it has a context
    Index("sentences_reach_idx", "reach", "id"),
    partial_index("sentences_key_idx", "key IS NOT NULL", "key"),
)

sentence_uses = Table(
    "sentence_uses",
    metadata,
    Column("resource_id", Id, primary_key=True),
    Column("sentence_id", Id, primary_key=True),
    Column("fields", Integer, nullable=False),  # 0: a sentence there has taken its place
    Index("sentence_uses_sentence_idx", "sentence_id", "resource_id"),
    sqlite_with_rowid=False,
)

# How many fields of a language keep their own text for a sentence, whatever is said for all.
pinned_sentences = Table(
    "pinned_sentences",
    metadata,
    Column("language", Text, primary_key=True),
    Column("key", Id, primary_key=True),
    Column("context", Text, primary_key=True),
    Column("fields", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# `domain.field.wordings` describes these two. No row is ever deleted.
changes = Table(
    "changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Moment, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("via", "by", "about", "language")),
    Column("sentences", Integer, nullable=False),
    *(Column(name, Id) for name in ("undoes", "undone_by")),
)

wordings = Table(
    "wordings",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("change", Id, ForeignKey("changes.id"), index=True),
    Column("at", Moment, nullable=False),
    Column("key", Id, nullable=False),
    Column("nth", Integer, nullable=False),
    *(Column(name, Boolean, nullable=False) for name in ("everywhere", "unsure", "from_shop")),
    *(Column(name, Text, nullable=False) for name in ("language", "said", "fingerprint", "source")),
    *(Column(name, Text) for name in ("resource_kind", "resource_key", "field", "context", "hold")),
    *(Column(name, Text) for name in ("seen", "submission", "replaced_author", "replaced", "text")),
    Column("shop", Text, nullable=False, server_default=""),
    Index("wordings_sentence_idx", "language", "key"),
    Index("wordings_place_idx", "resource_key", "language"),
    Index("wordings_recent_idx", "language", "said", "everywhere", "id"),
)

# Changes that have not reached the whole catalog yet.
markings = Table(
    "markings",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("languages", JSON),  # that it can affect; null for all
    Column("most_fields", Integer),  # that it can affect, if that is known
    Column("after_id", Id, nullable=False),  # resources up to this one are done
    Column("last_id", Id, nullable=False),
    sqlite_autoincrement=True,
)

translation_status = Table(
    "translation_status",
    metadata,
    _resource_id(),
    Column("language", Text, primary_key=True),
    Column("status_group", Text, nullable=False),  # see `domain.catalog.kinds`
    Column("due_since", Moment),  # set while an engine has work to do here
    *(Column(name, Integer, nullable=False) for name in FIELD_COUNTS),
    Column("review_since", Moment),  # set while a field waits in review
    Column("failing", Integer, nullable=False, server_default="0"),  # 1: due, and its job failed
    partial_index(
        "translation_status_due_idx",
        "due_since IS NOT NULL",
        "language",
        "status_group",
        "due_since",
        "resource_id",
    ),
    partial_index("translation_status_review_idx", "review > 0", "language", "resource_id"),
    partial_index(
        "translation_status_review_since_idx",
        "review_since IS NOT NULL",
        "language",
        "status_group",
        "review_since",
    ),
    partial_index("translation_status_unpublished_idx", "unpublished > 0", "resource_id"),
)

translation_counts = Table(
    "translation_counts",
    metadata,
    Column("language", Text, primary_key=True),
    Column("status_group", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("resources", "due", *FIELD_COUNTS)),
    Column("failing", BigInteger, nullable=False, server_default="0"),
)

# Only unfinished jobs: one that ends is deleted and counted.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Id, primary_key=True),
    _resource_id(primary_key=False),
    Column("language", Text, nullable=False),
    *claim_columns(LONGEST_SNOOZE),
    Column("stopped", Boolean, nullable=False, server_default=false()),  # it makes no more calls
    UniqueConstraint("resource_id", "language"),
    sqlite_autoincrement=True,  # a late message must never name a newer job
)

failures = Table(
    "failures",
    metadata,
    _resource_id(),
    Column("language", Text, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("retry_at", Moment, nullable=False),
    Column("error", Text, nullable=False),
)

EARLIER_ANSWER = "earlier AND answer IS NOT NULL"
memory = Table(
    "memory",
    metadata,
    Column("key", Text, primary_key=True),
    Column("answer", Text),
    Column("token", Text),  # the claim that is paying for the answer right now
    Column("earlier", Boolean, nullable=False, server_default=true()),  # from release 0.1.0
    partial_index("memory_earlier_idx", EARLIER_ANSWER, "key"),
)

glossary = Table(
    "glossary",
    metadata,
    Column("term", Text, primary_key=True),
    Column("language", Text, primary_key=True),  # empty: every language
    Column("translation", Text),  # none: keep the term as it is
    Column("vendor", Boolean, nullable=False),
    Column("removed", Boolean, nullable=False),  # so that an import does not bring a vendor back
)

# Characters sent to a paid engine, by UTC day.
usage = Table(
    "usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("characters", BigInteger, nullable=False),
    Column("wanted", BigInteger, nullable=False),  # the size of the last segment that did not fit
    # Also counted under another date, since the clock jumped.
    Column("moved", BigInteger, nullable=False, server_default="0"),
)

# The date that each machine's budget is counted under, and when that day truly ends.
budget_days = Table(
    "budget_days",
    metadata,
    Column("boot", Text, primary_key=True),
    Column("day", Date, nullable=False),
    Column("ends_at_uptime", BigInteger, nullable=False),
)

exports = Table("exports", metadata, Column("digest", Text, primary_key=True))

column_choices = Table(
    "column_choices",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # the highest is the newest
    Column("key", Text, nullable=False),
    Column("texts", JSON, nullable=False),
)
