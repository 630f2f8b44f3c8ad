"""Reads a period's statement from the ledger: its spend, its caveats and its rates."""

from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import partial

from sqlalchemy import Connection

from domain.errors import InputError
from domain.settings import SpendSettings
from domain.spend import periods
from domain.spend.caveats import (
    Caveat,
    Caveats,
    Flag,
    of_accounts,
    of_days,
    of_doubles,
    of_lacking_figures,
)
from domain.spend.days import Calendar, Day, DayState
from domain.spend.rates import Conversion
from domain.spend.statement import Breakdown, Statement, Total
from domain.spend.values import DAY, Span
from trueup.app.services import Services
from trueup.ledger import settings
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, campaigns, networks, overview, rates, totals
from trueup.ledger.spend.days import losses
from trueup.providers.ads import NETWORKS


@dataclass(frozen=True)
class Question:
    span: Span
    by: Breakdown = Breakdown.TOTAL
    currency: str = ""
    compare: bool = False
    search: str = ""  # among the campaigns
    campaigns: slice = field(default_factory=lambda: slice(None))  # which of them, by rank

    @property
    def days_before(self) -> Span:
        """All the days that its rows are compared with."""
        pieces = self.by.pieces(self.span)
        return Span(self.by.before(pieces[0]).first, self.by.before(pieces[-1]).last)

    @property
    def all_days(self) -> Span:
        """The days whose rates any breakdown of it can need."""
        return Span(self.span.first - max(len(self.span), 31) * self.compare * DAY, self.span.last)


@dataclass(frozen=True)
class Answer:
    statement: Statement
    rows: list[Total]
    campaign_count: int  # of those that match the search
    earlier: Statement | None = None  # of the days that it is compared with

    @property
    def notes(self) -> list[str]:
        """What a comparison's reader must know, beyond the statement's own notes."""
        if not self.earlier:
            return []
        sides = {
            "This period": self.statement,
            f"The period before, {self.earlier.span},": self.earlier,
        }
        return [
            *(
                f"{name} is not whole ({its.caveats.state}), so the comparison may mislead"
                for name, its in sides.items()
                if its.caveats.all
            ),
            *(
                f"Before: {it}"
                for it in (*self.earlier.caveats.sentences(), *self.earlier.unconverted)
            ),
        ]


def answer(services: Services, question: Question, *, keep: bool = False) -> Answer:
    """To `keep` the sums by campaign makes the next answer quick."""
    by, count = question.by, 0
    spans = [question.span, *([question.days_before] if question.compare else [])]
    with services.database.snapshot() as connection:
        sides = [read(connection, services, span, question.currency) for span in spans]
        if by.needs_campaigns and not keep:
            sides = [with_campaigns(connection, each) for each in sides]
    if by.needs_campaigns and keep:
        for each in sides:
            summarise(services, each.span, each.conversion)
        with services.database.snapshot() as connection:
            sides = [with_campaigns(connection, each) for each in sides]
    statement, earlier = sides[0], sides[1] if question.compare else None
    if by is Breakdown.CAMPAIGN:
        ranked = (statement.beside(earlier) if earlier else statement).ranked(question.search)
        rows, count = statement.of_campaigns(ranked[question.campaigns]), len(ranked)
        rows += statement.without_figure()
    else:
        rows = statement.totals(by)
    return Answer(
        statement, statement.compared(rows, by, earlier) if earlier else rows, count, earlier
    )


def period(
    services: Services, first: date | None, last: date | None, *, in_months: bool = False
) -> Span:
    """Fill in the ends that are not given: the oldest day and yesterday, or their months' ends."""
    with services.database.read() as connection:
        calendars, stored = in_use(connection, services), totals.extent(connection)
        clock = overview.clock(connection, services.now(), _settings(connection))
    if first and last:
        Span(first, last).checked()
    if first and first > clock.today:
        raise InputError(f"{first} is in the future")
    starts = [last, clock.today, *(each.first_day for each in calendars)]
    oldest = min(*filter(None, starts), stored.first if stored else date.max)
    newest = max(clock.yesterday, first or oldest, stored.last if stored else date.min)
    if in_months:
        oldest, newest = oldest.replace(day=1), periods.month_of(newest).last
    # The rest of this month is a gap in a total that was asked to include it.
    latest = periods.month_of(max(newest, clock.today)).last
    return periods.checked(Span(first or oldest, min(last or newest, latest)))


def in_use(connection: Connection, services: Services) -> list[Calendar]:
    """With no network in use, one empty calendar tells the days that are not due from the rest."""
    now, chosen = services.now(), _settings(connection)
    every = overview.calendars(connection, now, services.ad_networks, chosen).values()
    used = {each.network: each for each in overview.imported_calendars(connection, now, chosen)}
    used |= {each.network: each for each in every if each.first_day}
    return [*used.values()] or [Calendar("", overview.clock(connection, now, chosen), None, ())]


def read(connection: Connection, services: Services, span: Span, currency: str) -> Statement:
    """Read from a snapshot, so that the figures and their caveats are of one moment."""
    chosen, known = _settings(connection), accounts.read(connection)
    calendars = in_use(connection, services)
    days = {each.network: overview.period(connection, each, span) for each in calendars}
    if all(each.imported for each in calendars):  # then nothing speaks of the days before them
        first = min(each.first_day or date.max for each in calendars)
        days[""] = [Day(it, DayState.UNTRACKED if it < first else DayState.COMPLETE) for it in span]
    lines, accepted = (
        totals.by_account(connection, span),
        partial(losses, connection, accepted=True),
    )
    caveats = (
        *(
            caveat
            for network, its in days.items()
            for caveat in of_days(
                network, its, accepted(network) if any(it.lost for it in its) else {}
            )
        ),
        *of_accounts(known, chosen, days, lines),
        *of_doubles(known, lines),
        *of_lacking_figures(totals.lacking(connection, span)),
        *(
            Caveat(Flag.GAPS, f"Some accounts may be left out: {each.listing_problem}", network)
            for network, each in networks.read_all(connection).items()
            if each.listing_problem and network in days
        ),
    )
    conversion = Conversion()
    if currency:
        wanted = {(line.day, line.currency): 0 for line in lines if line.currency != currency}
        published = rates.read(connection, span)
        conversion = Conversion.of(currency, wanted, published, chosen.spend_rates)
    by_key = {(account.network, account.id): account for account in known}
    fetched = {line.network for line in lines} & {it.network for it in known if not it.imported}
    return Statement(
        span,
        lines,
        days,
        Caveats(caveats),
        conversion,
        by_key,
        [its.leaves_out for name, its in NETWORKS.items() if its.leaves_out and name in fetched],
        worth={} if currency else _worth(connection, span, {line.currency for line in lines}),
    )


def with_campaigns(connection: Connection, statement: Statement) -> Statement:
    found = campaigns.sums(connection, statement.span, statement.conversion)
    return replace(statement, campaigns=found, groups=campaigns.groups(connection))


def summarise(services: Services, span: Span, conversion: Conversion) -> None:
    """Keep the period's sums by campaign, a month to a write, so that it is quick to show."""
    with services.database.read() as connection:
        if campaigns.is_summarised(connection, span, conversion):
            return
        pieces = dict.fromkeys((*periods.months(span), span))
        due = [it for it in pieces if not campaigns.is_summarised(connection, it, conversion)]
    for piece in due:
        with services.database.write(Topic.SPEND) as connection:
            campaigns.summarise(connection, piece, conversion)


def summarise_all(services: Services) -> None:
    """A worker does this each hour, in `spend_currency`, so that no page has to."""
    with services.database.snapshot() as connection:
        span, currency = totals.extent(connection), _settings(connection).spend_currency
        statement = span and read(connection, services, span, currency or "")
    if statement:
        summarise(services, statement.span, statement.conversion)


def _worth(connection: Connection, span: Span, currencies: set[str]) -> dict[str, Decimal]:
    """Value each currency at the period's last stored rates, only to rank unconverted costs."""
    if len(currencies) < 2:
        return {}
    published = rates.read(connection, span.since(span.last - 31 * DAY))
    day = max(published.days, default=span.last)
    wanted = [(day, currency) for currency in currencies]
    found = Conversion.of(min(currencies), wanted, published, _settings(connection).spend_rates)
    return {rate.currency: rate.factor for rate in found.rates.values()}


def _settings(connection: Connection) -> SpendSettings:
    return settings.read_for_display(connection, SpendSettings)[0]
