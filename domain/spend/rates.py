"""Exchange rates: the ECB's for each day, or a fixed one that the user gives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from domain.errors import InputError

EURO = "EUR"
ONE = Decimal(1)
NO_CURRENCY = "none"
# The ECB's longest break is Easter's. After a longer one, the last rate is stale.
LONGEST_BREAK_DAYS = 4
CREDIT = (
    "Converted at each day's euro reference rate of the European Central Bank, which publishes"
    " them free of charge. Rates between two other currencies are calculated from these"
)
SIMULATED_CREDIT = "Converted at simulated exchange rates, which are not the ECB's"


class Rate(NamedTuple):
    day: date
    currency: str
    factor: Decimal  # what one unit of `currency` is worth
    published: date | None  # the date of the ECB's rates. None: only given rates were needed
    quoted: str  # the rates that the factor comes from


@dataclass(frozen=True)
class PublishedRates:
    """The ECB's rates, in units for one euro. None is still to come for a day up to `final`."""

    days: Mapping[date, Mapping[str, str]] = field(default_factory=dict)
    final: date = date.min
    simulated: bool = False
    problem: str = ""  # why the last fetch failed

    def date_for(self, day: date) -> date | None:
        """Return the date of the rates that hold on `day`."""
        if day in self.days:
            return day
        if last_weekday(day) > self.final:
            return None
        earlier = (day - timedelta(days=age) for age in range(1, LONGEST_BREAK_DAYS + 1))
        return next((each for each in earlier if each in self.days), None)


@dataclass(frozen=True)
class Conversion:
    """The rates into `currency`, by day and currency. Spend with no rate keeps its own."""

    currency: str = ""
    rates: Mapping[tuple[date, str], Rate] = field(default_factory=dict)
    simulated: bool = False
    problem: str = ""  # why some days have no rates at all

    @staticmethod
    def of(
        currency: str,
        wanted: Iterable[tuple[date, str]],
        published: PublishedRates,
        given: Mapping[str, str],
    ) -> "Conversion":
        days = defaultdict(list)
        for day, source in wanted:
            days[source].append(day)
        dates = {day: published.date_for(day) for day in set(chain(*days.values()))}
        rates = {
            (rate.day, source): rate
            for source, its in days.items()
            for rate in _rates(source, currency, {day: dates[day] for day in its}, published, given)
        }
        undated = any(
            not dates[day] and (day, source) not in rates for source in days for day in days[source]
        )
        problem = published.problem or "the ECB's rates are not published yet, or are stale"
        return Conversion(currency, rates, published.simulated, problem if undated else "")

    @cached_property
    def by_day(self) -> dict[date, list[Rate]]:
        days = groupby(sorted(self.rates.values()), key=lambda rate: rate.day)
        return {day: list(rates) for day, rates in days}

    def on(self, day: date, currency: str) -> tuple[str, Decimal]:
        """Return the currency that a day's spend is shown in, and the factor into it."""
        rate = self.rates.get((day, currency))
        return (self.currency, rate.factor) if rate else (currency, ONE)

    @property
    def credit(self) -> str:
        rates, said = self.rates.values(), []
        if any(rate.published for rate in rates):
            said.append(SIMULATED_CREDIT if self.simulated else CREDIT)
        if any("spend_rates" in rate.quoted for rate in rates):
            said.append("Fixed rates from the spend_rates setting are used")
        return ". ".join(said)


def offered_currencies(*in_use: str) -> list[str]:
    return sorted({EURO, "USD", *in_use} - {""})


def last_weekday(day: date) -> date:
    return day - timedelta(days=max(day.weekday() - 4, 0))


def typed_currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text.strip()):
        raise InputError(f"{text!r:.40} is not a currency: use a code such as EUR")
    return text.strip().upper()


def typed_rate(text: str) -> str:
    """Spell a given rate, which is the units that one of another currency buys: `3.6725/USD`."""
    found = re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]{1,12})?)\s*/\s*([A-Za-z]{3})\s*", text)
    if not (found and Decimal(found[1]) >= Decimal("0.000001")):
        raise InputError("write a rate like AED:3.6725/USD, for 3.6725 dirhams to the dollar")
    return f"{found[1]}/{found[2].upper()}"


def needs_ecb(source: str, target: str, given: Mapping[str, str]) -> bool:
    return _pegged(source, target, given)[1] != _pegged(target, source, given)[1]


def _pegged(currency: str, other: str, given: Mapping[str, str]) -> tuple[Decimal, str]:
    """Return how many of `currency` one of its base buys, and that base."""
    if currency not in given or given.get(other, "").endswith(f"/{currency}"):
        return ONE, currency
    units, base = given[currency].split("/")
    return Decimal(units), base


def _rates(
    source: str,
    target: str,
    dates: Mapping[date, date | None],
    published: PublishedRates,
    given: Mapping[str, str],
) -> Iterator[Rate]:
    """Yield a rate for each day that has one. `dates` has the date of each day's ECB rates."""
    source_units, source_base = _pegged(source, target, given)
    target_units, target_base = _pegged(target, source, given)
    sides = (source, source_units, source_base), (target, target_units, target_base)
    fixed = [f"{units} {code}/{base} (spend_rates)" for code, units, base in sides if base != code]
    bases = [base for base in (source_base, target_base) if base != EURO]

    def quote(ecb: Mapping[str, str]) -> tuple[Decimal, str]:
        into, out_of = Decimal(ecb.get(target_base, 1)), Decimal(ecb.get(source_base, 1))
        quoted = fixed + [f"{ecb[base]} {base}/{EURO}" for base in bases]
        return (target_units * into) / (source_units * out_of), ", ".join(quoted)

    needed = set(bases)
    quotes = {on: quote(ecb) for on, ecb in published.days.items() if ecb.keys() >= needed}
    for day, dated in dates.items():
        if source_base == target_base:
            yield Rate(day, source, target_units / source_units, None, ", ".join(fixed))
        elif dated in quotes:
            factor, quoted = quotes[dated]
            yield Rate(day, source, factor, dated, quoted)
