"""Spend by campaign: the stored rows, their sums over a period, and the groups.

Converting every campaign's every day takes seconds for a year, so sums can be kept as summaries.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from hashlib import sha256
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select, text

from domain.spend.periods import is_month, months
from domain.spend.rates import Conversion
from domain.spend.totals import CampaignSum, SpendGroup, by_campaign
from domain.spend.values import Part, Span
from trueup.ledger.spend import totals
from trueup.ledger.spend.tables import (
    of_part,
    spend_groups,
    spend_parts,
    spend_rows,
    spend_summaries,
    within,
)

_rows, _kept = spend_rows.c, spend_summaries.c
BATCH = 2_000
ODD_SUMMARIES_KEPT = 40  # of periods that are not a month
_ITS = [_kept[name] == bindparam(name) for name in ("first_day", "last_day", "rates")]
SUMMARY, SUMMARY_ID = select(_kept.campaigns).where(*_ITS), select(_kept.id).where(*_ITS)
SUMS = """
WITH factors (day, factor) AS (VALUES {days})
SELECT campaign_id, max(factors.day || campaign_name),
       CAST(sum(cost_micros * CAST(factor AS {exact})) AS {exact}),
       CAST(sum(sales_micros * CAST(factor AS {exact})) AS {exact}),
       CAST(sum(clicks) AS bigint), CAST(sum(orders) AS bigint)
FROM factors CROSS JOIN spend_rows r
WHERE r.day = date(factors.day) AND network = :network AND account_id = :account_id AND part = :name
GROUP BY campaign_id
"""


def stored_days(connection: Connection, span: Span) -> dict[tuple[Part, str], list[date]]:
    """Return the days of `span` on which each part has rows, by their currency."""
    c, found = spend_parts.c, defaultdict(list)
    query = select(c.network, c.account_id, c.part, c.currency, c.day).order_by(c.day)
    for *part, currency, day in connection.execute(
        query.where(within(spend_parts, span), c.campaigns > 0)
    ):
        found[Part(*part), currency].append(day)
    return dict(sorted(found.items()))


def rows(connection: Connection, part: Part, days: Sequence[date]) -> Iterator[Sequence[Any]]:
    """Stream a part's rows by day."""
    names = ("day", "campaign_id", "campaign_name", "cost_micros", "sales_micros", "impressions")
    query = select(*(_rows[name] for name in names), _rows.clicks, _rows.orders)
    query = query.where(*of_part(spend_rows, part), _rows.day.in_(days))
    ordered = query.order_by(_rows.day, _rows.campaign_id)
    yield from connection.execute(ordered.execution_options(yield_per=BATCH))


def sums(connection: Connection, span: Span, conversion: Conversion) -> list[CampaignSum]:
    """Return each campaign's sums, with each day converted at its own rate."""
    if kept := connection.scalar(SUMMARY, _key(span, conversion)):
        return msgspec.json.decode(kept, type=list[CampaignSum])
    if len(pieces := months(span)) > 1:
        return by_campaign(chain.from_iterable(sums(connection, it, conversion) for it in pieces))
    return by_campaign(_from_rows(connection, span, conversion))


def is_summarised(connection: Connection, span: Span, conversion: Conversion) -> bool:
    return bool(connection.scalar(SUMMARY_ID, _key(span, conversion)))


def summarise(connection: Connection, span: Span, conversion: Conversion) -> None:
    """Keep the sums of `span` until its rows or its rates change. Write under `Topic.SPEND`."""
    if is_summarised(connection, span, conversion):
        return
    found = msgspec.json.encode(sums(connection, span, conversion)).decode()
    lines = msgspec.json.encode(totals.by_account(connection, span)) if is_month(span) else None
    kept = {"campaigns": found, "accounts": lines and lines.decode()}
    connection.execute(spend_summaries.insert(), _key(span, conversion) | kept)
    every = connection.execute(select(_kept.id, _kept.first_day, _kept.last_day))
    odd = sorted(id for id, *ends in every if not is_month(Span(*ends)))
    connection.execute(spend_summaries.delete().where(_kept.id.in_(odd[:-ODD_SUMMARIES_KEPT])))


def forget(connection: Connection, span: Span) -> None:
    """Drop the summaries that include these days. Call it in the write that changed their rows."""
    overlap = _kept.first_day <= span.last, _kept.last_day >= span.first
    connection.execute(spend_summaries.delete().where(*overlap))


def groups(connection: Connection) -> list[SpendGroup]:
    rows = connection.execute(select(spend_groups).order_by(spend_groups.c.id))
    return [SpendGroup(*fields) for _, *fields in rows]


def save_groups(connection: Connection, all_groups: Sequence[SpendGroup]) -> None:
    connection.execute(spend_groups.delete())
    for group in all_groups:
        connection.execute(spend_groups.insert().values(asdict(group)))


def _key(span: Span, conversion: Conversion) -> dict[str, object]:
    """Without rates, the sums are those as billed, whichever currency was asked for."""
    rates = [rate[:3] for day in span for rate in conversion.by_day.get(day, ())]
    digest = sha256(msgspec.json.encode([rates and conversion.currency, rates])).hexdigest()
    return {"first_day": span.first, "last_day": span.last, "rates": digest}


def _from_rows(connection: Connection, span: Span, conversion: Conversion) -> Iterator[CampaignSum]:
    for (part, currency), days in stored_days(connection, span).items():
        factors = defaultdict(list)  # by the currency that the day is shown in
        for day in days:
            shown, factor = conversion.on(day, currency)
            factors[shown].append(f"('{day}', {factor:f})")
        for shown, its in factors.items():
            exact = "bigint" if shown == currency else "float"
            query = SUMS.format(days=", ".join(its), exact=exact)
            for id, *figures in connection.execute(text(query), part._asdict()).all():
                yield CampaignSum(part.network, part.account_id, id, shown, *figures)
