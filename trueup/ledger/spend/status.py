"""The `spend` object of `trueup status --json`: all networks together, and then each."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain

from sqlalchemy import Connection

from domain.settings import SpendSettings
from domain.spend.backlog import Backlog
from trueup.ledger import settings
from trueup.ledger.spend import networks, overview
from trueup.ledger.spend.networks import NetworkRecord


@dataclass(frozen=True)
class LastPass:
    at: datetime
    dispatched: date | None


@dataclass(frozen=True)
class SpendSummary:
    """What is said of one network, and of all together. `Backlog` defines the lists of days."""

    pending: list[date]
    in_flight: list[date]
    overdue: list[date]
    expired: list[date]
    lost: list[date]
    mismatched: list[date]
    outdated: list[date]
    unavailable: list[date]
    cooldown: bool
    configured: bool
    has_run: bool
    simulated: bool
    needs_person: bool
    next_expiry: datetime | None
    next_overdue_expiry: datetime | None
    cooldown_until: datetime | None
    problem: str | None
    last_pass: LastPass | None


@dataclass(frozen=True)
class NetworkStatus(SpendSummary):
    accounts_cooling_down: dict[str, datetime]  # until when, by account id


@dataclass(frozen=True)
class SpendStatus(SpendSummary):
    backlog_warning_days: int
    networks: dict[str, NetworkStatus]


def backlogs(connection: Connection, now: datetime, configured: Collection[str]) -> list[Backlog]:
    """Return each network's backlog, for display: a default stands in for a malformed setting."""
    chosen = settings.read_for_display(connection, SpendSettings)[0]
    calendars = overview.calendars(connection, now, configured, chosen)
    return [overview.backlog(connection, calendar, chosen) for calendar in calendars.values()]


def status(connection: Connection, now: datetime, configured: Collection[str] = ()) -> SpendStatus:
    return summary(connection, backlogs(connection, now, configured), configured)


def summary(
    connection: Connection, found: Sequence[Backlog], configured: Collection[str]
) -> SpendStatus:
    """Join the networks' backlogs. With a malformed setting, `problem` names it."""
    chosen, invalid = settings.read_for_display(connection, SpendSettings)
    records = networks.read_all(connection)
    by_name = {
        it.network: _of_network(
            records.get(it.network) or NetworkRecord(it.network), it, configured
        )
        for it in found
    }
    each = by_name.values()
    problems = "; ".join(its.problem for its in each if its.problem)
    passes = (its.last_pass for its in each if its.last_pass)
    return SpendStatus(
        pending=_joined(its.pending for its in each),
        in_flight=_joined(its.in_flight for its in each),
        overdue=_joined(its.overdue for its in each),
        expired=_joined(its.expired for its in each),
        lost=_joined(its.lost for its in each),
        mismatched=_joined(its.mismatched for its in each),
        outdated=_joined(its.outdated for its in each),
        unavailable=_joined(its.unavailable for its in each),
        cooldown=any(its.cooldown for its in each),
        configured=any(its.configured for its in each),
        has_run=any(its.has_run for its in each),
        simulated=any(its.simulated for its in each),
        needs_person=any(its.needs_person for its in each),
        next_expiry=_earliest(its.next_expiry for its in each),
        next_overdue_expiry=_earliest(its.next_overdue_expiry for its in each),
        cooldown_until=max(filter(None, (its.cooldown_until for its in each)), default=None),
        problem=f"invalid setting {invalid[0]}" if invalid else problems or None,
        last_pass=max(passes, key=lambda last: last.at, default=None),
        backlog_warning_days=chosen.backlog_warning_days,
        networks=by_name,
    )


def _of_network(
    record: NetworkRecord, backlog: Backlog, configured: Collection[str]
) -> NetworkStatus:
    cooldown, passed_at = backlog.cooldown, record.last_pass_at
    return NetworkStatus(
        pending=backlog.pending,
        in_flight=backlog.in_flight,
        overdue=backlog.overdue,
        expired=backlog.expired,
        lost=backlog.lost,
        mismatched=backlog.mismatched,
        outdated=backlog.outdated,
        unavailable=backlog.unavailable,
        cooldown=backlog.cooling_down,
        configured=record.configured or backlog.network in configured,
        has_run=record.first_run_at is not None,
        simulated=any(account.simulated for account in backlog.calendar.accounts),
        needs_person=backlog.needs_person,
        next_expiry=backlog.next_expiry(backlog.pending),
        next_overdue_expiry=backlog.next_expiry(backlog.overdue),
        cooldown_until=cooldown.until if cooldown and backlog.cooling_down else None,
        problem=backlog.problem,
        last_pass=LastPass(passed_at, record.last_dispatched) if passed_at else None,
        accounts_cooling_down={id: its.until for id, its in backlog.account_cooldowns.items()},
    )


def _joined(days: Iterable[list[date]]) -> list[date]:
    return sorted(set(chain.from_iterable(days)))


def _earliest(moments: Iterable[datetime | None]) -> datetime | None:
    return min(filter(None, moments), default=None)
