"""A statement as flat records, for the command's JSON and CSV and for the downloads."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from typing import IO, Any

from sqlalchemy import Connection

from domain.errors import InputError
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

FLAGS = ("complete", "state", "gaps", "provisional", "left_out", "simulated", "rates")
SALES = ("sales", "return_on_spend")
ACCOUNT = ("network", "profile_id", "account")
CAMPAIGN = (*ACCOUNT, "campaign_id", "campaign_name")
# A table of every campaign on every day, which only a CSV file is large enough for.
DETAIL = "detail"
COLUMNS: dict[str, tuple[str, ...]] = {
    Breakdown.TOTAL: ("from", "to", "currency", "cost", *FLAGS),
    Breakdown.MONTH: ("month", "from", "to", "currency", "cost", *FLAGS),
    Breakdown.DAY: ("day", "currency", "cost", *FLAGS),
    Breakdown.NETWORK: ("network", "currency", "cost", *SALES, *FLAGS),
    Breakdown.ACCOUNT: (*ACCOUNT, "currency", "cost", *SALES, *FLAGS),
    Breakdown.CAMPAIGN: (*CAMPAIGN, "currency", "cost", *SALES, *FLAGS),
    "changes": ("day", "network", "profile_id", "ad_product", "currency", "old", "new", "at"),
    "rates": ("day", "currency", "into", "rate", "rate_date", "quoted"),
    "notes": ("note",),
    DETAIL: (
        *("day", *ACCOUNT, "ad_product", "campaign_id", "campaign_name", "currency", "cost"),
        *("sales", "impressions", "clicks", "orders", "into", "rate", "rate_date", "rate_source"),
        *("complete", "state", "simulated"),
    ),
}


def sheet(connection: Connection, statement: Statement, name: str) -> list[Record]:
    """Return the table with this name in COLUMNS. The detail has a function of its own."""
    match name:
        case "changes":
            return [vars(change) for change in totals.changes(connection, statement.span)]
        case "rates":
            return [_rate(rate, statement) for rate in statement.conversion.rates.values()]
        case "notes":
            return [{"note": note} for note in notes(connection, statement)]
        case Breakdown.CAMPAIGN:
            statement = statements.with_campaigns(connection, statement)
    return _totals(statement, Breakdown(name))


def sheets(connection: Connection, statement: Statement) -> dict[str, list[Record]]:
    return {str(name): sheet(connection, statement, name) for name in COLUMNS if name != DETAIL}


def notes(connection: Connection, statement: Statement) -> list[str]:
    closed = closings.closed(connection, statement.span)
    return [*statement.notes, *(month.described(statement.lines) for month in closed)]


def detail(connection: Connection, statement: Statement) -> Iterator[tuple[object, ...]]:
    """Stream each stored row in its own currency, with the rate that converts it."""
    for (part, currency), days in campaigns.stored_days(connection, statement.span).items():
        network, account_id, product = part
        account = (network, account_id, statement.accounts[network, account_id].name, product)
        about = dict(_about_days(statement, part, currency))
        rows = campaigns.rows(connection, part, days)
        for day, id, name, cost, sales, *counts in rows:
            amounts = from_micros(cost), from_micros(sales)
            yield (day, *account, id, name, currency, *amounts, *counts, *about[day])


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
    return {
        "day": rate.day,
        "currency": rate.currency,
        "into": statement.conversion.currency,
        "rate": _shown(rate),
        "rate_date": rate.published,
        "quoted": rate.quoted,
    }


def _totals(statement: Statement, by: Breakdown) -> list[Record]:
    about_rates = ". ".join(filter(None, [*statement.unconverted, statement.conversion.credit]))

    @cache
    def flags(caveats: Caveats) -> Record:
        said = ("; ".join(caveats.sentences(flag)) for flag in Flag)
        values = (caveats.complete, caveats.state, *said, statement.simulated, about_rates)
        return dict(zip(FLAGS, values, strict=True))

    found = (_figures(statement, total) | flags(total.caveats) for total in statement.totals(by))
    return [{column: record[column] for column in COLUMNS[by]} for record in found]


def _figures(statement: Statement, total: Total) -> Record:
    span, network, account_id, campaign_id = total.scope
    return {
        "from": span.first,
        "to": span.last,
        "month": f"{span.first:%Y-%m}",
        "day": span.first,
        "network": network,
        "profile_id": account_id,
        "account": account_id and statement.accounts[network, account_id].name,
        "campaign_id": campaign_id,
        "campaign_name": total.campaign_name,
        "currency": total.currency,
        "cost": total.cost,
        "sales": total.sales,
        "return_on_spend": total.return_on_spend,
    }


def current(services: Services, span: Span, currency: str) -> Sheets:
    """Return all of the period's tables as they stand."""
    with services.database.snapshot() as connection:
        return sheets(connection, statements.read(connection, services, span, currency))


def recorded(services: Services, month: Span) -> Sheets:
    """Return a closed month's tables as they were when it was closed."""
    with services.database.read() as connection:
        if found := closings.sheets(connection, month.first):
            return found
    raise InputError(f"{period_name(month)} has not been closed")


def as_csv(columns: Iterable[str], found: Iterable[Record], ending: str = "\r\n") -> Iterator[str]:
    names = list(columns)
    return csv_chunks(names, ([record.get(name) for name in names] for record in found), ending)


def as_workbook(file: IO[bytes], found: Sheets) -> None:
    tables = {
        name: (COLUMNS[name], [[record.get(column) for column in COLUMNS[name]] for record in its])
        for name, its in found.items()
    }
    write_workbook(file, tables)


def table(services: Services, span: Span, currency: str, name: str) -> Iterator[str]:
    """Stream one of the period's tables as CSV."""
    with services.database.snapshot() as connection:
        statement = statements.read(connection, services, span, currency)
        if name == DETAIL:
            yield from csv_chunks(COLUMNS[name], detail(connection, statement))
            return
        found = sheet(connection, statement, name)
    yield from as_csv(COLUMNS[name], found)
