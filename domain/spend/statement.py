"""A period's spend with its caveats. Every total that is shown anywhere comes from here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from domain.spend.accounts import AdAccount
from domain.spend.caveats import Caveats, Flag
from domain.spend.days import Day
from domain.spend.periods import month_before, month_of, months, period_name, weeks
from domain.spend.rates import Conversion, Rate
from domain.spend.totals import (
    CENT,
    OTHER,
    AccountDay,
    CampaignSum,
    SpendGroup,
    Sums,
    add_up,
    cents,
    group_of,
    joined,
    rounded,
)
from domain.spend.values import Part, Span, from_micros, in_runs


class Breakdown(StrEnum):
    TOTAL = "total"
    MONTH = "month"
    WEEK = "week"
    DAY = "day"
    NETWORK = "network"
    ACCOUNT = "account"
    GROUP = "group"
    CAMPAIGN = "campaign"

    @property
    def is_of_time(self) -> bool:
        return self in (Breakdown.MONTH, Breakdown.WEEK, Breakdown.DAY)

    @property
    def needs_campaigns(self) -> bool:
        return self in (Breakdown.GROUP, Breakdown.CAMPAIGN)

    def pieces(self, span: Span) -> list[Span]:
        if self is Breakdown.DAY:
            return span.pieces(1)
        return (months if self is Breakdown.MONTH else weeks)(span) if self.is_of_time else [span]

    def before(self, piece: Span) -> Span:
        """Return the days that a row is compared with."""
        if self is Breakdown.MONTH:
            return month_before(piece)
        return piece.earlier(7 if self is Breakdown.WEEK else len(piece))


class Scope(NamedTuple):
    """What a total is of. An empty network or account stands for all of them."""

    span: Span
    network: str = ""
    account_id: str = ""
    campaign_id: str | None = None  # empty: what an account spent beyond its campaigns
    group: str = ""


@dataclass(frozen=True)
class Total:
    scope: Scope
    currency: str
    caveats: Caveats
    cost: Decimal | None  # None: nothing is stored, and it may not be zero
    sales: Decimal | None = None  # None over several networks, which each claim the same sales
    clicks: int | None = None
    orders: int | None = None
    campaign_name: str = ""
    before: "Total | None" = None  # only in a comparison

    @property
    def return_on_spend(self) -> Decimal | None:
        if self.sales is None or not self.cost or self.cost < 0:
            return None
        return cents(self.sales / self.cost)

    @property
    def cost_per_click(self) -> Decimal | None:
        return cents(self.cost / self.clicks) if self.cost is not None and self.clicks else None

    @property
    def cost_per_order(self) -> Decimal | None:
        return cents(self.cost / self.orders) if self.cost is not None and self.orders else None


@dataclass(frozen=True)
class Statement:
    span: Span
    lines: Sequence[AccountDay]
    days: Mapping[str, Sequence[Day]]  # by network
    caveats: Caveats
    conversion: Conversion
    accounts: Mapping[tuple[str, str], AdAccount]  # by network and id
    not_read: Mapping[str, str]  # by network: what its figures never hold, whole or not
    remarks: Sequence[str]  # of its networks
    worth: Mapping[str, Decimal] = field(default_factory=dict)  # of each currency, in one of them
    # The rest is read only for a breakdown that `needs_campaigns`.
    campaigns: Sequence[CampaignSum] = ()
    groups: Sequence[SpendGroup] = ()

    def totals(self, by: Breakdown, *, each_network: bool = False) -> list[Total]:
        """Return a total for each scope and currency: periods in order, the rest by cost."""
        if by is Breakdown.GROUP:
            return self._by_group()
        if by is Breakdown.CAMPAIGN:
            return self.of_campaigns(self.ranked()) + self.without_figure()
        found = self._over(by.pieces(self.span), by, each_network=each_network)
        return sorted(found, key=lambda it: (it.scope.span.first, self._rank(it.currency, it.cost)))

    def ranked(self, search: str = "") -> list[CampaignSum]:
        """Return the campaigns that have every word of `search` in their name or id, by cost."""
        words, found = search.casefold().split(), list(self.campaigns)
        if words:
            found = [it for it in found if all(w in f"{it.name} {it.id}".casefold() for w in words)]
        return sorted(found, key=lambda it: (self._rank(it.currency, it.cost), it.key))

    def of_campaigns(self, chosen: Iterable[CampaignSum]) -> list[Total]:
        return [
            self._total(Scope(self.span, *it.key[:3]), it.currency, it.figures, it.name)
            for it in chosen
        ]

    def without_figure(self) -> list[Total]:
        """Return a row for each account that has nothing stored, and may have had spend."""
        return [each for each in self.totals(Breakdown.ACCOUNT) if each.cost is None]

    def compared(self, totals: Sequence[Total], by: Breakdown, earlier: "Statement") -> list[Total]:
        """Give each total the one before it, from a statement that has those days."""
        before = {piece: by.before(piece) for piece in by.pieces(self.span)}
        if by.is_of_time:
            olds = earlier._over(list(before.values()), by)
        elif by is Breakdown.CAMPAIGN:
            ids = {total.scope.campaign_id for total in totals}
            olds = earlier.of_campaigns(each for each in earlier.campaigns if each.id in ids)
        else:
            olds = earlier.totals(by)
        known = {(old.scope, old.currency): old for old in olds}

        def its_before(total: Total) -> Total:
            scope = total.scope._replace(span=before[total.scope.span])
            return known.get((scope, total.currency)) or earlier._nothing(scope, total.currency)

        found = [replace(total, before=its_before(total)) for total in totals]
        if by is Breakdown.CAMPAIGN:
            return found
        # What spent only before has a row too, or the column would not add up.
        shown = {(it.before.scope, it.currency) for it in found if it.before}
        after = {old: piece for piece, old in before.items()}
        found += [
            replace(self._nothing(scope._replace(span=after[scope.span]), currency), before=old)
            for (scope, currency), old in known.items()
            if old.cost and (scope, currency) not in shown
        ]
        named = {total.scope for total in found if total.currency}
        found = [total for total in found if total.currency or total.scope not in named]
        return sorted(found, key=lambda total: total.scope.span.first)

    def beside(self, earlier: "Statement") -> "Statement":
        """Add, at no cost, the campaigns that ran only in the `earlier` period."""
        running = {each.key for each in self.campaigns}
        idle = (
            CampaignSum(*it.key, it.dated_name) for it in earlier.campaigns if it.key not in running
        )
        return replace(self, campaigns=[*self.campaigns, *idle])

    def _over(self, spans: list[Span], by: Breakdown, *, each_network: bool = False) -> list[Total]:
        of_account = by is Breakdown.ACCOUNT
        of_network = each_network or of_account or by is Breakdown.NETWORK

        def wider(narrow: Scope) -> Scope:
            span = narrow.span if by.is_of_time else self.span
            return Scope(span, narrow.network * of_network, narrow.account_id * of_account)

        monthly = not by.is_of_time or spans == months(self.span)
        narrow = self._monthly if monthly else self._by_account(spans)
        sums = joined((wider(scope), currency, its) for (scope, currency), its in narrow.items())
        expected = {Scope(span): self.conversion.currency for span in spans if not of_network}
        for account in self.accounts.values() if of_network and not by.is_of_time else ():
            if not account.no_spend:
                currency = self.conversion.currency or account.currency * of_account
                expected[wider(Scope(self.span, account.network, account.id))] = currency
        stored = {scope for scope, _ in sums}
        empty = (self._nothing(*each) for each in expected.items() if each[0] not in stored)
        found = [self._total(*key, figures) for key, figures in sums.items()]
        return found + [each for each in empty if each.cost is None]

    def _by_group(self) -> list[Total]:
        names = [*(group.name for group in self.groups), OTHER]
        scopes = {name: Scope(self.span, group=name) for name in names}
        sums = joined(
            (scopes[group_of(it, self.groups)], it.currency, it.figures) for it in self.campaigns
        )
        found = {key: self._total(*key, figures) for key, figures in sums.items()}
        # Groups are booked as shares of the total, so the cents that rounding loses are dealt out.
        for total in self.totals(Breakdown.TOTAL) if self.conversion.currency else ():
            costs = {key: it.cost or 0 for key, it in found.items() if key[1] == total.currency}
            rest = int(((total.cost or 0) - sum(costs.values(), Decimal())) / CENT)
            cent = CENT.copy_sign(rest)
            by_loss = sorted(costs, key=lambda key: cent * (costs[key] - sums[key][0].scaleb(-6)))
            for key in by_loss[: abs(rest)]:
                found[key] = replace(found[key], cost=costs[key] + cent)
        currency = self.conversion.currency or next((code for _, code in sums), "")
        unspent = set(names[:-1] if sums else names) - {its.group for its, _ in sums}
        rows = [*found.values(), *(self._nothing(scopes[name], currency) for name in unspent)]
        return sorted(rows, key=lambda it: (names.index(it.scope.group), it.currency))

    def _total(self, scope: Scope, currency: str, figures: Sequence[Any], name: str = "") -> Total:
        cost, sales = (rounded(Decimal(micros), self.conversion) for micros in figures[:2])
        its_sales, caveats = sales if scope.network else None, self._caveats(scope)
        return Total(scope, currency, caveats, cost, its_sales, figures[2], figures[3], name)

    def _nothing(self, scope: Scope, currency: str) -> Total:
        """Nothing stored is zero only where nothing is lacking."""
        caveats = self._caveats(scope)
        if caveats.complete:
            return self._total(scope, currency, [0] * 4)
        return Total(scope, currency, caveats, None)

    def _caveats(self, scope: Scope) -> Caveats:
        key = scope._replace(campaign_id=None)
        if key not in self._known_caveats:
            its = self.caveats.of(scope.network, scope.account_id)
            for group in self.groups:
                if group.name == scope.group and not group.campaigns:
                    its = its.of_accounts(it for it in self.accounts if it[1] in group.accounts)
            self._known_caveats[key] = its.within(scope.span)
        return self._known_caveats[key]

    @cached_property
    def _known_caveats(self) -> dict[Scope, Caveats]:
        return {}

    def _rank(self, currency: str, cost: Decimal | float | None) -> tuple[bool, str, float]:
        """Costs in a currency of unknown worth come last, apart from all others."""
        worth = self.worth.get(currency, currency == self.conversion.currency)
        return cost is None, "" if worth else currency, -float(cost or 0) * float(worth or 1)

    @cached_property
    def _monthly(self) -> Sums[Scope]:
        """Most breakdowns are made of these, so each line is converted once."""
        return self._by_account(months(self.span))

    def _by_account(self, spans: Sequence[Span]) -> Sums[Scope]:
        place = {day: at for at, span in enumerate(spans) for day in span}
        figures = (
            ((place[it.day], it.network, it.account_id), it) for it in self.lines if it.day in place
        )
        sums = add_up(figures, self.conversion).items()
        return {
            (Scope(spans[at], network, id), currency): its
            for ((at, network, id), currency), its in sums
        }

    @property
    def billed(self) -> dict[str, Decimal]:
        """The cost in the accounts' own currencies."""
        micros = defaultdict[str, int](int)
        for line in self.lines:
            micros[line.currency] += line.cost_micros
        return {currency: from_micros(micros[currency]) for currency in sorted(micros)}

    @cached_property
    def cost(self) -> dict[str, Decimal]:
        """By the currency that it is shown in."""
        return {it.currency: it.cost for it in self.totals(Breakdown.TOTAL) if it.cost is not None}

    @property
    def unfetched(self) -> list[tuple[Day, Part]]:
        """The parts of days that have no figure. Those stored with a doubt are among them."""
        return [(day, part) for its in self.days.values() for day in its for part in day.missing]

    @property
    def obstacles(self) -> list[str]:
        """Say what keeps this from being recorded as a closed month."""
        gaps = Caveats(tuple(it for it in self.caveats.all if not it.accepted)).sentences(Flag.GAPS)
        # A statement is for good, so it does not do without rates that a later try could bring.
        if self.conversion.problem and self.unconverted:
            return [*gaps, *self.unconverted, "Try again, or close it in the accounts' currencies"]
        return gaps

    @property
    def simulated(self) -> bool:
        return any(account.simulated for account in self.accounts.values())

    @cached_property
    def unconverted(self) -> list[str]:
        """Say which spend stays in its own currency for want of a rate."""
        conversion, days = self.conversion, defaultdict[str, set[date]](set)
        if not conversion.currency:
            return []
        for it in self.lines:
            if it.currency != conversion.currency and (it.day, it.currency) not in conversion.rates:
                days[it.currency].add(it.day)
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
            *self.not_read.values(),
            *self.remarks,
            *self.unconverted,
            self.conversion.credit,
        ]
        return list(filter(None, said))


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
            cost=statement.cost,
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
            (None, AccountDay(it.day, "", "", it.currency, int(it.adjustment.scaleb(6)), 0))
            for it in self.adjustments(lines)
        )
        sums = add_up(moved, conversion)
        return {currency: rounded(cost, conversion) for (_, currency), (cost, *_) in sums.items()}

    def described(self, moved: dict[str, Decimal]) -> str:
        return (
            f"{period_name(month_of(self.month))} was closed on {self.closed_at:%Y-%m-%d} at"
            f" {amounts(self.cost)}. "
            + (f"Adjustments since: {amounts(moved, '+')}" if moved else "It has not moved since")
        )


def amounts(by_currency: dict[str, Decimal], sign: str = "") -> str:
    return " and ".join(f"{cents(cost):{sign},} {code}" for code, cost in by_currency.items())


def _costs(lines: Iterable[AccountDay]) -> Counter[tuple[date, str, str, str]]:
    return Counter(
        {(it.day, it.network, it.account_id, it.currency): it.cost_micros for it in lines}
    )
