"""A statement as flat records, for the command's JSON and CSV and for the downloads."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache
from typing import IO, Any

from sqlalchemy import Connection

from domain.spend.caveats import Caveats, Flag
from domain.spend.periods import period_name
from domain.spend.rates import Rate
from domain.spend.statement import Breakdown, Statement, Total
from domain.spend.values import Part, Span, from_micros
from trueup.app.services import Services
from trueup.app.spend import statements
from trueup.ledger.spend import campaigns, closings, totals
from trueup.ledger.spend.closings import Sheets
from trueup.providers.files.figures import csv_chunks, write_workbook

Record = dict[str, Any]

FLAGS = ("complete", "state", "gaps", "provisional", "left_out", "simulated", "rates", "not_read")
SALES = ("sales", "return_on_spend")
RESULTS = ("clicks", "cost_per_click", "orders", "cost_per_order")
BEFORE = ("cost_before", "complete_before", "state_before", "from_before", "to_before")
ACCOUNT = ("network", "profile_id", "account")
CAMPAIGN = (*ACCOUNT, "campaign_id", "campaign_name")
COST = ("currency", "cost")
# A table of every campaign on every day, which only a CSV file is large enough for.
DETAIL = "detail"
COLUMNS: dict[str, tuple[str, ...]] = {
    Breakdown.TOTAL: ("from", "to", *COST, *FLAGS, *RESULTS),
    Breakdown.NETWORK: ("network", *COST, *SALES, *FLAGS, *RESULTS),
    Breakdown.ACCOUNT: (*ACCOUNT, *COST, *SALES, *FLAGS, *RESULTS, "country"),
    Breakdown.GROUP: ("group", *COST, *FLAGS, *RESULTS),
    Breakdown.CAMPAIGN: (*CAMPAIGN, *COST, *SALES, *FLAGS, *RESULTS, "country"),
    Breakdown.MONTH: ("month", "from", "to", *COST, *FLAGS, *RESULTS),
    Breakdown.WEEK: ("week", "from", "to", *COST, *FLAGS, *RESULTS),
    Breakdown.DAY: ("day", *COST, *FLAGS, *RESULTS),
    "changes": ("day", "network", "profile_id", "ad_product", "currency", "old", "new", "at"),
    "rates": ("day", "currency", "into", "rate", "rate_date", "quoted"),
    "notes": ("note",),
    DETAIL: (
        *("day", *ACCOUNT, "ad_product", "campaign_id", "campaign_name", "currency", "cost"),
        *("sales", "impressions", "clicks", "orders", "into", "rate", "rate_date", "rate_source"),
        *("complete", "state", "simulated"),
    ),
}


def columns(name: str, *, compare: bool = False) -> tuple[str, ...]:
    return COLUMNS[name] + (BEFORE if compare and name in list(Breakdown) else ())


def sheet(connection: Connection, statement: Statement, name: str) -> list[Record]:
    """Return the table with this name in COLUMNS. The detail has a function of its own."""
    match name:
        case "changes":
            return [vars(change) for change in totals.changes(connection, statement.span)]
        case "rates":
            return [_rate(rate, statement) for rate in statement.conversion.rates.values()]
        case "notes":
            return [{"note": it} for it in statement.notes + closed_months(connection, statement)]
    return of_totals(statement, Breakdown(name), statement.totals(Breakdown(name)))


def sheets(connection: Connection, statement: Statement) -> Sheets:
    whole = statements.with_campaigns(connection, statement)
    skipped = (DETAIL,) if whole.groups else (DETAIL, Breakdown.GROUP)
    return {str(name): sheet(connection, whole, name) for name in COLUMNS if name not in skipped}


def closed_months(connection: Connection, statement: Statement) -> list[str]:
    """Say of each closed month in the period how far it has moved."""
    closed = closings.closed(connection, statement.span)
    return [month.described(month.adjusted_by(statement.lines)) for month in closed]


def detail(connection: Connection, statement: Statement) -> Iterator[tuple[object, ...]]:
    """Stream each stored row in its own currency, with the rate that converts it."""
    stored = campaigns.stored_days(connection, statement.span)
    for (part, currency), days in stored.items():
        account = (*part[:2], statement.accounts[part[:2]].name, part.name)
        about = dict(_about_days(statement, part, currency))
        for day, id, name, cost, sales, *counts in campaigns.rows(connection, part, days):
            amounts = from_micros(cost), from_micros(sales)
            yield (day, *account, id, name, currency, *amounts, *counts, *about[day])
    blank = [None] * 9  # its figures and its rate
    for lacking, part in statement.unfetched:
        its, flags = statement.accounts[part[:2]], (False, Flag.GAPS, statement.simulated)
        yield (lacking.day, *part[:2], its.name, part.name, "", "", its.currency, *blank, *flags)


def _about_days(
    statement: Statement, part: Part, currency: str
) -> Iterator[tuple[date, tuple[object, ...]]]:
    """Yield each day with the detail's last columns, which all of a part's campaigns share."""
    conversion = statement.conversion
    of_account = statement.caveats.of(part.network, part.account_id)
    bank = "simulated" if conversion.simulated else "European Central Bank"
    for day in statement.span:
        converts: tuple[object, ...] = (None,) * 4
        if rate := conversion.rates.get((day, currency)):
            source = f"{bank}: {rate.quoted}" if rate.published else rate.quoted
            converts = (conversion.currency, _shown(rate), rate.published, source)
        caveats = of_account.within(Span(day, day))
        yield day, (*converts, caveats.complete, caveats.state, statement.simulated)


def _shown(rate: Rate) -> Decimal:
    return round(rate.factor, 12)


def _rate(rate: Rate, statement: Statement) -> Record:
    into = statement.conversion.currency
    values = rate.day, rate.currency, into, _shown(rate), rate.published, rate.quoted
    return dict(zip(COLUMNS["rates"], values, strict=True))


def of_totals(statement: Statement, by: Breakdown, rows: Iterable[Total]) -> list[Record]:
    about_rates = ". ".join(filter(None, [*statement.unconverted, statement.conversion.credit]))

    @cache
    def flags(caveats: Caveats, network: str) -> Record:
        said = ("; ".join(caveats.sentences(flag)) for flag in Flag)
        values = (caveats.complete, caveats.state, *said, statement.simulated, about_rates)
        not_read = (it for name, it in statement.not_read.items() if network in ("", name))
        return dict(zip(FLAGS, (*values, ". ".join(not_read)), strict=True))

    def record(total: Total) -> Record:
        found = _figures(statement, total) | flags(total.caveats, total.scope.network)
        return {name: found[name] for name in COLUMNS[by]} | _before(total.before)

    return list(map(record, rows))


def _figures(statement: Statement, total: Total) -> Record:
    span, network, account_id, campaign_id, group = total.scope
    account = statement.accounts.get((network, account_id))
    return {
        "from": span.first,
        "to": span.last,
        "month": f"{span.first:%Y-%m}",
        "week": f"{span.first:%G-W%V}",
        "day": span.first,
        "network": network,
        "profile_id": account_id,
        "account": account and account.name,
        "country": account and account.country,
        "group": group,
        "campaign_id": campaign_id,
        **{name: getattr(total, name) for name in ("campaign_name", *COST, *SALES, *RESULTS)},
    }


def _before(total: Total | None) -> Record:
    if total is None:
        return {}
    caveats, span = total.caveats, total.scope.span
    values = total.cost, caveats.complete, caveats.state, span.first, span.last
    return dict(zip(BEFORE, values, strict=True))


def current(services: Services, question: statements.Question) -> Sheets:
    """Return all of the period's tables as they stand."""
    with services.database.snapshot() as connection:
        statement = statements.read(connection, services, question.span, question.currency)
        found = sheets(connection, statement)
        for by in (each for each in Breakdown if each in found and question.compare):
            asked = replace(question, by=by, search="")
            sides = statements.read_sides(connection, services, asked)
            answer = statements.answer_from(connection, asked, sides)
            found[by] = of_totals(answer.statement, by, answer.rows)
            if by is Breakdown.TOTAL:
                found["notes"] += [{"note": note} for note in answer.notes]
    return found


def as_csv(columns: Iterable[str], found: Iterable[Record], ending: str = "\r\n") -> Iterator[str]:
    names = list(columns)
    return csv_chunks(names, ([record.get(name) for name in names] for record in found), ending)


def as_workbook(file: IO[bytes], span: Span, found: Sheets) -> None:
    write_workbook(file, f"Ad spend, {period_name(span)}", found)


def table(services: Services, question: statements.Question, name: str) -> Iterator[str]:
    """Stream one of the period's tables as CSV."""
    if name in list(Breakdown):
        answer = statements.answer(services, replace(question, by=Breakdown(name)))
        found = of_totals(answer.statement, Breakdown(name), answer.rows)
        yield from as_csv(columns(name, compare=question.compare), found)
        return
    with services.database.snapshot() as connection:
        statement = statements.read(connection, services, question.span, question.currency)
        if name == DETAIL:
            yield from csv_chunks(COLUMNS[name], detail(connection, statement))
        else:
            yield from as_csv(COLUMNS[name], sheet(connection, statement, name))
