"""All that the loop knows of an ad network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Protocol

from domain.errors import ProviderError, Refused, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.values import DAY, AccountTotal, CampaignDay, Part, Span

# No network sends it. The simulated servers do, so that their figures are labelled.
SIMULATED_HEADER = "X-Simulated"

# They may be read lazily, and fail at any point: nothing is stored before the last has come.
Rows = Iterable[CampaignDay | AccountTotal]


@dataclass(frozen=True)
class ReportRequest:
    """It has several parts only where their terms name the same `shared_report`."""

    parts: tuple[Part, ...]
    span: Span
    accounts: tuple[AdAccount, ...] = field(compare=False)

    @property
    def part(self) -> Part:
        return self.parts[0]

    @property
    def account(self) -> AdAccount:
        return self.accounts[0]

    @property
    def ended_at(self) -> datetime:
        """When its last day has ended on the clock of each account."""
        return max(account.end_of(self.span.last) for account in self.accounts)

    def halves_by_day(self) -> list["ReportRequest"]:
        return [replace(self, span=half) for half in self.span.pieces((len(self.span) + 1) // 2)]

    def halves_by_account(self) -> list["ReportRequest"]:
        middle = len(self.accounts) // 2
        return [
            ReportRequest(tuple(part for each in half for part in self.of(each)), self.span, half)
            for half in (self.accounts[:middle], self.accounts[middle:])
            if half
        ]

    def account_of(self, part: Part) -> AdAccount:
        return next(account for account in self.accounts if account.id == part.account_id)

    def of(self, account: AdAccount) -> list[Part]:
        return [part for part in self.parts if part.account_id == account.id]


@dataclass(frozen=True)
class Started:
    remote_id: str
    at: datetime


@dataclass(frozen=True)
class Expiry:
    """The day on which a token or an API version stops working.

    A source that can only count from today gives a `key`, and the earliest day for it is kept.
    """

    what: str
    on: date
    remedy: str
    key: str = ""
    or_later: bool = False  # `on` is only the first day on which it can end


@dataclass(frozen=True)
class AccountListing:
    accounts: Sequence[AdAccount]
    problem: str = ""  # why there may be more accounts than these
    expiries: Sequence[Expiry] = ()


class AdSource(Protocol):
    """Threads share it. A plain ProviderError means that this try failed and another may work.

    A subclass that answers at once needs only `accounts` and `start`.
    """

    @property
    def most_running(self) -> int | None:
        """How many reports may be generating at once. None: any number."""
        return None

    def accounts(self) -> AccountListing:
        """List every account that the credentials reach."""

    def start(self, request: ReportRequest) -> Started | Rows:
        """Ask for a report. A network that answers at once gives its rows."""

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        """Return None while it is generating. Raise Refused if the network has given up."""
        raise ReportLost("the network keeps no reports")

    def cancel(self, request: ReportRequest, remote_id: str) -> None:
        """Stop a report that took too long, where it would keep others waiting."""
        return


class TokenStore(Protocol):
    """Where a source keeps one encrypted token, for every process."""

    def load(self) -> str:
        """Empty if none is stored."""

    def replace(self, old: str, new: str) -> None:
        """Store `new`, unless another process has replaced `old` meanwhile."""


class AccountThrottled(Throttled):
    """The network wants fewer calls for this account. Others may go on."""


class AccountRefused(Refused):
    """The network itself refuses one of the report's accounts, or this part of it."""


class TooLarge(Refused):
    """A report of fewer days may work."""


class ThrottledPartWay(AccountThrottled, TooLarge):
    """The account's allowance ran out between two pages, so it may never cover this many days."""


class ReportLost(ProviderError):
    """The network has dropped the report, and it must be asked for again."""


class PastRetention(Refused):
    def __init__(self, first_day: date) -> None:
        super().__init__(f"nothing from before {first_day} is kept")
        self.first_day = first_day


class StartTooOld(Refused):
    """The network refuses the range, and does not say which day is the first that it keeps."""

    def of(self, request: ReportRequest, now: datetime) -> PastRetention:
        oldest = request.account.today(now) - request.account.parts[0].kept_days * DAY
        return PastRetention(max(oldest, request.span.first + DAY))
