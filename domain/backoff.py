"""Waits that grow with each failure, and the cooldown that follows a provider's error."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from domain.clock import SKEW, is_waiting
from domain.errors import (
    BadCredentials,
    NeedsPerson,
    ProbeFailed,
    ProviderError,
    QuotaSpent,
    Throttled,
)

MAX_ATTEMPTS = 3
# Only a person can fix a key or a quota. One call this often finds out when they have.
PAUSE = timedelta(minutes=15)
LONGEST_RETRY_AFTER = timedelta(hours=24)
NEXT_TRY = " Trying again "


@dataclass(frozen=True)
class Backoff:
    first: timedelta
    longest: timedelta

    def after(self, failures: int) -> timedelta:
        doublings = min(max(failures - 1, 0), 20)
        return min(self.first * (1 << doublings), self.longest)


class Cause(StrEnum):
    THROTTLED = "throttled"
    UNAVAILABLE = "unavailable"
    QUOTA = "quota"
    CREDENTIALS = "credentials"
    PROBE_FAILED = "probe_failed"

    @property
    def needs_person(self) -> bool:
        return self in (Cause.QUOTA, Cause.CREDENTIALS)

    @staticmethod
    def of(error: ProviderError) -> "Cause":
        match error:
            case Throttled():
                return Cause.THROTTLED
            case QuotaSpent():
                return Cause.QUOTA
            case BadCredentials():
                return Cause.CREDENTIALS
            case ProbeFailed() | NeedsPerson(maybe_billed=True):
                return Cause.PROBE_FAILED
        return Cause.UNAVAILABLE


@dataclass(frozen=True)
class Cooldown:
    """A provider's latest cooldown. It is kept past `until`, up to the next call that works."""

    provider: str
    cause: Cause
    detail: str
    since: datetime
    until: datetime
    strikes: int

    def active(self, now: datetime) -> bool:
        return self.since <= now + SKEW and is_waiting(self.until, now, LONGEST_RETRY_AFTER)

    def described(self, now: datetime) -> str:
        """Say who answered what, and when the next try is."""
        until = self.until.astimezone(UTC)
        day = "" if until.date() == now.astimezone(UTC).date() else f" on {until.date()}"
        when = f"at {until:%H:%M} UTC{day}" if self.active(now) else "with the next piece of work"
        return f"{self.detail.rstrip('.')}.{NEXT_TRY}{when}."


def cool_down(
    provider: str,
    previous: Cooldown | None,
    error: ProviderError,
    backoff: Backoff,
    now: datetime,
    jitter: float,
) -> Cooldown:
    """Return the cooldown after `error`. It never ends sooner. `jitter` is from 0 to 1."""
    cause = Cause.of(error)
    # Calls that were already under way when it began are one strike, not several.
    strikes = 1 if previous is None else previous.strikes + (not previous.active(now))
    if cause.needs_person or (isinstance(error, NeedsPerson) and error.maybe_billed):
        wait = PAUSE
    elif isinstance(error, Throttled) and error.retry_after:
        wait = min(error.retry_after, LONGEST_RETRY_AFTER)
    else:
        wait = backoff.after(strikes) * (1 + jitter / 2)
    if previous and previous.active(now) and previous.until >= now + wait:
        return previous
    since = min(previous.since, now) if previous else now
    return Cooldown(provider, cause, str(error), since, now + wait, strikes)
