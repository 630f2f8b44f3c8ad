"""Reads a period's statement from the ledger: its spend, its caveats and its rates."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from sqlalchemy import Connection

from domain.errors import InputError
from domain.spend import caveats, periods
from domain.spend.caveats import Caveat, Caveats, Flag
from domain.spend.days import Day, DayState
from domain.spend.networks import SpendSetup
from domain.spend.rates import Conversion, offered_currencies
from domain.spend.statement import Breakdown, Statement, Total
from domain.spend.totals import AccountDay
from domain.spend.values import DAY, Span
from trueup.app.services import Services
from trueup.app.spend.report import BETWEEN_WRITES
from trueup.ledger.database import Topic
from trueup.ledger.spend import campaigns, overview, rates, totals
from trueup.ledger.spend.accounts import first_stored
from trueup.ledger.spend.days import losses
from trueup.providers.ads import NETWORKS

Lines = Sequence[AccountDay]
MOST_SUMMARISED = 10  # currencies, each of which takes room and a worker's time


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
        earlier = self.earlier
        sides = ("This period", self.statement), (f"The period before, {earlier.span},", earlier)
        doubts = [
            f"{name} is not whole ({its.caveats.state}), so the comparison may mislead"
            for name, its in sides
            if its.caveats.all
        ]
        return doubts + [
            f"Before: {it}" for it in earlier.caveats.sentences() + earlier.unconverted
        ]


def answer(services: Services, question: Question, *, keep: bool = False) -> Answer:
    with answering(services, question, keep=keep) as (_, found):
        return found


@contextmanager
def answering(
    services: Services, question: Question, *, keep: bool = False
) -> Iterator[tuple[Connection, Answer]]:
    """Yield the answer in its snapshot. To `keep` the sums by campaign makes the next one quick."""
    with services.database.snapshot() as connection:
        sides = read_sides(connection, services, question)
        kept = sides if keep and question.by.needs_campaigns else ()
        if not sum(summarise(services, each.span, each.conversion) for each in kept):
            yield connection, answer_from(connection, question, sides)
            return
    with answering(services, question) as found:  # only a new snapshot has the new sums
        yield found


def read_sides(connection: Connection, services: Services, question: Question) -> list[Statement]:
    spans = [question.span, *([question.days_before] if question.compare else [])]
    return [read(connection, services, span, question.currency) for span in spans]


def answer_from(connection: Connection, question: Question, sides: list[Statement]) -> Answer:
    by, count = question.by, 0
    sides = [with_campaigns(connection, each) if by.needs_campaigns else each for each in sides]
    statement, earlier = sides[0], sides[1] if question.compare else None
    if by is Breakdown.CAMPAIGN:
        ranked = (statement.beside(earlier) if earlier else statement).ranked(question.search)
        rows, count = statement.of_campaigns(ranked[question.campaigns]), len(ranked)
        rows += statement.without_figure()
    else:
        rows = statement.totals(by)
    rows = statement.compared(rows, by, earlier) if earlier else rows
    return Answer(statement, rows, count, earlier)


def period(
    services: Services, first: date | None, last: date | None, *, in_months: bool = False
) -> Span:
    """Fill in the ends that are not given: the oldest day and yesterday, or their months' ends."""
    with services.database.read() as connection:
        found, stored = setup(connection, services), totals.extent(connection)
    clock = found.clock
    if first and last:
        Span(first, last).checked()
    if first and first > clock.today:
        raise InputError(f"{first} is in the future")
    starts = [last, clock.today, *(each.first_day for each in found.in_use)]
    oldest = min(*filter(None, starts), stored.first if stored else date.max)
    newest = max(clock.yesterday, first or oldest, stored.last if stored else date.min)
    if in_months:
        oldest, newest = oldest.replace(day=1), periods.month_of(newest).last
    # The rest of this month is a gap in a total that was asked to include it.
    latest = periods.month_of(max(newest, clock.today)).last
    return periods.checked(Span(first or oldest, min(last or newest, latest)))


def setup(connection: Connection, services: Services) -> SpendSetup:
    return overview.setup(connection, services.now(), services.ad_networks)


def read(connection: Connection, services: Services, span: Span, currency: str) -> Statement:
    """Read from a snapshot, so that the figures and their caveats are of one moment."""
    found, lines = setup(connection, services), totals.by_account(connection, span)
    days = {each.network: overview.period(connection, each, span) for each in found.in_use}
    if all(each.imported for each in found.in_use):  # then nothing speaks of the days before them
        files = (each for each in found.accounts if each.imported)  # a retired one's days count too
        first = min(it.first_day or first_stored(connection, it) or date.max for it in files)
        days[""] = [Day(it, DayState.UNTRACKED if it < first else DayState.COMPLETE) for it in span]
    reasons: list[Caveat] = []
    for network, its in days.items():
        accepted = losses(connection, network, accepted=True) if any(it.lost for it in its) else {}
        reasons += caveats.of_days(network, its, accepted)
    reasons += caveats.of_accounts(found.accounts, found.settings, days, lines)
    reasons += caveats.of_doubles(found.accounts, lines)
    reasons += caveats.of_lacking_figures(totals.lacking(connection, span))
    for network, record in found.records.items():
        if record.listing_problem and network in days:
            words = f"Some accounts may be left out: {record.listing_problem}"
            reasons.append(Caveat(Flag.GAPS, words, network))
    connected = {it.network for it in found.accounts if not it.imported}
    connected &= {line.network for line in lines}
    fetched = [network for name, network in NETWORKS.items() if name in connected]
    given = found.settings.spend_rates
    return Statement(
        span,
        lines,
        days,
        Caveats(tuple(reasons)),
        _conversion(connection, span, lines, currency, given),
        {(account.network, account.id): account for account in found.accounts},
        not_read={it.name: it.leaves_out for it in fetched if it.leaves_out},
        remarks=[it.remark for it in fetched if it.remark],
        worth={} if currency else _worth(connection, span, lines, given),
    )


def with_campaigns(connection: Connection, statement: Statement) -> Statement:
    found = campaigns.sums(connection, statement.span, statement.conversion)
    return replace(statement, campaigns=found, groups=campaigns.groups(connection))


def summarise(services: Services, span: Span, conversion: Conversion) -> bool:
    """Keep the period's sums by campaign, a month to a write. Return whether any was lacking."""
    with services.database.read() as connection:
        if campaigns.is_summarised(connection, span, conversion):
            return False
        pieces = dict.fromkeys((*periods.months(span), span))
        due = [it for it in pieces if not campaigns.is_summarised(connection, it, conversion)]
    for piece in due:
        with services.database.write(Topic.SPEND) as connection:
            campaigns.summarise(connection, piece, conversion)
    return True


def summarise_all(services: Services) -> None:
    """A worker does this each hour, in the currencies that the page offers, so no page has to."""
    with services.database.snapshot() as connection:
        if not (span := totals.extent(connection)):
            return
        found, lines = setup(connection, services), totals.by_account(connection, span)
        usual, given = found.settings.spend_currency or "", found.settings.spend_rates
        offered = offered_currencies(usual, *(each.currency for each in found.accounts))
        codes = list(dict.fromkeys([usual, "", *offered]))[:MOST_SUMMARISED]
        conversions = [_conversion(connection, span, lines, code, given) for code in codes]
    for conversion in conversions:
        if summarise(services, span, conversion):
            services.sleep(BETWEEN_WRITES)


def _conversion(
    connection: Connection, span: Span, lines: Lines, currency: str, given: Mapping[str, str]
) -> Conversion:
    if not currency:
        return Conversion()
    wanted = {(line.day, line.currency): 0 for line in lines if line.currency != currency}
    return Conversion.of(currency, wanted, rates.read(connection, span), given)


def _worth(
    connection: Connection, span: Span, lines: Lines, given: Mapping[str, str]
) -> dict[str, Decimal]:
    """Value each currency at the period's last stored rates, only to rank unconverted costs."""
    if len(currencies := {line.currency for line in lines}) < 2:
        return {}
    published = rates.read(connection, span.since(span.last - 31 * DAY))
    day = max(published.days, default=span.last)
    found = Conversion.of(min(currencies), [(day, it) for it in currencies], published, given)
    return {rate.currency: rate.factor for rate in found.rates.values()}
