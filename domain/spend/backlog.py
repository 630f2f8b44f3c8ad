"""A network's backlog: which days are behind, what keeps them so, and which the heal may take."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto
from math import ceil

from domain.backoff import Cooldown
from domain.clock import is_waiting
from domain.settings import SpendSettings
from domain.spend.accounts import left_out, unmatched_countries, unwanted
from domain.spend.days import Calendar, Day, DayState
from domain.spend.networks import NetworkRecord
from domain.spend.pacing import DAY_BACKOFF, REPORT_TIME_LIMIT
from domain.spend.source import AccountListing
from domain.spend.values import DAY, Part, label

PASS_INTERVAL = timedelta(hours=1)
MISSED_NIGHTS = 2 * DAY
ANNOUNCED = 30 * DAY  # before a token or an API version ends


class Impact(Enum):
    BLOCKED = auto()  # days cannot be completed
    LEFT_OUT = auto()  # days complete without an account that may have spend
    EXPIRING = auto()


@dataclass(frozen=True)
class AccountProblem:
    """What a person must know about a network's accounts or credentials."""

    kind: Impact
    message: str
    remedy: str
    account_id: str = ""  # retiring this account would end the problem

    def __str__(self) -> str:
        command = self.account_id and f" The command is `trueup spend retire {self.account_id}`."
        return f"{self.message} {self.remedy}{command}"


@dataclass(frozen=True)
class Backlog:
    settings: SpendSettings
    calendar: Calendar
    days: Sequence[Day]  # the look-back, and older ones that are not in order; oldest first
    record: NetworkRecord
    cooldown: Cooldown | None = None  # the whole network's latest, which may be over
    account_cooldowns: Mapping[str, Cooldown] = field(default_factory=dict)  # those in force
    account_problems: Sequence[AccountProblem] = ()
    known_losses: Mapping[date, int] = field(default_factory=dict)  # counts of parts

    @property
    def network(self) -> str:
        return self.calendar.network

    @property
    def now(self) -> datetime:
        return self.calendar.clock.now

    @property
    def pending(self) -> list[date]:
        """The days that are not complete, among those in the look-back or asked for."""
        return [day.day for day in self._pending()]

    @property
    def in_flight(self) -> list[date]:
        return [day.day for day in self._watched() if day.in_flight]

    @property
    def expired(self) -> list[date]:
        """A day stays here while a backfill is fetching it."""
        unfinished = (DayState.EXPIRED, DayState.IN_FLIGHT)
        oldest = self.calendar.clock.eligible.first
        return [day.day for day in self._tracked() if day.day < oldest and day.state in unfinished]

    @property
    def lost(self) -> list[date]:
        return [day.day for day in self._tracked() if day.state is DayState.LOST]

    @property
    def newly_lost(self) -> list[date]:
        """The lost days, tracked or asked for, that no person has accepted as lost."""
        return [
            day.day
            for day in self._watched()
            if day.state is DayState.LOST and len(day.lost) > self.known_losses.get(day.day, 0)
        ]

    @property
    def mismatched(self) -> list[date]:
        return [day.day for day in self.days if day.mismatched]

    @property
    def outdated(self) -> list[date]:
        return [day.day for day in self.days if day.outdated]

    @property
    def unavailable(self) -> list[date]:
        """The days that count as complete without a part that an account may not use."""
        return [day.day for day in self.days if day.unavailable and day.state.whole]

    @property
    def failed(self) -> list[Day]:
        """The days that lack something because a report failed."""
        watched = {day.day for day in self._watched()}
        return [day for day in self.days if day.retry_at and (day.outdated or day.day in watched)]

    @property
    def overdue(self) -> list[date]:
        """The pending days, less those that a new install or a backfill is fetching on schedule."""
        began = self.record.first_run_at
        if began is None or self.needs_person or not self.calendar.accounts:
            return self.pending
        passes = ceil(self.settings.lookback_days / self.settings.heal_span_days)
        new = self.now < began + passes * PASS_INTERVAL + REPORT_TIME_LIMIT
        return [
            day.day
            for day in self._pending()
            if day.failures or not (new or (day.asked and day.in_flight))
        ]

    @property
    def unsettled(self) -> list[date]:
        """The days that are still provisional only because nightlies keep being missed."""
        calendar, late = self.calendar, self.calendar.clock.yesterday - MISSED_NIGHTS
        if (self.record.nightly_day or date.min) >= late:
            return []

        def could_be_final(part: Part, day: Day) -> bool:
            if part not in calendar.readable or part in day.mismatched:
                return False
            settled_before = late - calendar.terms[part].settle_days * DAY
            return calendar.oldest_kept(part) <= day.day < settled_before

        return [
            day.day for day in self.days if any(could_be_final(it, day) for it in day.provisional)
        ]

    @property
    def warning(self) -> bool:
        return len(self.pending) >= self.settings.backlog_warning_days

    def next_expiry(self, among: Sequence[date]) -> datetime | None:
        """When the oldest of these pending days leaves the look-back. An asked day never does."""
        days = (day.day for day in self._pending() if day.day in among and not day.asked)
        return next(map(self.calendar.clock.expiry, days), None)

    @property
    def cooling_down(self) -> bool:
        return self.cooldown is not None and self.cooldown.active(self.now)

    @property
    def needs_person(self) -> bool:
        """True from a refused token until a call works, between two pauses too."""
        return self.cooldown is not None and self.cooldown.cause.needs_person

    @property
    def problem(self) -> str | None:
        """What keeps days from completing, if anything but a failed report does."""
        if self.cooldown and (self.cooling_down or self.needs_person):
            return self.cooldown.detail
        return next(
            (str(each) for each in self.account_problems if each.kind is Impact.BLOCKED), None
        )

    def due(self, day: Day) -> list[Part]:
        """Return the parts of `day` that the heal may ask for now: none while it is in flight."""
        if day.in_flight or not (day.state is DayState.MISSING or (day.asked and day.state.whole)):
            return []
        return [
            part
            for part in day.wanted
            if part in self.calendar.readable and part.account_id not in self.account_cooldowns
            if not is_waiting(day.backs_off_until(part) or self.now, self.now, DAY_BACKOFF.longest)
        ]

    def _tracked(self) -> list[Day]:
        return [day for day in self.days if day.day >= (self.calendar.first_day or date.max)]

    def _watched(self) -> list[Day]:
        first_day = self.calendar.first_day or date.max
        return [day for day in self.days if day.asked or day.day >= first_day]

    def _pending(self) -> list[Day]:
        eligible = self.calendar.clock.eligible
        return [
            day
            for day in self._watched()
            if not day.state.whole and day.day <= eligible.last
            if day.day in eligible or (day.asked and day.state is not DayState.LOST)
        ]


def account_problems(
    network: str, listing: AccountListing, settings: SpendSettings, today: date
) -> Iterator[AccountProblem]:
    name, accounts = label(network), listing.accounts
    if listing.problem:
        remedy = "`trueup doctor` tries again, and so does each hourly pass."
        yield AccountProblem(
            Impact.BLOCKED, f"Accounts of {name} may be missing: {listing.problem}.", remedy
        )
    elif all(left_out(each, settings) for each in accounts) and not any(
        each.retired for each in accounts
    ):
        remedy = "`trueup doctor` lists them; see spend_countries and spend_account_types."
        yield AccountProblem(Impact.BLOCKED, f"No {name} account is followed.", remedy)
    for account in (each for each in accounts if each.unreadable):
        if not unwanted(account, settings) and (account.first_day or account.listed):
            kind = Impact.BLOCKED if account.first_day else Impact.LEFT_OUT
            message = f"{account} cannot be read: {account.unreadable}."
            yield AccountProblem(kind, message, "Restore its access, or retire it.", account.id)
    if not listing.problem and (countries := unmatched_countries(accounts, settings)):
        message = f"spend_countries has {', '.join(countries)}, where {name} lists no account."
        remedy = "Correct it with `trueup settings spend_countries=…`; empty follows every country."
        yield AccountProblem(Impact.LEFT_OUT, message, remedy)
    for expiry in listing.expiries:
        # Past its day it has either stopped working, which shows, or was never going to.
        if expiry.on <= today + ANNOUNCED and (expiry.or_later or today <= expiry.on):
            ends = "may end on any day from" if expiry.or_later else "ends on"
            message = f"{expiry.what} {ends} {expiry.on}."
            yield AccountProblem(Impact.EXPIRING, message, expiry.remedy)
