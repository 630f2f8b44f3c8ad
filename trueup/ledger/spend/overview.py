"""Reads each network's calendar and backlog from the ledger alone, without a lock.

`configured` names the networks that the caller has credentials for, so that one which should be
running and never has shows a backlog. A malformed setting raises InvalidSetting, unless the
caller gives `settings` of its own.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import Connection, func, select

from domain.settings import SpendSettings
from domain.spend.backlog import Backlog
from domain.spend.clock import SpendClock
from domain.spend.concerns import concerns
from domain.spend.days import Calendar, Covered, Day, DayState
from domain.spend.source import AccountListing
from domain.spend.values import DAY, Coverage, Part, Report, Span
from trueup.ledger import cooldowns
from trueup.ledger import settings as settings_table
from trueup.ledger.spend import accounts, asked, losses, networks, reports
from trueup.ledger.spend.tables import ad_spend_days, spend_parts

# Longer than any look-back. Of older days, only those that are not in order are read.
RECENT = 60 * DAY


def clock(
    connection: Connection, now: datetime, settings: SpendSettings | None = None
) -> SpendClock:
    """Return the clock of all networks together: that of the account whose day ends last."""
    followed = [account for account in accounts.read(connection) if account.first_day]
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
        followed = [each for each in known if each.network == name and each.first_day]
        its_clock = SpendClock.of(settings, followed, now)
        in_use = name in configured or record.configured or followed
        first_day = min(record.first_day or date.max, its_clock.eligible.first) if in_use else None
        found[name] = Calendar(name, its_clock, first_day, followed)
    return found


def calendar_of(
    connection: Connection, network: str, now: datetime, settings: SpendSettings | None = None
) -> Calendar:
    return calendars(connection, now, [network], settings)[network]


def days(connection: Connection, calendar: Calendar, dates: Span | Collection[date]) -> list[Day]:
    """Return each of the dates on one network, oldest first."""
    if not dates:
        return []
    network, span, c = calendar.network, Span(min(dates), max(dates)), spend_parts.c
    among = (
        c.day.between(span.first, span.last) if len(span) == len(dates) else c.day.in_(list(dates))
    )
    query = select(
        c.day, c.account_id, c.part, c.coverage, c.requested_at, c.provisional, c.mismatch
    )
    had: dict[date, dict[Part, Covered]] = defaultdict(dict)
    for day, account_id, name, coverage, *rest in connection.execute(
        query.where(c.network == network, among)
    ):
        had[day][Part(network, account_id, name)] = Covered(Coverage(coverage), *rest)
    troubled: dict[date, list[Report]] = defaultdict(list)
    for report in reports.open_or_failed(connection, network, span):
        if report.state.open or report.created_at <= calendar.clock.now + DAY:
            for day in report.span:
                troubled[day].append(report)
    wanted = asked.read(connection, network)
    return [
        calendar.day(day, had[day], troubled[day], asked=day in wanted) for day in sorted(dates)
    ]


def period(connection: Connection, calendar: Calendar, span: Span) -> list[Day]:
    """Return what `days` does, but quickly for years: the database finds the plain days."""
    plain = (day for day, is_plain in _stored_days(connection, calendar, span) if is_plain)
    troubled = reports.open_or_failed(connection, calendar.network, span)
    complete = set(plain).difference(*(report.span for report in troubled))
    rest = {each.day: each for each in days(connection, calendar, set(span) - complete)}
    return [rest.get(day) or Day(day, DayState.COMPLETE) for day in span]


def backlog(connection: Connection, calendar: Calendar, settings: SpendSettings) -> Backlog:
    network, now = calendar.network, calendar.clock.now
    record = networks.read(connection, network)
    listing = AccountListing(
        accounts.read(connection, network), record.listing_problem, record.expiries
    )
    listed = calendar.first_day and (record.listed_on or record.listing_problem)
    cooling = {
        account.id: cooldowns.active(connection, account_key(network, account.id), now)
        for account in calendar.accounts
    }
    return Backlog(
        settings,
        calendar,
        days(connection, calendar, _of_interest(connection, calendar)),
        first_run_at=record.first_run_at,
        cooldown=cooldowns.latest(connection, network),
        account_cooldowns={id: cooldown for id, cooldown in cooling.items() if cooldown},
        concerns=list(concerns(network, listing, settings, now.date())) if listed else [],
        nightly_day=record.nightly_day,
        known_losses=losses.read(connection, network),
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
    for row in connection.execute(query.where(c.coverage == Coverage.STORED, ~c.mismatch)):
        found[Part(network, row.account_id, row.part)][row.day] = row.requested_at.date()
    return found


def account_key(network: str, account_id: str) -> str:
    """Return the name under which one account's cooldown is kept."""
    return f"{network}:{account_id}"


def forget_asked(connection: Connection, calendar: Calendar, within: Span | None = None) -> None:
    """Stop owing the asked days that are whole. Write under `Topic.SPEND`."""
    network = calendar.network
    dates = {day for day in asked.read(connection, network) if within is None or day in within}
    if dates and calendar.accounts and not networks.read(connection, network).listing_problem:
        fetching = [each.span for each in reports.still_open(connection) if each.network == network]
        idle = [day for day in dates if not any(day in span for span in fetching)]
        done = [
            day.day for day in days(connection, calendar, idle) if not (day.missing or day.outdated)
        ]
        asked.remove(connection, network, done)


def _of_interest(connection: Connection, calendar: Calendar) -> set[date]:
    """Return the recent days, and the older ones that are unfinished, flagged or asked for."""
    if calendar.first_day is None:
        return set()
    c, clock = ad_spend_days.c, calendar.clock
    recent = Span(clock.today - RECENT, clock.yesterday)
    stored = dict(_stored_days(connection, calendar, Span(date.min, date.max)))
    in_order = {day for day, is_plain in stored.items() if is_plain}
    flagged = set()
    # The view is slow, so it is asked only about the old days that are not plain.
    if doubtful := [day for day in stored.keys() - in_order if day not in recent]:
        query = select(c.day, c.complete, c.provisional | c.mismatch)
        its = query.where(c.network == calendar.network, c.day.in_(doubtful))
        found = connection.execute(its).all()
        in_order |= {day for day, complete, _ in found if complete}
        flagged = {day for day, _, has_flag in found if has_flag}
    unfinished = set(Span(calendar.first_day, clock.yesterday)) - in_order
    lately = stored.keys() & set(recent)
    return unfinished | flagged | lately | asked.read(connection, calendar.network)


def _stored_days(connection: Connection, calendar: Calendar, span: Span) -> list[tuple[date, bool]]:
    """Return each day that has anything, and whether it is plain: all stored, and none flagged."""
    c, names = spend_parts.c, [f"{part.account_id} {part.name}" for part in calendar.terms]
    fine = (c.coverage == Coverage.STORED) & ~c.provisional & ~c.mismatch
    fine &= (c.requested_at <= calendar.clock.now) & (c.account_id + " " + c.part).in_(names)
    plain = (func.count() == len(names)) & (func.count().filter(fine) == len(names))
    its = (c.network == calendar.network, c.day.between(span.first, span.last))
    found = connection.execute(select(c.day, plain).where(*its).group_by(c.day)).all()
    return [(day, is_plain) for day, is_plain in found]
