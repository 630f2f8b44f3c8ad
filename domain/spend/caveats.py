"""Every reason that a total may differ from what the networks charged, and the days it touches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, StrEnum

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, fetched_as, unwanted
from domain.spend.days import Day, DayState
from domain.spend.totals import AccountDay
from domain.spend.values import Part, Span, in_runs, label

LOST = "Lost, wholly or in part, past the network's retention"
ACCEPTED = f"{LOST}, and accepted as lost"
UNFINISHED = {
    DayState.IN_FLIGHT: "Being fetched",
    DayState.MISSING: "Missing, and due to be healed",
    DayState.EXPIRED: "Expired unfinished (a backfill fetches them)",
    DayState.LOST: LOST,
    DayState.NOT_IMPORTED: "Not imported",
    DayState.NOT_DUE: "Not due yet",
    DayState.UNTRACKED: "Never tracked (a backfill fetches them)",
}
WHOLE = "whole"


class Flag(StrEnum):
    GAPS = "has gaps"
    PROVISIONAL = "provisional"
    LEFT_OUT = "leaves some out"  # by choice, a part that is barred, or a `Lack`


class Lack(Enum):
    """What a stored part can lack on a day."""

    COSTS = "has campaigns that ran, and whose cost its last report did not give"
    ODD_FIGURES = "keeps every cost, but leaves out sales or counts that were out of range"


@dataclass(frozen=True)
class Caveat:
    flag: Flag
    words: str
    network: str
    account_id: str = ""  # empty: it concerns the whole network
    days: frozenset[date] | None = None  # None: every day
    accepted: bool = False  # a person knows that this gap is for good


@dataclass(frozen=True)
class Caveats:
    """Those of one total. It is whole only if there is none."""

    all: tuple[Caveat, ...] = ()

    def within(self, span: Span) -> "Caveats":
        if not self.all:
            return self
        days = frozenset(span)
        cut = (it if it.days is None else replace(it, days=it.days & days) for it in self.all)
        return Caveats(tuple(each for each in cut if each.days is None or each.days))

    def of(self, network: str, account_id: str = "") -> "Caveats":
        """Keep those that concern a network, or only one of its accounts. Empty is all of them."""
        its = (each for each in self.all if not network or each.network in ("", network))
        if account_id:
            its = (each for each in its if each.account_id in ("", account_id))
        return Caveats(tuple(its))

    def of_accounts(self, accounts: Iterable[tuple[str, str]]) -> "Caveats":
        return Caveats(tuple(dict.fromkeys(it for each in accounts for it in self.of(*each).all)))

    @property
    def flags(self) -> list[Flag]:
        return [flag for flag in Flag if any(each.flag is flag for each in self.all)]

    @property
    def complete(self) -> bool:
        return Flag.GAPS not in self.flags

    @property
    def has_unaccepted_loss(self) -> bool:
        return any(each.words == LOST for each in self.all)

    @property
    def state(self) -> str:
        return ", ".join(self.flags) or WHOLE

    def sentences(self, *flags: Flag) -> list[str]:
        """Put those with these flags, or all, into words. The worst come first."""
        days: dict[tuple[Flag, str], set[date]] = defaultdict(set)
        for each in self.all:
            dated = each.days and each.network and label(each.network) not in each.words
            words = f"{label(each.network)}: {each.words}" if dated else each.words
            days[each.flag, words] |= each.days or set()
        return [
            f"{words}: {in_runs(sorted(its))}" if its else words
            for wanted in flags or Flag
            for (flag, words), its in days.items()
            if flag is wanted
        ]


def of_days(network: str, days: Iterable[Day], accepted: Mapping[date, int]) -> Iterator[Caveat]:
    """`accepted` has how many parts of each day a person has accepted as lost."""
    found: dict[tuple[Flag, str, str], set[date]] = defaultdict(set)
    for day in days:
        if day.state is DayState.COMPLETE and not (
            day.mismatched or day.outdated or day.unavailable
        ):
            continue
        known = day.state is DayState.LOST and accepted.get(day.day, 0) >= len(day.lost)
        for flag, words, account_id in _reasons(day):
            found[flag, ACCEPTED if known and words == LOST else words, account_id].add(day.day)
    for (flag, words, account_id), its in found.items():
        yield Caveat(flag, words, network, account_id, frozenset(its), words == ACCEPTED)


def of_accounts(
    accounts: Iterable[AdAccount],
    settings: SpendSettings,
    days: Mapping[str, Sequence[Day]],
    lines: Iterable[AccountDay],
) -> Iterator[Caveat]:
    """Name each account that may have had spend for which no day waits.

    `days` are each network's.
    """
    stored = defaultdict(set)
    for line in lines:
        stored[line.network, line.account_id].add(line.day)
    for account in (each for each in accounts if not each.no_spend):
        key = account.network, account.id
        has = stored[key]
        if account.first_day is None:
            chosen = unwanted(account, settings)
            words = f"{account} is left out: {chosen or account.unreadable or 'it is new'}"
            yield Caveat(Flag.LEFT_OUT if chosen else Flag.GAPS, words, *key)
        elif account.imported:
            continue
        elif lacking := frozenset(
            day.day
            for day in days.get(account.network, ())
            if day.day not in has
            if not any(part.account_id == account.id for part in day.missing)
        ):
            words = f"{account} was not followed yet (a backfill fetches these days)"
            yield Caveat(Flag.GAPS, words, *key, lacking)


def of_doubles(accounts: Sequence[AdAccount], lines: Sequence[AccountDay]) -> Iterator[Caveat]:
    """Name the days that were imported for a network, and fetched too once it was connected."""
    for account in (each for each in accounts if each.imported):
        names = fetched_as(account.network)
        files = {(it.network, it.id) for it in accounts if it.imported}
        spent = [
            (it.network, it.account_id, it.day)
            for it in lines
            if it.cost_micros and it.network in names
        ]
        own = {day for network, id, day in spent if (network, id) == (account.network, account.id)}
        if both := frozenset(
            own & {day for network, id, day in spent if (network, id) not in files}
        ):
            words = f"{account} was imported and also fetched (`trueup spend forget` mends that)"
            yield Caveat(Flag.GAPS, words, account.network, account.id, both)


def of_lacking_figures(lacking: Mapping[tuple[Part, Lack], Collection[date]]) -> Iterator[Caveat]:
    for (part, lack), days in lacking.items():
        words = f"{part} {lack.value}"
        yield Caveat(Flag.LEFT_OUT, words, part.network, part.account_id, frozenset(days))


def _reasons(day: Day) -> Iterator[tuple[Flag, str, str]]:
    """Yield a flag, its words and the account that it concerns."""
    if not (day.state.whole or day.missing):
        yield Flag.GAPS, UNFINISHED[day.state], ""
    for flag, words, parts in (
        (Flag.GAPS, UNFINISHED.get(day.state, ""), day.missing),
        (Flag.GAPS, "A later report left spend out, and it was kept", day.mismatched),
        (Flag.GAPS, "Fetching them again failed", day.outdated),
        (Flag.PROVISIONAL, "The cost may still be restated", day.provisional),
    ):
        yield from ((flag, words, part.account_id) for part in parts)
    for part in day.unavailable:
        yield Flag.LEFT_OUT, f"{part} was refused, so has no figure", part.account_id
