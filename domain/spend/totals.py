"""Stored spend, added up, and the named groups of it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from fnmatch import translate
from functools import cached_property
from operator import add
from typing import Any, TypeVar

from msgspec import Struct

from domain.spend.rates import Conversion
from domain.spend.values import Part, from_micros

Key = TypeVar("Key", bound=Hashable)
# For a key and a currency: cost and sales in micros, clicks and orders.
Sums = dict[tuple[Key, str], list[Any]]
CENT = Decimal("0.01")
OTHER = "Other"  # the campaigns that fit no group


class AccountDay(Struct, array_like=True, frozen=True, order=True, gc=False):
    """What one account spent on one day."""

    day: date
    network: str
    account_id: str
    currency: str
    cost_micros: int
    sales_micros: int
    clicks: int = 0  # a recorded statement may lack these two
    orders: int = 0


class CampaignSum(Struct, array_like=True, gc=False):
    """What one campaign spent over some days, in micros of the currency that it is shown in."""

    network: str
    account_id: str
    id: str
    currency: str
    dated_name: str  # its last day and then its name, so that the greatest is the latest
    cost: int | float = 0  # a fraction only if it was converted
    sales: int | float = 0
    clicks: int = 0
    orders: int = 0

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.network, self.account_id, self.id, self.currency

    @property
    def figures(self) -> list[Any]:
        return [Decimal(self.cost), Decimal(self.sales), self.clicks, self.orders]

    @property
    def name(self) -> str:
        return self.dated_name[len("YYYY-MM-DD") :]


@dataclass(frozen=True)
class SpendGroup:
    """All campaigns of its accounts, and any campaign whose latest name fits a pattern."""

    name: str
    accounts: list[str]  # their ids
    campaigns: list[str]  # `*` stands for any text and `?` for one character, in either case

    def has(self, campaign: CampaignSum) -> bool:
        named = self.campaigns and self._names.match(campaign.name)
        return bool(named) or campaign.account_id in self.accounts

    @cached_property
    def _names(self) -> re.Pattern[str]:
        # Brackets are usual in campaigns' names, as in `[EU] Shoes`, so they are plain text.
        patterns = (translate(each.replace("[", "[[]")) for each in self.campaigns)
        return re.compile("|".join(patterns), re.IGNORECASE)


@dataclass(frozen=True)
class Restatement:
    """A stored cost that moved."""

    day: date
    network: str
    profile_id: str
    ad_product: str
    currency: str
    old: Decimal
    new: Decimal
    at: datetime


@dataclass(frozen=True)
class PartTotal:
    day: date
    profile_id: str
    ad_product: str
    currency: str
    cost: Decimal
    sales: Decimal
    impressions: int
    clicks: int
    orders: int
    provisional: bool
    mismatch: bool
    simulated: bool
    network: str
    remainder: Decimal  # how much of the cost is in the account's total but in no campaign
    unknown_costs: int  # campaigns that ran, and whose cost the network did not give

    @property
    def part(self) -> Part:
        return Part(self.network, self.profile_id, self.ad_product)


def group_of(campaign: CampaignSum, groups: Iterable[SpendGroup]) -> str:
    return next((group.name for group in groups if group.has(campaign)), OTHER)


def add_up(lines: Iterable[tuple[Key, AccountDay]], conversion: Conversion) -> Sums[Key]:
    """Return the sums for each key and the currency that it is shown in.

    Each line is converted at its day's rate, and nothing is rounded.
    """
    sums: Sums[Key] = defaultdict(lambda: [Decimal(), Decimal(), 0, 0])
    rates, into = conversion.rates, conversion.currency
    for key, line in lines:
        rate = rates.get((line.day, line.currency))
        added = sums[key, into if rate else line.currency]
        added[0] += line.cost_micros * rate.factor if rate else line.cost_micros
        added[1] += line.sales_micros * rate.factor if rate else line.sales_micros
        added[2] += line.clicks
        added[3] += line.orders
    return sums


def by_campaign(sums: Iterable[CampaignSum]) -> list[CampaignSum]:
    """Add the sums of each campaign and currency to its first, under its latest name."""
    found: dict[tuple[str, ...], CampaignSum] = {}
    for each in sums:
        first = found.setdefault((each.network, each.account_id, each.id, each.currency), each)
        if first is not each:
            if each.dated_name > first.dated_name:
                first.dated_name = each.dated_name
            first.cost += each.cost
            first.sales += each.sales
            first.clicks += each.clicks
            first.orders += each.orders
    return list(found.values())


def joined(pieces: Iterable[tuple[Key, str, list[Any]]]) -> Sums[Key]:
    """Add together the figures that have the same key and currency."""
    sums: Sums[Key] = defaultdict(lambda: [Decimal(), Decimal(), 0, 0])
    for key, currency, figures in pieces:
        sums[key, currency] = list(map(add, sums[key, currency], figures))
    return sums


def rounded(micros: Decimal, conversion: Conversion) -> Decimal:
    """Return a sum as an amount: to the cent if there is a conversion, and else exact."""
    if not conversion.currency:
        return from_micros(int(micros))
    # A factor such as 1/3 is cut short, which must not tip half a cent the wrong way.
    return cents(Decimal(f"{micros:.2f}").scaleb(-6))


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP) + 0  # adding turns -0.00 into 0.00
