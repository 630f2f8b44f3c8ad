"""Reads a period's statement from the ledger: its spend, its caveats and its rates."""

from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal

from sqlalchemy import Connection

from domain.errors import InputError
from domain.settings import SpendSettings
from domain.spend import periods
from domain.spend.caveats import Caveat, Caveats, Flag, of_accounts, of_days, of_lacking_figures
from domain.spend.days import Calendar
from domain.spend.rates import Conversion
from domain.spend.statement import Scope, Statement
from domain.spend.values import Span
from trueup.app.services import Services
from trueup.ledger import settings
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, campaigns, networks, overview, rates, totals
from trueup.providers.ads import NETWORKS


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
    used = [calendar for calendar in every if calendar.first_day]
    return used or [Calendar("", overview.clock(connection, now, chosen), None, ())]


def read(connection: Connection, services: Services, span: Span, currency: str) -> Statement:
    """Read from a snapshot, so that the figures and their caveats are of one moment."""
    chosen, known = _settings(connection), accounts.read(connection)
    calendars = in_use(connection, services)
    days = {each.network: overview.period(connection, each, span) for each in calendars}
    lines = totals.by_account(connection, span)
    caveats = (
        *(caveat for network, its in days.items() for caveat in of_days(network, its)),
        *of_accounts(known, chosen, days, {line[:3] for line in lines}),
        *of_lacking_figures(totals.lacking(connection, span)),
        *(
            Caveat(Flag.GAPS, f"Some accounts may be left out: {each.listing_problem}", network)
            for network, each in networks.read_all(connection).items()
            if each.listing_problem and network in days
        ),
    )
    conversion = Conversion()
    if currency:
        wanted = [(line.day, line.currency) for line in lines if line.currency != currency]
        published = rates.read(connection, span)
        conversion = Conversion.of(currency, wanted, published, chosen.spend_rates)
    shown = [its for name, its in NETWORKS.items() if any(line.network == name for line in lines)]
    return Statement(
        span,
        lines,
        days,
        Caveats(caveats),
        conversion,
        accounts={(account.network, account.id): account for account in known},
        never_held=[network.leaves_out for network in shown if network.leaves_out],
    )


def with_campaigns(
    connection: Connection, statement: Statement, most: int | None = None
) -> Statement:
    """Add each campaign's total, under its latest name: all, or the top `most` in each currency."""
    span, shown, chosen = statement.span, Counter[str](), {}
    for each in sorted(
        campaigns.sums(connection, span, statement.conversion), key=lambda it: -it.cost
    ):
        shown[each.currency] += 1
        if not most or shown[each.currency] <= most:
            chosen[Scope(span, *each[:3]), each.currency] = each
    sums = {key: [Decimal(each.cost), Decimal(each.sales)] for key, each in chosen.items()}
    found = statement.with_caveats(sums)
    named = [replace(it, campaign_name=chosen[it.scope, it.currency].name) for it in found]
    return replace(statement, campaigns=named)


def summarise(services: Services, span: Span, conversion: Conversion) -> None:
    """Keep the period's sums by campaign, a month to a write, so that it is quick to show."""
    with services.database.read() as connection:
        if campaigns.is_summarised(connection, span, conversion):
            return
    for piece in (*periods.months(span), span):
        with services.database.write(Topic.SPEND) as connection:
            campaigns.summarise(connection, piece, conversion)


def _settings(connection: Connection) -> SpendSettings:
    return settings.read_for_display(connection, SpendSettings)[0]
