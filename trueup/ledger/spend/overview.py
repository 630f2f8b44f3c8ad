"""Reads each network's calendar and backlog from the ledger alone, without a lock."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime
from functools import cache

from sqlalchemy import Connection

from domain.settings import SpendSettings
from domain.spend.backlog import Backlog, account_problems
from domain.spend.days import Calendar, Day, DayState
from domain.spend.networks import NetworkRecord, SpendSetup
from domain.spend.source import AccountListing
from domain.spend.values import DAY, Span, SpendReport
from trueup.ledger import cooldowns
from trueup.ledger import settings as settings_table
from trueup.ledger.spend import accounts, networks, reports
from trueup.ledger.spend import days as days_table

# For this long, a refused part or a failure to fetch a complete day again is in the backlog.
RECENT = 60 * DAY


def setup(connection: Connection, now: datetime, configured: Collection[str] = ()) -> SpendSetup:
    """Read the networks and their accounts. A default stands in for a malformed setting.

    `configured` names the networks that the caller has credentials for, so that one which should
    be running and never has shows a backlog.
    """
    records = networks.read_all(connection)
    for name in configured:
        records[name] = replace(records.get(name) or NetworkRecord(name), configured=True)
    settings = settings_table.read_for_display(connection, SpendSettings)[0]
    return SpendSetup(now, settings, records, accounts.read(connection))


def days(connection: Connection, calendar: Calendar, dates: Span | Collection[date]) -> list[Day]:
    """Return each of the dates on one network, oldest first."""
    if not dates:
        return []
    network, span = calendar.network, Span(min(dates), max(dates))
    had = days_table.covered(
        connection, network, span, None if len(span) == len(dates) else [*dates]
    )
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
    doubtful = _doubtful(connection, calendar, span) | days_table.absent(
        connection, calendar.network, span
    )
    rest = {each.day: each for each in days(connection, calendar, doubtful)}
    return [rest.get(day) or _complete(day) for day in span]


def backlogs(connection: Connection, now: datetime, configured: Collection[str]) -> list[Backlog]:
    found = setup(connection, now, configured)
    return [backlog(connection, found, network) for network in found.calendars]


def backlog_of(connection: Connection, network: str, now: datetime) -> Backlog:
    """Raises InvalidSetting, since this backlog is acted on."""
    settings_table.read(connection, SpendSettings)
    return backlog(connection, setup(connection, now, [network]), network)


def backlog(connection: Connection, found: SpendSetup, network: str) -> Backlog:
    calendar, record, now = found.calendar(network), found.records[network], found.now
    listing = AccountListing(found.accounts_of(network), record.listing_problem, record.expiries)
    listed = calendar.first_day and (record.listed_on or record.listing_problem)
    problems = account_problems(network, listing, found.settings, now.date()) if listed else ()
    its = days(connection, calendar, _of_interest(connection, calendar))
    latest = cooldowns.latest_of_all(connection)
    cooling = {it.id: latest.get(account_key(network, it.id)) for it in calendar.accounts}
    return Backlog(
        found.settings,
        calendar,
        its,
        record,
        cooldown=latest.get(network),
        account_cooldowns={id: it for id, it in cooling.items() if it and it.active(now)},
        account_problems=list(problems),
        known_losses=days_table.losses(connection, network) if any(it.lost for it in its) else {},
    )


def account_key(network: str, account_id: str) -> str:
    """Return the name under which one account's cooldown is kept."""
    return f"{network}:{account_id}"


def forget_asked(connection: Connection, network: str, now: datetime, among: Span) -> None:
    """Stop owing the asked days that are whole. Write under `Topic.SPEND`."""
    dates = {day for day in days_table.asked(connection, network) if day in among}
    for report in reports.open_or_failed(connection, network, among) if dates else ():
        dates.difference_update(report.span if report.state.open else ())
    if not dates:
        return
    found = setup(connection, now, [network])
    calendar = found.calendar(network)
    if calendar.accounts and not found.records[network].listing_problem:
        done = [it.day for it in days(connection, calendar, dates) if not it.missing + it.outdated]
        days_table.stop_asking(connection, network, done)


@cache
def _complete(day: date) -> Day:
    return Day(day, DayState.COMPLETE)


def _doubtful(connection: Connection, calendar: Calendar, span: Span) -> set[date]:
    """Return the days that are not plainly complete, or have an open or a failed report."""
    found = days_table.remarkable(connection, calendar.network, span, calendar.clock.now)
    for report in reports.open_or_failed(connection, calendar.network, span):
        found.update(day for day in report.span if day in span)
    return found


def _of_interest(connection: Connection, calendar: Calendar) -> set[date]:
    """Return the look-back, and the older days that are unfinished, flagged or asked for."""
    if calendar.first_day is None:
        return set()
    network, clock = calendar.network, calendar.clock
    return {
        *Span(clock.eligible.first, clock.yesterday),
        *_doubtful(connection, calendar, Span(clock.today - RECENT, clock.yesterday)),
        *days_table.absent(connection, network, Span(calendar.first_day, clock.yesterday)),
        *days_table.in_doubt(connection, network, calendar.first_day),
        *days_table.asked(connection, network),
    }
