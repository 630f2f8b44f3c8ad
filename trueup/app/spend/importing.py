"""Stores spend from a file, for a network that trueup does not fetch from."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

from sqlalchemy import Connection

from domain.errors import InputError
from domain.plurals import count
from domain.spend import periods
from domain.spend.accounts import AdAccount, PartTerms, fetched_as
from domain.spend.rates import typed_currency
from domain.spend.rows import LONGEST_ID
from domain.spend.source import ReportRequest
from domain.spend.statement import amounts
from domain.spend.values import (
    DAY,
    CampaignDay,
    Span,
    from_micros,
    label,
    to_count,
    to_micros,
    to_sales,
)
from trueup.app.services import Services
from trueup.app.spend.report import BETWEEN_WRITES
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.spend import accounts, closings, overview, store, totals
from trueup.ledger.spend.staging import staged
from trueup.providers.files.spend_table import HEADINGS, SpendFile, SpendFileOptions, read_spend

__all__ = ["HEADINGS", "SpendFileOptions", "SpendImport", "apply", "forget", "plan"]

PART = PartTerms("ALL_CAMPAIGNS", kept_days=100 * 366, report_days=1, settle_days=0)
EARLIEST_ZONE = timedelta(hours=14)
# A longer run of days with no row is likelier a mistyped year than a pause.
LONGEST_PAUSE = 92 * DAY


@dataclass(frozen=True)
class SpendImport:
    """What a file would store."""

    file: SpendFile
    account: AdAccount
    span: Span
    rows: list[CampaignDay]
    replaces: dict[str, Decimal]  # the cost that is stored for these days, by currency
    notes: list[str]

    @property
    def cost(self) -> Decimal:
        return from_micros(sum(row.cost_micros or 0 for row in self.rows))

    @property
    def campaigns(self) -> int:
        return len({row.campaign_id for row in self.rows})

    def __str__(self) -> str:
        return (
            f"{amounts({self.account.currency: self.cost})} of {self.account} for {self.span},"
            f" in {count(self.campaigns, 'campaign')}"
            + (f", in place of {amounts(self.replaces)}" if self.replaces else "")
        )


def plan(
    services: Services,
    path: Path,
    name: str,
    options: SpendFileOptions,
    network: str,
    account_id: str = "",
    first: date | None = None,
    last: date | None = None,
) -> SpendImport:
    """Read the file, which the user knows by `name`. Nothing is stored."""
    today = (services.now() + EARLIEST_ZONE).date()
    with services.database.read() as connection:
        account = _account(connection, services, network, account_id)
    given = options.currency and typed_currency(options.currency)
    file = read_spend(path, name, replace(options, currency=given), today, account.currency)
    span = _span(name, sorted({day for day, _ in file.figures}), first, last, today)
    account = replace(account, currency=file.currency)
    try:
        rows = [_row(account, *key, its) for key, its in file.figures.items() if key[0] in span]
    except ValueError:
        raise InputError(f"{name} has a day's cost that is too large to be one") from None
    notes, replaces = list(file.notes), defaultdict[str, Decimal](Decimal)
    if outside := len(file.figures) - len(rows):
        if not rows:
            raise InputError(f"{name} has no row from {span.first} to {span.last}")
        notes.append(f"Left out, as they are outside {span}: {count(outside, 'row')}")
    whole_months = Span(span.first.replace(day=1), periods.month_of(span.last).last)
    with services.database.read() as connection:
        for line in totals.by_account(connection, span):
            if (line.network, line.account_id) == (account.network, account.id):
                replaces[line.currency] += from_micros(line.cost_micros)
        for closed in closings.closed(connection, whole_months):
            notes.append(f"{closed.month:%B %Y} is closed, so a change shows as an adjustment")
    if not last and span.last < whole_months.last < today:
        notes.append(
            f"The days after {span.last} stay gaps. If they had no spend, give"
            f" {whole_months.last} as the last day (--to)"
        )
    return SpendImport(file, account, span, rows, dict(replaces), notes)


def apply(services: Services, planned: SpendImport, by: str) -> None:
    """Replace the account's days. A large file takes several writes, each of whole days."""
    account, span = planned.account, planned.span
    with staged(planned.rows, ReportRequest(tuple(account.terms), span, (account,))) as rows:
        for piece in rows.pieces():
            if piece.first > span.first:
                services.sleep(BETWEEN_WRITES)
            with services.database.write(Topic.SPEND) as connection:
                first = min(span.first, accounts.first_stored(connection, account) or date.max)
                accounts.save(
                    connection, [replace(account, first_day=None if account.retired else first)]
                )
                store.overwrite(connection, rows, piece, services.now())
                if piece.last == span.last:
                    audit_log.add(connection, services.now(), by, f"Imported {planned}")


def forget(services: Services, network: str, account_id: str, span: Span, by: str) -> str:
    """Delete imported spend, and say what went."""
    with services.database.write(Topic.SPEND) as connection:
        every = accounts.read(connection, _network_name(network))
        chosen = [each for each in every if each.imported and account_id in ("", each.id)]
        if not chosen:
            raise InputError(f"nothing was imported for {f'{network} {account_id}'.strip()!r:.80}")
        days = sum(store.remove(connection, each, span.checked()) for each in chosen)
        said = f"Deleted {count(days, 'imported day')} of {' and '.join(map(str, chosen))}"
        audit_log.add(connection, services.now(), by, said)
    return said


def _network_name(typed: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", typed.lower()))
    if not 0 < len(name) <= 40:
        raise InputError("give the network a name of up to 40 letters, such as Pinterest")
    return name


def _account(connection: Connection, services: Services, network: str, id: str) -> AdAccount:
    name = _network_name(network)
    setup = overview.setup(connection, services.now(), services.ad_networks)
    connected = {each.network for each in setup.calendars.values() if each.first_day}
    if same := connected & fetched_as(name):
        raise InputError(
            f"{label(same.pop())} is connected, so trueup fetches its spend, and a file would count"
            " it twice. For spend that it does not fetch, choose another name"
        )
    known = {each.id: each for each in setup.accounts_of(name)}
    imported = [each.id for each in known.values() if each.imported]
    if not id.strip() and len(imported) > 1:
        raise InputError(
            f"{label(name)} has the accounts {', '.join(imported)}: name one (--account)"
        )
    id = id.strip() or next(iter(imported), name)
    if len(id) > LONGEST_ID or not id.isprintable() or (id in known and id not in imported):
        raise InputError(f"{id!r:.80} cannot be the id of an imported account")
    # A file names no time zone, and a day that has not ended for its user must not pass as final.
    zone = str(setup.clock.zone)
    return known.get(id) or AdAccount(name, id, "", "", zone, (PART,), imported=True)


def _span(name: str, days: list[date], first: date | None, last: date | None, today: date) -> Span:
    if not (first and last):
        if not days:
            raise InputError(
                f"{name} has no rows. If there was no spend, give its days (--from and --to)"
            )
        for day, following in pairwise(days):
            if following - day > LONGEST_PAUSE:
                raise InputError(
                    f"{name} has no row between {day} and {following}. If that is right, give"
                    " its first and last day (--from and --to)"
                )
    if last and last > today:
        raise InputError(f"{last} is in the future")
    return periods.checked(Span(first or days[0], last or days[-1]))


def _row(account: AdAccount, day: date, name: str, figures: list[Decimal]) -> CampaignDay:
    # A spreadsheet rounds a long id, so a campaign is known by its name.
    fits = len(name) <= LONGEST_ID and name.isprintable()
    id = name if fits else sha256(name.encode()).hexdigest()[:32]
    cost, sales, *counts = figures
    [part] = account.terms
    figured = to_micros(cost), to_sales(sales), *map(to_count, counts)
    return CampaignDay(part, day, id, name, "", account.currency, *figured)
