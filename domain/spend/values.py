"""The values that the ad-spend loop deals in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from domain.errors import InputError

DAY = timedelta(days=1)
# Large enough for a day of a currency such as the dong, and small enough to add up in 64 bits.
LARGEST_AMOUNT = 10**11
OUT_OF_RANGE = LARGEST_AMOUNT * 1_000_000  # the least figure, in micros or counted, that is refused


@dataclass(frozen=True)
class Span:
    """A run of days, both ends included. It is empty when they are reversed."""

    first: date
    last: date

    def __iter__(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))

    def __len__(self) -> int:
        return max((self.last - self.first).days + 1, 0)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return str(self.first) if len(self) == 1 else f"{self.first} to {self.last}"

    def since(self, day: date) -> "Span":
        return Span(max(self.first, day), self.last)

    def earlier(self, days: int) -> "Span":
        return Span(self.first - days * DAY, self.last - days * DAY)

    def pieces(self, days: int) -> list["Span"]:
        """Cut it into spans of at most `days`, oldest first."""
        starts = list(self)[::days]
        return [Span(start, min(start + (days - 1) * DAY, self.last)) for start in starts]

    def checked(self) -> "Span":
        if not self:
            raise InputError(f"the range is reversed: {self.first} comes after {self.last}")
        return self


ALL_TIME = Span(date.min, date.max)


def in_runs(days: Iterable[date]) -> str:
    """Write ascending days with neighbours joined: `2027-01-01 to 2027-01-03, 2027-01-09`."""
    groups = groupby(enumerate(days), key=lambda each: each[1].toordinal() - each[0])
    runs = ([day for _, day in group] for _, group in groups)
    return ", ".join(str(Span(run[0], run[-1])) for run in runs)


def label(name: str) -> str:
    """Write a network's or a part's name for people: `google_ads` is Google Ads."""
    words = name.replace("_", " ").title()
    return words.replace("Tiktok", "TikTok").replace("Linkedin", "LinkedIn")


class Part(NamedTuple):
    """One of the pieces that a day's spend consists of. Its source chooses the `name`."""

    network: str
    account_id: str
    name: str

    @property
    def label(self) -> str:
        return label(self.name)

    def __str__(self) -> str:
        return f"{self.label} of {label(self.network)} account {self.account_id}"


class PartState(StrEnum):
    """What became of one part of one day. A part that was never fetched has none."""

    STORED = "stored"
    PARTIAL = "partial"  # stored, but a campaign's cost or the account's own total was not given
    UNAVAILABLE = "unavailable"  # the account may not use this part
    LOST = "lost"  # the network said that it no longer keeps the day


class Trigger(StrEnum):
    NIGHTLY = "nightly"
    HEAL = "heal"
    BACKFILL = "backfill"


class ReportState(StrEnum):
    WAITING = "waiting"
    GENERATING = "generating"
    STORED = "stored"
    UNAVAILABLE = "unavailable"
    LOST = "lost"
    FAILED = "failed"

    @property
    def open(self) -> bool:
        return self in (ReportState.WAITING, ReportState.GENERATING)


# The values of the `outcome` label of the `spend_reports` counter.
REPORT_OUTCOMES = tuple(state for state in ReportState if not state.open)


@dataclass(frozen=True)
class SpendReport:
    id: int
    parts: tuple[Part, ...]
    span: Span
    trigger: Trigger
    state: ReportState
    created_at: datetime
    remote_id: str | None = None
    requested_at: datetime | None = None
    finished_at: datetime | None = None
    error: str | None = None
    row_count: int | None = None
    attempts: int = 0
    setbacks: int = 0  # calls in a row that were throttled or went unanswered
    refusals: int = 0  # times that the network refused its part, or lost it

    @property
    def network(self) -> str:
        return self.parts[0].network

    @property
    def account_ids(self) -> list[str]:
        return list(dict.fromkeys(part.account_id for part in self.parts))

    @property
    def subject(self) -> str:
        what = self.parts[0].label if len(self.parts) == 1 else "All campaigns"
        return f"{what} of {label(self.network)} account {', '.join(self.account_ids)}"


class CampaignDay(NamedTuple):
    """One row of a report. Money is in millionths, which both databases add exactly."""

    part: Part
    day: date
    campaign_id: str
    campaign_name: str
    campaign_status: str
    currency: str
    cost_micros: int | None  # None: the network gave no cost
    sales_micros: int
    impressions: int
    clicks: int
    orders: int


class AccountTotal(NamedTuple):
    """What the network says that a part cost on a day, apart from its campaigns."""

    part: Part
    day: date
    cost_micros: int


def to_micros(amount: Decimal) -> int:
    if not (amount.is_finite() and -LARGEST_AMOUNT < amount < LARGEST_AMOUNT):
        raise ValueError("an amount is out of range")
    return round(amount * 1_000_000)


def to_sales(amount: Decimal) -> int:
    """Return micros, or OUT_OF_RANGE: a shop's own tag reports sales, and can report any number."""
    too_large = amount.is_finite() and amount.copy_abs() >= LARGEST_AMOUNT
    return OUT_OF_RANGE if too_large else to_micros(amount)


def to_count(amount: Decimal) -> int:
    """Round a count that may be fractional, as where several ads share the credit for a sale."""
    micros = to_sales(amount)
    return micros if micros == OUT_OF_RANGE else (micros + 500_000) // 1_000_000


def from_micros(micros: int) -> Decimal:
    """With two decimal places, or more where the amount has them."""
    amount = Decimal(micros).scaleb(-6)
    return amount.normalize() if micros % 10_000 else amount.quantize(Decimal("0.01"))
