"""What the commands, the pages and the metrics show of ad spend."""

from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import Connection

from domain.backoff import Cooldown
from domain.spend.accounts import AdAccount
from domain.spend.days import Day, DayState, merged
from domain.spend.networks import SpendSetup
from domain.spend.periods import is_month
from domain.spend.rates import Conversion
from domain.spend.statement import Statement
from domain.spend.totals import PartTotal, Restatement, rounded
from domain.spend.values import DAY, ReportState, Span, SpendReport, label
from trueup.app.services import Services
from trueup.app.spend import closing, records, statements
from trueup.ledger import cooldowns, heartbeats
from trueup.ledger.spend import accounts, overview, reports, totals
from trueup.ledger.spend.overview import account_key

CHANGES_SHOWN = 50
CALENDAR = 62  # the most days that are shown one by one


@dataclass(frozen=True)
class Period:
    answer: statements.Answer
    days: list[Day]  # over all networks. Empty for a period that is too long for a calendar
    restated: set[date]
    changes: list[Restatement]  # the latest, newest first
    closed_months: list[str]  # a sentence for each
    closing: closing.Closing | None  # None unless the period is one month
    totals: list[PartTotal]  # these two only for a single day
    reports: list[SpendReport]  # newest first


def setup(services: Services) -> SpendSetup:
    with services.database.read() as connection:
        return statements.setup(connection, services)


def parts(connection: Connection, statement: Statement) -> list[records.Record]:
    """Return each part of each day. One that is lacking has a row with no figure."""
    stored = totals.by_part(connection, statement.span)
    states = {(name, day.day): day.state for name, its in statement.days.items() for day in its}
    found = {(it.day, it.part): vars(_in_currency(it, statement.conversion)) for it in stored}
    for day, part in statement.unfetched:
        account = statement.accounts[part[:2]]
        empty = dict.fromkeys(each.name for each in fields(PartTotal)) | {
            "day": day.day,
            "network": part.network,
            "profile_id": part.account_id,
            "ad_product": part.name,
            "currency": statement.conversion.currency or account.currency,
            "simulated": account.simulated,
        }
        found.setdefault((day.day, part), empty)
    return [
        found[day, part] | {"state": states.get((part.network, day), DayState.UNTRACKED)}
        for day, part in sorted(found)
    ]


def notes(connection: Connection, answer: statements.Answer, *, of_parts: bool) -> list[str]:
    said = answer.statement.notes + records.closed_months(connection, answer.statement)
    parts = _about_parts(connection, answer.statement.span) if of_parts else []
    return said + answer.notes + parts


def changes(services: Services, first: date | None, last: date | None) -> list[Restatement]:
    with services.database.read() as connection:
        return totals.changes(connection, Span(first or date.min, last or date.max).checked())


def period(services: Services, question: statements.Question) -> Period:
    with statements.answering(services, question, keep=True) as (connection, answer):
        statement, span = answer.statement, question.span
        on_each_network = zip(*statement.days.values(), strict=True)
        return Period(
            answer,
            days=list(map(merged, on_each_network)) if len(span) <= CALENDAR else [],
            restated=totals.restated_days(connection, span),
            changes=totals.changes(connection, span, CHANGES_SHOWN)[::-1],
            closed_months=[] if is_month(span) else records.closed_months(connection, statement),
            closing=closing.of_month(connection, span) if is_month(span) else None,
            totals=totals.by_part(connection, span) if len(span) == 1 else [],
            reports=reports.for_day(connection, span.first)[::-1] if len(span) == 1 else [],
        )


def imported(services: Services) -> dict[AdAccount, date | None]:
    """Return each imported account, with the last day that it has."""
    with services.database.read() as connection:
        known = (each for each in accounts.read(connection) if each.imported)
        return {each: max(accounts.stored_days(connection, each), default=None) for each in known}


def costs(services: Services, span: Span) -> dict[tuple[str, ...], Decimal]:
    with services.database.read() as connection:
        return totals.by_product(connection, span)


def _in_currency(total: PartTotal, conversion: Conversion) -> PartTotal:
    if not conversion.currency:
        return total
    currency, factor = conversion.on(total.day, total.currency)
    cost, sales, rest = (
        rounded(amount.scaleb(6) * factor, conversion)
        for amount in (total.cost, total.sales, total.remainder)
    )
    return replace(total, currency=currency, cost=cost, sales=sales, remainder=rest)


def _about_parts(connection: Connection, span: Span) -> list[str]:
    said, parts = [], totals.by_part(connection, span)
    for part, currency in sorted({(it.part, it.currency) for it in parts if it.remainder}):
        rest = sum(
            each.remainder for each in parts if (each.part, each.currency) == (part, currency)
        )
        said.append(f"{part} includes {rest:,} {currency} that is in no campaign")
    return said + [
        f"{part} has always been empty: no campaigns, or no right to use it"
        for part in sorted(totals.always_empty(connection))
    ]


@dataclass(frozen=True)
class Fetching:
    reports: list[SpendReport]  # the latest backfill's, until a day after its end
    waits: list[str]
    workers: int

    @property
    def span(self) -> Span:
        spans = [report.span for report in self.reports]
        return Span(min(each.first for each in spans), max(each.last for each in spans))

    @property
    def ended(self) -> int:
        return sum(not report.state.open for report in self.reports)

    @property
    def running(self) -> bool:
        return self.ended < len(self.reports)

    @property
    def ended_at(self) -> datetime:
        return max(report.finished_at or report.created_at for report in self.reports)

    @property
    def unstored(self) -> list[SpendReport]:
        return [it for it in self.reports if not it.state.open and it.state != ReportState.STORED]


def fetching(services: Services) -> Fetching:
    now = services.now()
    with services.database.read() as connection:
        names = {}
        calendars = statements.setup(connection, services).in_use
        for calendar in calendars:
            names[calendar.network] = label(calendar.network)
            names |= {account_key(it.network, it.id): str(it) for it in calendar.accounts}
        every = cooldowns.latest_of_all(connection)
        latest = {name: every.get(key) for key, name in names.items()}
        found = Fetching(
            reports.latest_backfill(connection),
            [
                _described(name, cooldown, now)
                for name, cooldown in latest.items()
                if cooldown and (cooldown.active(now) or cooldown.cause.needs_person)
            ],
            heartbeats.alive(connection, now),
        )
        if not found.reports or found.running:
            return found
        days = (day for each in calendars for day in overview.period(connection, each, found.span))
        failed = any(each.state is ReportState.FAILED for each in found.reports)
        mended = failed and not any(day.failures for day in days)
    return replace(found, reports=[]) if mended or found.ended_at < now - DAY else found


def _described(name: str, cooldown: Cooldown, now: datetime) -> str:
    if cooldown.cause.needs_person:
        return f"{name} fetches nothing until this is mended: {cooldown.detail}"
    return f"{name} is cooling down: {cooldown.described(now)}"
