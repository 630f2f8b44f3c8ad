"""What is remembered about a live shop, beside the catalog that was read from it."""

from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, Table, Text

from trueup.ledger.tables import Id, Moment, metadata, partial_index
from trueup.ledger.translation import tables

# Whoever holds the claim on a shop's row is the only one to read or write that shop.
shop = Table(
    "shop",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False, server_default="main"),
    Column("progress", Text, nullable=False),
    Column("token", Text),
    Column("send_at", Moment),  # the end of the lease, by the name that `ledger.claims` knows
)

# Resources that may have changed in the shop, until they are read.
shop_changes = Table(
    "shop_changes",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("list", "finder", "key")),
    Column("position", Integer, nullable=False),
    Index("shop_changes_order_idx", "list", "finder", "position"),
)

shop_checksums = Table(
    "shop_checksums",
    metadata,
    Column("list", Text, primary_key=True),
    Column("sums", Text, nullable=False),  # of its last scan, in the shop's own form
)

shop_handles = Table(
    "shop_handles",
    metadata,
    Column("key", Text, primary_key=True),
    Column("language", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("handle", Text, nullable=False, index=True),
)

shop_resources = Table(
    "shop_resources",
    metadata,
    Column(
        "resource_id",
        Id,
        ForeignKey(tables.resources.c.id, ondelete="CASCADE"),
        primary_key=True,
    ),
    Column("digest", Text),  # of all that was last read, so that reading it again writes nothing
    Column("languages", Text),  # those that it was last read in, each between spaces
    Column("missing_since", Moment),
    Column("unconfirmed", JSON(none_as_null=True)),  # noted before a write, in case of a crash
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("retry_at", Moment),
    Column("error", Text),
    *(
        partial_index(f"shop_resources_{name}_idx", f"{name} IS NOT NULL", name)
        for name in ("missing_since", "retry_at")
    ),
)

shop_parts = Table(
    "shop_parts",
    metadata,
    Column("key", Text, primary_key=True),
    Column(
        "resource_id",
        Id,
        ForeignKey(tables.resources.c.id, ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
)
