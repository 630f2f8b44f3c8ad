"""What state a day is in, from the parts that it has and the reports that were made for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, PartTerms
from domain.spend.pacing import DAY_BACKOFF
from domain.spend.values import DAY, Part, PartState, ReportState, Span, SpendReport

NIGHTLY_FROM = time(3)
NIGHTLY_UNTIL = time(6)
# Used until an account is listed. Its day ends after that of nearly every other zone.
USUAL_ZONE = "America/Los_Angeles"


class DayState(StrEnum):
    """From the best to the worst."""

    COMPLETE = "complete"
    PROVISIONAL = "provisional"  # complete, but fetched while its cost could still change
    UNTRACKED = "untracked"  # from before the first run's look-back, so not a hole
    NOT_DUE = "not_due"  # it has not ended, or it is still the nightly's
    NOT_IMPORTED = "not_imported"  # no file has covered it
    IN_FLIGHT = "in_flight"
    MISSING = "missing"
    EXPIRED = "expired"  # it left the look-back unfinished; a backfill can still fetch it
    LOST = "lost"  # what it lacks is past the network's retention

    @property
    def whole(self) -> bool:
        return self in (DayState.COMPLETE, DayState.PROVISIONAL)


class Covered(NamedTuple):
    coverage: PartState
    requested_at: datetime
    provisional: bool = False
    mismatch: bool = False


@dataclass(frozen=True)
class Day:
    day: date
    state: DayState
    missing: tuple[Part, ...] = ()
    lost: tuple[Part, ...] = ()  # those of `missing` that the network no longer keeps
    unavailable: tuple[Part, ...] = ()
    mismatched: tuple[Part, ...] = ()  # a later report left their spend out, and it was kept
    provisional: tuple[Part, ...] = ()
    outdated: tuple[Part, ...] = ()  # stored, but a report that was to replace them has failed
    reports: tuple[SpendReport, ...] = ()  # open or failed, for what it lacks or was asked again
    asked: bool = False  # by a person, so the heal keeps at it beyond the look-back

    @property
    def wanted(self) -> list[Part]:
        """The parts that a report could still add or bring up to date."""
        return [part for part in self.missing if part not in self.lost] + list(self.outdated)

    @property
    def in_flight(self) -> bool:
        return any(report.state.open for report in self.reports)

    @property
    def failures(self) -> list[SpendReport]:
        return [report for report in self.reports if report.state is ReportState.FAILED]

    @property
    def error(self) -> str | None:
        return next((report.error for report in reversed(self.reports) if report.error), None)

    @property
    def retry_at(self) -> datetime | None:
        """When the first of its failed parts may be tried again."""
        return min(filter(None, map(self.backs_off_until, self.wanted)), default=None)

    def backs_off_until(self, part: Part) -> datetime | None:
        ends = [each.finished_at or each.created_at for each in self.failures if part in each.parts]
        return max(ends) + DAY_BACKOFF.after(len(ends)) if ends else None


@dataclass(frozen=True)
class SpendClock:
    """Whose day it is: when the nightly is due, and what the heal may touch."""

    now: datetime
    zone: ZoneInfo
    lookback_days: int

    @staticmethod
    def of(settings: SpendSettings, accounts: Iterable[AdAccount], now: datetime) -> "SpendClock":
        """Among accounts in several zones, the one whose day ends last sets the clock."""
        last = max(accounts, key=lambda account: account.end_of(now.date()), default=None)
        zone = settings.spend_timezone or (last.timezone if last else USUAL_ZONE)
        return SpendClock(now, ZoneInfo(zone), settings.lookback_days)

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    @property
    def yesterday(self) -> date:
        return self.today - DAY

    @property
    def nightly_hours(self) -> bool:
        return NIGHTLY_FROM <= self.now.astimezone(self.zone).time() < NIGHTLY_UNTIL

    @property
    def eligible(self) -> Span:
        """The days that the heal looks at. Yesterday is the nightly's until 06:00."""
        early = self.now.astimezone(self.zone).time() < NIGHTLY_UNTIL
        return Span(self.today - self.lookback_days * DAY, self.yesterday - early * DAY)

    def expiry(self, day: date) -> datetime:
        """When `day` leaves the look-back."""
        too_late = day + (self.lookback_days + 1) * DAY
        return datetime.combine(too_late, time(), self.zone).astimezone(UTC)


@dataclass(frozen=True)
class Calendar:
    """One network's days."""

    network: str
    clock: SpendClock
    first_day: date | None  # None: the network is not in use
    accounts: Sequence[AdAccount]  # those that are followed
    imported: bool = False  # its spend comes from files

    @cached_property
    def terms(self) -> dict[Part, PartTerms]:
        return {part: terms for each in self.accounts for part, terms in each.terms.items()}

    @cached_property
    def account_of(self) -> dict[Part, AdAccount]:
        return {part: account for account in self.accounts for part in account.terms}

    @cached_property
    def readable(self) -> list[Part]:
        return [part for part, account in self.account_of.items() if not account.unreadable]

    def oldest_kept(self, part: Part) -> date:
        return self.account_of[part].today(self.clock.now) - self.terms[part].kept_days * DAY

    @property
    def first_kept(self) -> date:
        """The oldest day of which the network still has any part."""
        return min(map(self.oldest_kept, self.terms), default=date.max)

    def day(
        self, day: date, had: Mapping[Part, Covered], reports: Sequence[SpendReport], *, asked: bool
    ) -> Day:
        """Judge a day by the parts that it `had`, and by its `reports` that are open or failed."""
        required = required_parts(
            self.accounts, day, had, asked or day >= self.clock.eligible.first
        )
        missing = missing_parts(required, had, self.account_of)
        lost = tuple(part for part in missing if self._lost(day, part, had.get(part)))
        stored = {part: had[part] for part in required if part not in missing}
        refetches = {
            part: [r for r in reports if part in r.parts and r.created_at > covered.requested_at]
            for part, covered in (stored.items() if reports else ())
        }
        outdated = tuple(
            part
            for part, later in refetches.items()
            if any(each.state is ReportState.FAILED for each in later)
            if day >= self.oldest_kept(part)
        )
        fetches = [report for report in reports if not set(report.parts).isdisjoint(missing)]
        again = refetches if asked else outdated
        relevant = {*fetches, *(each for part in again for each in refetches[part])}
        # What was fetched "tomorrow" was fetched under a wrong clock, so perhaps too early.
        tomorrow = self.clock.now + DAY
        provisional = tuple(
            part for part, each in had.items() if each.provisional or each.requested_at > tomorrow
        )
        refused = (part for part, each in had.items() if each.coverage is PartState.UNAVAILABLE)
        if not missing and (required or self.imported):
            state = DayState.PROVISIONAL if provisional else DayState.COMPLETE
        elif self.imported:
            state = DayState.NOT_IMPORTED if day < self.clock.today else DayState.NOT_DUE
        elif any(report.state.open for report in fetches):
            state = DayState.IN_FLIGHT
        elif missing and missing == lost:
            state = DayState.LOST
        else:
            state = self._unfetched(day, asked=asked)
        return Day(
            day,
            state,
            missing=missing,
            lost=lost,
            unavailable=tuple(refused),
            mismatched=tuple(part for part, each in had.items() if each.mismatch),
            provisional=provisional,
            outdated=outdated,
            reports=tuple(report for report in reports if report in relevant),
            asked=asked,
        )

    def _unfetched(self, day: date, *, asked: bool) -> DayState:
        eligible = self.clock.eligible
        if day > eligible.last:
            return DayState.NOT_DUE
        if self.first_day and (asked or day in eligible):
            return DayState.MISSING
        if self.first_day and day >= self.first_day:
            return DayState.EXPIRED
        return DayState.UNTRACKED

    def _lost(self, day: date, part: Part, covered: Covered | None) -> bool:
        refused = covered is not None and covered.coverage is PartState.LOST
        return refused or day < self.oldest_kept(part)


def required_parts(
    accounts: Sequence[AdAccount], day: date, had: Iterable[Part], of_all: bool
) -> list[Part]:
    """Return the parts that make `day` complete.

    Unless they are `of_all` accounts, one that was added later counts for an older day only if
    that day has `had` a part of it. An imported one counts only from its first day.
    """
    begun = {part.account_id for part in had}
    since = max(day, min((each.first_day or day for each in accounts), default=day))
    return [
        part
        for account in accounts
        if of_all or (account.first_day or day) <= since or account.id in begun
        if not account.imported or (account.first_day or day) <= day
        for part in account.terms
    ]


def missing_parts(
    required: Sequence[Part], had: Mapping[Part, Covered], account_of: Mapping[Part, AdAccount]
) -> tuple[Part, ...]:
    def settled(part: Part) -> bool:
        coverage = had[part].coverage if part in had else None
        if coverage is PartState.UNAVAILABLE and account_of[part].terms[part].optional:
            # An account that refuses everything says nothing about one part.
            return all(map(settled, account_of[part].required_parts))
        return coverage is PartState.STORED

    return tuple(part for part in required if not settled(part))


def merged(days: Sequence[Day]) -> Day:
    """Join one date's days on several networks. It is as whole as the worst of them."""
    worst = max((day.state for day in days), key=list(DayState).index)
    listed = (each.name for each in fields(Day) if each.default == ())
    joined: dict[str, Any] = {it: sum((getattr(day, it) for day in days), ()) for it in listed}
    return Day(days[0].day, worst, asked=any(day.asked for day in days), **joined)
