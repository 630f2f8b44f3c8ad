"""The `spend` object of `trueup status --json`: all networks together, and then each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime

from sqlalchemy import Connection

from domain.settings import SpendSettings
from domain.spend.backlog import Backlog
from trueup.ledger import settings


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


def summary(connection: Connection, found: Sequence[Backlog]) -> SpendStatus:
    """Join the networks' backlogs. With a malformed setting, `problem` names it."""
    chosen, invalid = settings.read_for_display(connection, SpendSettings)
    joined = vars(_summary(found))
    if invalid:
        joined["problem"] = f"invalid setting {invalid[0]}"
    networks = {}
    for each in found:
        cooling = {id: its.until for id, its in each.account_cooldowns.items()}
        networks[each.network] = NetworkStatus(
            **vars(_summary([each])), accounts_cooling_down=cooling
        )
    return SpendStatus(
        **joined, backlog_warning_days=chosen.backlog_warning_days, networks=networks
    )


def _summary(found: Sequence[Backlog]) -> SpendSummary:
    lists = [each.name for each in fields(SpendSummary) if each.type == list[date]]
    days = {name: sorted({day for it in found for day in getattr(it, name)}) for name in lists}
    records = [it.record for it in found]
    passes = (LastPass(it.last_pass_at, it.last_dispatched) for it in records if it.last_pass_at)
    cooling = [it.cooldown.until for it in found if it.cooldown and it.cooling_down]
    return SpendSummary(
        **days,
        cooldown=bool(cooling),
        configured=any(it.configured for it in records),
        has_run=any(it.first_run_at for it in records),
        simulated=any(account.simulated for it in found for account in it.calendar.accounts),
        needs_person=any(it.needs_person for it in found),
        next_expiry=_earliest(it.next_expiry(it.pending) for it in found),
        next_overdue_expiry=_earliest(it.next_expiry(it.overdue) for it in found),
        cooldown_until=max(cooling, default=None),
        problem="; ".join(it.problem for it in found if it.problem) or None,
        last_pass=max(passes, key=lambda last: last.at, default=None),
    )


def _earliest(moments: Iterable[datetime | None]) -> datetime | None:
    return min(filter(None, moments), default=None)
