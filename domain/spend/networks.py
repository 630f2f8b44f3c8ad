"""The networks that are in use, each with its accounts and its calendar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount
from domain.spend.days import Calendar, SpendClock
from domain.spend.source import Expiry
from domain.spend.values import DAY


@dataclass(frozen=True)
class NetworkRecord:
    network: str
    configured: bool = False
    first_run_at: datetime | None = None
    first_day: date | None = None
    scheduled_hour: datetime | None = None
    nightly_day: date | None = None  # the yesterday of the last nightly
    last_pass_at: datetime | None = None
    last_dispatched: date | None = None
    listed_on: date | None = None
    listing_problem: str = ""
    expiries: Sequence[Expiry] = ()

    def trusted(self, now: datetime) -> datetime:
        """Return `now`, or the first run's time if the clock has been set back to before it."""
        return self.first_run_at if self.first_run_at and now < self.first_run_at - DAY else now


@dataclass(frozen=True)
class SpendSetup:
    now: datetime
    settings: SpendSettings
    records: Mapping[str, NetworkRecord]
    accounts: Sequence[AdAccount]  # followed or not

    @property
    def clock(self) -> SpendClock:
        """That of all networks together: the clock of the account whose day ends last."""
        followed = [account for account in self.accounts if account.first_day]
        fetched = [account for account in followed if not account.imported]
        return SpendClock.of(self.settings, fetched or followed, self.now)

    @cached_property
    def calendars(self) -> dict[str, Calendar]:
        """One for each network that is or was connected."""
        used = (name for name, its in self.records.items() if its.configured or its.first_day)
        return {name: self.calendar(name) for name in sorted(used)}

    @cached_property
    def in_use(self) -> list[Calendar]:
        """With no network in use, an empty calendar tells days that are not due from the rest."""
        used = {}
        for name in dict.fromkeys(each.network for each in self.accounts):
            if its := self._followed(name, imported=True):
                first_day = min(each.first_day or date.max for each in its)
                clock = SpendClock.of(self.settings, its, self.now)
                used[name] = Calendar(name, clock, first_day, its, imported=True)
        used |= {name: each for name, each in self.calendars.items() if each.first_day}
        has_files = any(each.imported for each in self.accounts)  # though all are retired
        return [*used.values()] or [Calendar("", self.clock, None, (), imported=has_files)]

    def calendar(self, network: str) -> Calendar:
        record, followed = self.records[network], self._followed(network, imported=False)
        clock = SpendClock.of(self.settings, followed, self.now)
        first_day = min(record.first_day or date.max, clock.eligible.first)
        in_use = record.configured or followed
        return Calendar(network, clock, first_day if in_use else None, followed)

    def accounts_of(self, network: str) -> list[AdAccount]:
        return [each for each in self.accounts if each.network == network]

    def _followed(self, network: str, *, imported: bool) -> list[AdAccount]:
        return [it for it in self.accounts_of(network) if it.first_day and it.imported == imported]
