"""Spend by day, read from the totals that are kept beside the rows. Currencies stay apart."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from itertools import compress, groupby
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Connection, Row, cast, func, or_, select

from domain.spend.caveats import Lack
from domain.spend.periods import months
from domain.spend.totals import AccountDay, PartTotal, Restatement
from domain.spend.values import Part, Span, from_micros
from trueup.ledger.spend import accounts
from trueup.ledger.spend.tables import (
    HAS_ROWS,
    spend_accounts,
    spend_changes,
    spend_parts,
    spend_summaries,
    within,
)

_parts, _accounts = spend_parts.c, spend_accounts.c
PART_ORDER = _parts.day, _parts.network, _parts.account_id, _parts.part


def by_part(connection: Connection, span: Span) -> list[PartTotal]:
    """Return a total for each day and part that was stored, oldest first."""
    query = select(spend_parts, _accounts.simulated).join(spend_accounts)
    query = query.where(HAS_ROWS, within(spend_parts, span)).order_by(*PART_ORDER)
    return list(map(_part_total, connection.execute(query)))


def _part_total(row: Row[Any]) -> PartTotal:
    its = {str(name): value for name, value in row._asdict().items()}
    its |= {name: from_micros(its[f"{name}_micros"]) for name in ("cost", "sales", "remainder")}
    return msgspec.convert(its | {"profile_id": row.account_id, "ad_product": row.part}, PartTotal)


def by_product(connection: Connection, span: Span) -> dict[tuple[str, ...], Decimal]:
    """Return the cost of each network, currency and ad product that has anything stored."""
    key = (_parts.network, _parts.currency, _parts.part)
    query = select(func.sum(_parts.cost_micros), *key).where(HAS_ROWS, within(spend_parts, span))
    rows = connection.execute(query.group_by(*key))
    return {tuple(its): from_micros(int(micros)) for micros, *its in rows}


def by_account(connection: Connection, span: Span) -> list[AccountDay]:
    """Return a line for each day and account that has anything stored, oldest first."""
    c = spend_summaries.c
    inside = c.first_day >= span.first, c.last_day <= span.last, c.accounts.is_not(None)
    one_a_month = select(func.min(c.id)).where(*inside).group_by(c.first_day).correlate(None)
    kept = dict(
        connection.execute(select(c.first_day, c.accounts).where(c.id.in_(one_a_month))).all()
    )
    lines: list[AccountDay] = []
    for is_kept, run in groupby(months(span), key=lambda month: month.first in kept):
        its = list(run)
        if not is_kept:
            lines += _summed(connection, Span(its[0].first, its[-1].last))
        for month in its if is_kept else ():
            lines += msgspec.json.decode(kept[month.first], type=list[AccountDay])
    return lines


def _summed(connection: Connection, span: Span) -> list[AccountDay]:
    key = (_parts.day, _parts.network, _parts.account_id, _parts.currency)
    names = ("cost_micros", "sales_micros", "clicks", "orders")
    sums = (cast(func.sum(_parts[name]), BigInteger) for name in names)
    query = select(*key, *sums).where(HAS_ROWS, within(spend_parts, span)).group_by(*key)
    return sorted(AccountDay(*row) for row in connection.execute(query).all())


def currencies(connection: Connection, span: Span) -> set[str]:
    query = select(_parts.currency).distinct().where(HAS_ROWS, within(spend_parts, span))
    return set(connection.scalars(query))


def lacking(connection: Connection, span: Span) -> dict[tuple[Part, Lack], set[date]]:
    """Return the days on which each part lacks some campaign's figure."""
    lacks = {Lack.COSTS: _parts.unknown_costs > 0, Lack.ODD_FIGURES: _parts.odd_figures > 0}
    query = select(*PART_ORDER, *lacks.values())
    found: dict[tuple[Part, Lack], set[date]] = defaultdict(set)
    for day, network, account_id, name, *has in connection.execute(
        query.where(or_(*lacks.values()), within(spend_parts, span))
    ):
        for lack in compress(lacks, has):
            found[Part(network, account_id, name), lack].add(day)
    return found


def changes(connection: Connection, span: Span, latest: int | None = None) -> list[Restatement]:
    """Return each time that the cost of a day in `span` moved, or the `latest`, oldest first."""
    c = spend_changes.c
    what = (c.day, c.network, c.account_id, c.part, c.currency)
    # The ids come from the index alone, so that only the latest rows are read.
    ids = select(c.id).where(c.day.between(span.first, span.last)).order_by(c.id.desc())
    query = (
        select(*what, c.old_micros, c.new_micros, c.at)
        .where(c.id.in_(ids.limit(latest).correlate(None)))
        .order_by(c.id)
    )
    return [
        Restatement(day, network, id, part, currency, from_micros(old), from_micros(new), at)
        for day, network, id, part, currency, old, new, at in connection.execute(query)
    ]


def restated_days(connection: Connection, span: Span) -> set[date]:
    day = spend_changes.c.day
    return set(connection.scalars(select(day).distinct().where(day.between(span.first, span.last))))


def extent(connection: Connection) -> Span | None:
    """Return the span from the first day that has anything stored to the last."""
    ends = select(func.min(_parts.day), func.max(_parts.day)).where(HAS_ROWS)
    first, last = connection.execute(ends).one()
    return Span(first, last) if first else None


def always_empty(connection: Connection) -> set[Part]:
    """Return the optional parts that never had a row: no campaigns, or no right to use them."""
    key = (_parts.network, _parts.account_id, _parts.part)
    query = select(*key).where(HAS_ROWS).group_by(*key).having(func.max(_parts.campaigns) == 0)
    terms = (each for account in accounts.read(connection) for each in account.terms.items())
    optional = {part for part, its in terms if its.optional}
    return optional & {Part(*row) for row in connection.execute(query)}
