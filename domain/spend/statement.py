"""A period's spend with its caveats. Every total that is shown anywhere comes from here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

from domain.spend.accounts import AdAccount
from domain.spend.caveats import Caveats
from domain.spend.days import Day
from domain.spend.periods import month_of, months, period_name
from domain.spend.rates import Conversion, Rate
from domain.spend.totals import AccountDay, Sums, add_up, cents, regrouped, rounded
from domain.spend.values import Span, from_micros, in_runs


class Breakdown(StrEnum):
    TOTAL = "total"
    MONTH = "month"
    DAY = "day"
    NETWORK = "network"
    ACCOUNT = "account"
    CAMPAIGN = "campaign"


class Scope(NamedTuple):
    """What a total is of. An empty network or account stands for all of them."""

    span: Span
    network: str = ""
    account_id: str = ""
    campaign_id: str | None = None  # empty: what an account spent beyond its campaigns


@dataclass(frozen=True)
class Total:
    scope: Scope
    currency: str
    cost: Decimal
    sales: Decimal | None  # None over several networks, which each claim the same sales
    caveats: Caveats
    campaign_name: str = ""

    @property
    def return_on_spend(self) -> Decimal | None:
        return cents(self.sales / self.cost) if self.sales is not None and self.cost > 0 else None


@dataclass(frozen=True)
class Statement:
    span: Span
    lines: Sequence[AccountDay]
    days: Mapping[str, Sequence[Day]]  # by network
    caveats: Caveats
    conversion: Conversion
    accounts: Mapping[tuple[str, str], AdAccount]  # by network and id
    never_held: Sequence[str] = ()  # what its networks' figures always leave out
    campaigns: Sequence[Total] = ()  # only if they were asked for

    def totals(self, by: Breakdown, *, each_network: bool = False) -> list[Total]:
        """Return a total for each scope and currency: periods in order, the rest by cost.

        A scope with nothing stored has no total, since its spend is unknown and not zero.
        """
        if by is Breakdown.CAMPAIGN:
            return list(self.campaigns)
        of_network = each_network or by in (Breakdown.NETWORK, Breakdown.ACCOUNT)

        def scope_of(narrow: Scope) -> Scope:
            return Scope(
                narrow.span if by in (Breakdown.MONTH, Breakdown.DAY) else self.span,
                narrow.network if of_network else "",
                narrow.account_id if by is Breakdown.ACCOUNT else "",
            )

        sums = self._by_account(self.span.pieces(1)) if by is Breakdown.DAY else self._monthly
        return self.with_caveats(regrouped(sums, scope_of))

    def with_caveats(self, sums: Sums[Scope]) -> list[Total]:
        """Round the sums, give each its caveats, and put them in order."""

        @cache
        def caveats(span: Span, network: str, account_id: str) -> Caveats:
            return (self.caveats.of(network, account_id) if network else self.caveats).within(span)

        found = [
            Total(
                scope,
                currency,
                rounded(cost, self.conversion),
                rounded(sales, self.conversion) if scope.network else None,
                caveats(scope.span, scope.network, scope.account_id),
            )
            for (scope, currency), (cost, sales) in sums.items()
        ]
        return sorted(found, key=_order)

    @cached_property
    def _monthly(self) -> Sums[Scope]:
        """Every grouping but that by day is made of these, so each line is converted once."""
        return self._by_account(months(self.span))

    def _by_account(self, spans: Sequence[Span]) -> Sums[Scope]:
        place = {day: at for at, span in enumerate(spans) for day in span}
        figures = (
            ((place[day], network, account_id), day, currency, cost, sales)
            for day, network, account_id, currency, cost, sales in self.lines
        )
        sums = add_up(figures, self.conversion)
        return regrouped(sums, lambda key: Scope(spans[key[0]], key[1], key[2]))

    @property
    def native(self) -> "Statement":
        """The same spend in the accounts' own currencies, without its campaigns."""
        return replace(self, conversion=Conversion(), campaigns=())

    @property
    def simulated(self) -> bool:
        return any(account.simulated for account in self.accounts.values())

    @cached_property
    def unconverted(self) -> list[str]:
        """Say which spend stays in its own currency for want of a rate."""
        conversion, days = self.conversion, defaultdict[str, set[date]](set)
        if not conversion.currency:
            return []
        for day, _, _, currency, _, _ in self.lines:
            if currency != conversion.currency and (day, currency) not in conversion.rates:
                days[currency].add(day)
        remedy = conversion.problem or "the spend_rates setting can give one"
        return [
            f"{currency} stays apart, with no rate into {conversion.currency} for"
            f" {in_runs(sorted(its))}: {remedy}"
            for currency, its in sorted(days.items())
        ]

    @property
    def notes(self) -> list[str]:
        """Everything that a reader must know beside the figures."""
        said = [
            "" if self.lines else "No spend is stored for these days",
            "These figures are simulated" if self.simulated else "",
            *self.caveats.sentences(),
            *self.never_held,
            *self.unconverted,
            self.conversion.credit,
        ]
        return list(filter(None, said))


def _order(total: Total) -> tuple[object, ...]:
    return total.scope.span.first, -total.cost, total.scope[1:], total.currency


@dataclass(frozen=True)
class Adjustment:
    """How far an account's cost on a day is from what was recorded, in its own currency."""

    day: date
    network: str
    profile_id: str
    currency: str
    recorded: Decimal
    adjustment: Decimal


@dataclass(frozen=True)
class ClosedMonth:
    """It is stored as JSON, so a field may be added with a default but never renamed."""

    month: date
    closed_at: datetime
    currency: str
    cost: dict[str, Decimal]  # by the currency that it is shown in
    state: str
    notes: list[str]
    lines: list[AccountDay]
    rates: list[Rate]
    closed_by: str = ""

    @staticmethod
    def of(statement: Statement, now: datetime, by: str) -> "ClosedMonth":
        return ClosedMonth(
            month=statement.span.first,
            closed_at=now,
            closed_by=by,
            currency=statement.conversion.currency,
            cost={total.currency: total.cost for total in statement.totals(Breakdown.TOTAL)},
            state=statement.caveats.state,
            notes=statement.notes,
            lines=list(statement.lines),
            rates=list(statement.conversion.rates.values()),
        )

    def adjustments(self, lines: Iterable[AccountDay]) -> list[Adjustment]:
        """Compare the month's `lines` of today with the recorded ones."""
        month = month_of(self.month)
        recorded, now = _costs(self.lines), _costs(line for line in lines if line.day in month)
        return [
            Adjustment(*key, from_micros(recorded[key]), from_micros(now[key] - recorded[key]))
            for key in sorted({*recorded, *now})
            if now[key] != recorded[key]
        ]

    def adjusted_by(self, lines: Iterable[AccountDay]) -> dict[str, Decimal]:
        """Add the adjustments up, at the recorded rates. Empty if there is none."""
        conversion = Conversion(self.currency, {(it.day, it.currency): it for it in self.rates})
        moved = (
            (None, each.day, each.currency, int(each.adjustment.scaleb(6)), 0)
            for each in self.adjustments(lines)
        )
        sums = add_up(moved, conversion)
        return {currency: rounded(cost, conversion) for (_, currency), (cost, _) in sums.items()}

    def described(self, lines: Iterable[AccountDay]) -> str:
        moved = self.adjusted_by(lines)
        return (
            f"{period_name(month_of(self.month))} was closed on {self.closed_at:%Y-%m-%d} at"
            f" {amounts(self.cost)}. "
            + (f"Adjustments since: {amounts(moved, '+')}" if moved else "It has not moved since")
        )


def amounts(by_currency: dict[str, Decimal], sign: str = "") -> str:
    return " and ".join(f"{cents(cost):{sign},} {code}" for code, cost in by_currency.items())


def _costs(lines: Iterable[AccountDay]) -> Counter[tuple[date, str, str, str]]:
    return Counter({(day, network, id, code): cost for day, network, id, code, cost, _ in lines})
