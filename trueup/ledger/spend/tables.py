"""The ad-spend loop's tables. The views over them are in the migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Date,
    ForeignKeyConstraint,
    Integer,
    Table,
    Text,
    bindparam,
    false,
)

from domain.spend.values import Part, PartState, Span
from trueup.ledger.tables import Id, Moment, claim_columns, metadata

FIGURES = ("cost_micros", "sales_micros", "impressions", "clicks", "orders")
DAY_FLAGS = ("complete", "provisional", "mismatch", "unavailable")


# Building a statement takes longer than running it, so the frequent ones are built once. These two
# then take no value, and the statement is run with a Part's or a Span's fields.
def of_part(its: Table, part: Part | None = None) -> list[ColumnElement[bool]]:
    """Return the conditions that select one part's rows of a table."""
    network, account_id, name = part or map(bindparam, Part._fields)
    return [its.c.network == network, its.c.account_id == account_id, its.c.part == name]


def within(its: Table, span: Span | None = None) -> ColumnElement[bool]:
    first, last = (span.first, span.last) if span is not None else map(bindparam, ("first", "last"))
    return its.c.day.between(first, last)


def _figures() -> list[Column[Any]]:
    return [Column(name, BigInteger, nullable=False) for name in FIGURES]


def _account_key() -> ForeignKeyConstraint:
    accounts = ["spend_accounts.network", "spend_accounts.id"]
    return ForeignKeyConstraint(["network", "account_id"], accounts)


spend_networks = Table(
    "spend_networks",
    metadata,
    Column("network", Text, primary_key=True),
    # Whether the workers had its credentials at their last pass. The page may run without any.
    Column("configured", Boolean, nullable=False),
    Column("first_run_at", Moment),
    Column("first_day", Date),  # earlier days are not holes
    Column("scheduled_hour", Moment),
    Column("nightly_day", Date),
    Column("last_pass_at", Moment),
    Column("last_dispatched", Date),
    Column("listed_on", Date),  # when all of its accounts were last listed
    Column("listing_problem", Text, nullable=False, server_default=""),
    Column("expiries", JSON, nullable=False, server_default="[]"),
)

spend_tokens = Table(
    "spend_tokens",
    metadata,
    Column("network", Text, primary_key=True),
    Column("encrypted", Text, nullable=False),  # the latest refresh token, where it rotates
)

spend_accounts = Table(
    "spend_accounts",
    metadata,
    Column("network", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("country", Text, nullable=False),
    Column("account_type", Text, nullable=False),
    Column("currency", Text, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("parts", JSON, nullable=False),
    Column("route", Text, nullable=False),
    Column("no_spend", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("imported", Boolean, nullable=False, server_default=false()),
    Column("listed", Boolean, nullable=False),
    Column("retired", Boolean, nullable=False),
    Column("first_day", Date),
    Column("unread_since", Date),
)

spend_reports = Table(
    "spend_reports",
    metadata,
    Column("id", Id, primary_key=True),
    Column("network", Text, nullable=False),
    Column("parts", JSON, nullable=False),  # pairs of an account's id and a part's name
    Column("first_day", Date, nullable=False),
    Column("last_day", Date, nullable=False, index=True),
    Column("trigger", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("remote_id", Text),
    Column("requested_at", Moment),
    Column("finished_at", Moment),
    Column("error", Text),
    Column("row_count", Integer),
    Column("setbacks", Integer, nullable=False, server_default="0"),
    Column("refusals", Integer, nullable=False, server_default="0"),
    Column("split_from", Id),  # the report that was first asked for, and then cut in two
    *claim_columns(),
)

# The days that a person asked for, until they are whole.
spend_asked = Table(
    "spend_asked",
    metadata,
    Column("network", Text, primary_key=True),
    Column("day", Date, primary_key=True),
)

# How many of a day's parts a person knows to be past the network's retention.
spend_losses = Table(
    "spend_losses",
    metadata,
    Column("network", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("parts", Integer, nullable=False),
    # Those that they accepted, so that the month can close. A backfill only tells of a loss.
    Column("accepted", Integer, nullable=False, server_default="0"),
)

# Coverage, apart from the rows so that zero spend differs from never fetched, and their totals.
spend_parts = Table(
    "spend_parts",
    metadata,
    Column("network", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("account_id", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("coverage", Text, nullable=False),
    Column("requested_at", Moment, nullable=False),
    Column("provisional", Boolean, nullable=False),
    Column("mismatch", Boolean, nullable=False),
    Column("currency", Text, nullable=False, server_default=""),  # its account's, at the time
    Column("campaigns", Integer, nullable=False),
    *_figures(),
    Column("remainder_micros", BigInteger, nullable=False),
    Column("unknown_costs", Integer, nullable=False),
    # Campaigns whose sales or counts were out of range, and are stored as zero.
    Column("odd_figures", Integer, nullable=False, server_default="0"),
    _account_key(),
    sqlite_with_rowid=False,
)

HAS_ROWS = spend_parts.c.coverage.in_([PartState.STORED, PartState.PARTIAL])

# Each day that has a part, as `days.judge` found it. The view `ad_spend_days` reads it.
spend_days = Table(
    "spend_days",
    metadata,
    Column("network", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    *(Column(flag, Boolean, nullable=False) for flag in DAY_FLAGS),
    Column("requested_at", Moment, nullable=False),  # its latest part's
)

spend_rows = Table(
    "spend_rows",
    metadata,
    Column("network", Text, primary_key=True),
    Column("account_id", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("campaign_id", Text, primary_key=True),
    Column("campaign_name", Text, nullable=False),
    Column("campaign_status", Text, nullable=False),
    Column("currency", Text, nullable=False),
    *_figures(),
    sqlite_with_rowid=False,
)

# Each time that a stored cost moved.
spend_changes = Table(
    "spend_changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("network", Text, nullable=False),
    Column("account_id", Text, nullable=False),
    Column("part", Text, nullable=False),
    Column("day", Date, nullable=False, index=True),
    Column("currency", Text, nullable=False, server_default=""),
    Column("old_micros", BigInteger, nullable=False),
    Column("new_micros", BigInteger, nullable=False),
    Column("at", Moment, nullable=False),
    _account_key(),
)

# Every campaign's sums over a run of days. It is a cache of `spend_rows`, and may be emptied.
spend_summaries = Table(
    "spend_summaries",
    metadata,
    Column("id", Id, primary_key=True),
    Column("first_day", Date, nullable=False),
    Column("last_day", Date, nullable=False),
    Column("rates", Text, nullable=False),  # a digest of those that it was converted at
    Column("campaigns", Text, nullable=False),  # JSON
    Column("accounts", Text),  # JSON: each account's days. Only a month's summary has them
)

# A month that a person asked to close. It is waiting while it has no statement and no problem.
spend_closings = Table(
    "spend_closings",
    metadata,
    Column("month", Date, primary_key=True),
    Column("currency", Text, nullable=False),
    Column("report_ids", JSON, nullable=False),
    Column("problem", Text),
    Column("by", Text, nullable=False, server_default=""),
    Column("statement", Text),  # JSON, never changed once it is there
    Column("sheets", Text),  # JSON: its tables, for downloads
)

# The statements of months that were opened again.
spend_reopened = Table(
    "spend_reopened",
    metadata,
    Column("id", Id, primary_key=True),
    Column("month", Date, nullable=False),
    Column("at", Moment, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("by", "statement", "sheets")),
)

# A campaign counts in the first of these that it fits.
spend_groups = Table(
    "spend_groups",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("accounts", JSON, nullable=False),
    Column("campaigns", JSON, nullable=False),
)

# The ECB's rates for each day, in units for one euro. A stored day is never replaced.
exchange_rates = Table(
    "exchange_rates",
    metadata,
    Column("simulated", Boolean, nullable=False),
    Column("day", Date, primary_key=True),
    Column("rates", JSON, nullable=False),
)

# One row: the last try to fetch them.
rate_fetches = Table(
    "rate_fetches",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("tried_at", Moment, nullable=False),
    Column("problem", Text, nullable=False),
    Column("final", Date),  # no rate is still to be published for a day up to this one
)
