"""Reads each network's calendar and backlog from the ledger alone, without a lock.

`configured` names the networks that the caller has credentials for, so that one which should be
running and never has shows a backlog. A malformed setting raises InvalidSetting, unless the
caller gives `settings` of its own.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime
from functools import cache

from sqlalchemy import Connection, select

from domain.settings import SpendSettings
from domain.spend.backlog import Backlog, account_problems
from domain.spend.clock import SpendClock
from domain.spend.days import Calendar, Day, DayState
from domain.spend.source import AccountListing
from domain.spend.values import DAY, Part, PartState, Span, SpendReport
from trueup.ledger import cooldowns
from trueup.ledger import settings as settings_table
from trueup.ledger.spend import accounts, networks, reports
from trueup.ledger.spend import days as days_table
from trueup.ledger.spend.tables import spend_parts, within

# Longer than any look-back. Of older days, only those that are not in order are read.
RECENT = 60 * DAY


def clock(
    connection: Connection, now: datetime, settings: SpendSettings | None = None
) -> SpendClock:
    """Return the clock of all networks together: that of the account whose day ends last."""
    followed = [account for account in accounts.read(connection) if account.first_day]
    followed = [account for account in followed if not account.imported] or followed
    return SpendClock.of(settings or settings_table.read(connection, SpendSettings), followed, now)


def calendars(
    connection: Connection,
    now: datetime,
    configured: Collection[str] = (),
    settings: SpendSettings | None = None,
) -> dict[str, Calendar]:
    """Return a calendar for each network that is or was connected."""
    settings = settings or settings_table.read(connection, SpendSettings)
    records, known = networks.read_all(connection), accounts.read(connection)
    used = {name for name, record in records.items() if record.configured or record.first_day}
    found = {}
    for name in sorted({*used, *configured}):
        record = records.get(name) or networks.NetworkRecord(name)
        followed = [
            each for each in known if each.network == name and each.first_day and not each.imported
        ]
        its_clock = SpendClock.of(settings, followed, now)
        in_use = name in configured or record.configured or followed
        first_day = min(record.first_day or date.max, its_clock.eligible.first) if in_use else None
        found[name] = Calendar(name, its_clock, first_day, followed)
    return found


def imported_calendars(
    connection: Connection, now: datetime, settings: SpendSettings
) -> list[Calendar]:
    """Return a calendar for each network whose spend comes from files."""
    followed = defaultdict(list)
    for account in accounts.read(connection):
        if account.imported and account.first_day:
            followed[account.network].append(account)
    return [
        Calendar(
            name,
            SpendClock.of(settings, its, now),
            min(filter(None, (it.first_day for it in its))),
            its,
            imported=True,
        )
        for name, its in followed.items()
    ]


def calendar_of(
    connection: Connection, network: str, now: datetime, settings: SpendSettings | None = None
) -> Calendar:
    return calendars(connection, now, [network], settings)[network]


def days(connection: Connection, calendar: Calendar, dates: Span | Collection[date]) -> list[Day]:
    """Return each of the dates on one network, oldest first."""
    if not dates:
        return []
    network, span, c = calendar.network, Span(min(dates), max(dates)), spend_parts.c
    among = within(spend_parts, span) if len(span) == len(dates) else c.day.in_(list(dates))
    had = days_table.covered(connection, network, among)
    troubled: dict[date, list[SpendReport]] = defaultdict(list)
    for report in reports.open_or_failed(connection, network, span):
        if report.state.open or report.created_at <= calendar.clock.now + DAY:
            for day in report.span:
                troubled[day].append(report)
    wanted = days_table.asked(connection, network)
    return [
        calendar.day(day, had[day], troubled[day], asked=day in wanted) for day in sorted(dates)
    ]


def period(connection: Connection, calendar: Calendar, span: Span) -> list[Day]:
    """Return what `days` does, but quickly for years: most days are stored as complete."""
    doubtful = days_table.remarkable(connection, calendar.network, span, calendar.clock.now)
    for report in reports.open_or_failed(connection, calendar.network, span):
        doubtful.update(day for day in report.span if day in span)
    rest = {each.day: each for each in days(connection, calendar, doubtful)}
    return [rest.get(day) or _complete(day) for day in span]


def backlog(connection: Connection, calendar: Calendar, settings: SpendSettings) -> Backlog:
    network, now = calendar.network, calendar.clock.now
    record = networks.read(connection, network)
    listing = AccountListing(
        accounts.read(connection, network), record.listing_problem, record.expiries
    )
    listed = calendar.first_day and (record.listed_on or record.listing_problem)
    found = days(connection, calendar, _of_interest(connection, calendar))
    latest = cooldowns.latest_of_all(connection)
    cooling = {it.id: latest.get(account_key(network, it.id)) for it in calendar.accounts}
    return Backlog(
        settings,
        calendar,
        found,
        first_run_at=record.first_run_at,
        cooldown=latest.get(network),
        account_cooldowns={id: it for id, it in cooling.items() if it and it.active(now)},
        account_problems=list(account_problems(network, listing, settings, now.date()))
        if listed
        else [],
        nightly_day=record.nightly_day,
        known_losses=days_table.losses(connection, network) if any(it.lost for it in found) else {},
    )


def backlog_of(connection: Connection, network: str, now: datetime) -> Backlog:
    settings = settings_table.read(connection, SpendSettings)
    return backlog(connection, calendar_of(connection, network, now, settings), settings)


def fetched_on(connection: Connection, calendar: Calendar) -> dict[Part, dict[date, date]]:
    """Return when each stored day that is still kept was last asked for, unless it is flagged."""
    c, network = spend_parts.c, calendar.network
    kept = c.day >= min(map(calendar.oldest_kept, calendar.terms), default=date.max)
    query = select(c.account_id, c.part, c.day, c.requested_at).where(c.network == network, kept)
    found: dict[Part, dict[date, date]] = defaultdict(dict)
    for row in connection.execute(query.where(c.coverage == PartState.STORED, ~c.mismatch)):
        found[Part(network, row.account_id, row.part)][row.day] = row.requested_at.date()
    return found


def account_key(network: str, account_id: str) -> str:
    """Return the name under which one account's cooldown is kept."""
    return f"{network}:{account_id}"


def forget_asked(connection: Connection, calendar: Calendar, among: Span | None = None) -> None:
    """Stop owing the asked days that are whole. Write under `Topic.SPEND`."""
    network = calendar.network
    dates = {day for day in days_table.asked(connection, network) if among is None or day in among}
    if dates and calendar.accounts and not networks.read(connection, network).listing_problem:
        fetching = [each.span for each in reports.still_open(connection) if each.network == network]
        idle = [day for day in dates if not any(day in span for span in fetching)]
        done = [
            day.day for day in days(connection, calendar, idle) if not (day.missing or day.outdated)
        ]
        days_table.stop_asking(connection, network, done)


@cache
def _complete(day: date) -> Day:
    return Day(day, DayState.COMPLETE)


def _of_interest(connection: Connection, calendar: Calendar) -> set[date]:
    """Return the recent days, and the older ones that are unfinished, flagged or asked for."""
    if calendar.first_day is None:
        return set()
    network, clock = calendar.network, calendar.clock
    recent = Span(clock.today - RECENT, clock.yesterday)
    absent = days_table.absent(
        connection, network, Span(min(calendar.first_day, recent.first), recent.last)
    )
    return (
        {day for day in absent if day >= calendar.first_day}
        | (set(recent) - absent)
        | days_table.in_doubt(connection, network, calendar.first_day)
        | days_table.asked(connection, network)
    )
