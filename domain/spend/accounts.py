"""Ad accounts: which are followed and from which day, and why the others are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from domain.settings import SpendSettings
from domain.spend.values import DAY, Part, label

UNLISTED = "it is no longer listed"
ALSO_CALLED = {"facebook": "meta", "instagram": "meta", "adwords": "google", "bing": "microsoft"}


@dataclass(frozen=True)
class PartTerms:
    """What a network says of one part of an account's days."""

    name: str
    kept_days: int
    report_days: int  # the most that one report may cover
    settle_days: int  # how long after a day's end its cost can change
    optional: bool = False  # an account may be barred from using it
    shared_report: str = ""  # parts with the same one can be asked for in one report
    has_total: bool = False  # a report also gives the account's own total for each day with spend
    sales_days: int = 0  # how long its sales can change, if that is longer than its cost


@dataclass(frozen=True)
class AdAccount:
    network: str
    id: str
    name: str
    currency: str
    timezone: str
    parts: tuple[PartTerms, ...]
    # The settings choose only among accounts that have a country or a type.
    country: str = ""
    account_type: str = ""
    route: str = ""  # the source's own note of how to reach it
    no_spend: str = ""  # why it has no spend of its own
    problem: str = ""  # why it cannot be read
    simulated: bool = False
    imported: bool = False  # its spend comes from files, and nothing can fetch it
    # The rest is trueup's own record.
    listed: bool = True
    retired: bool = False
    first_day: date | None = None  # the first that is incomplete without it. None: not followed
    unread_since: date | None = None  # when it would have been followed, but for its problem

    def __str__(self) -> str:
        if self.imported and self.id == self.network:
            return label(self.network)
        about = ", ".join(filter(None, (self.name, self.country, self.account_type)))
        return f"{label(self.network)} account {self.id}" + (f" ({about})" if about else "")

    @cached_property
    def terms(self) -> dict[Part, PartTerms]:
        return {Part(self.network, self.id, each.name): each for each in self.parts}

    @property
    def required_parts(self) -> list[Part]:
        return [part for part, terms in self.terms.items() if not terms.optional]

    @property
    def unreadable(self) -> str:
        return self.problem if self.listed else UNLISTED

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()

    def end_of(self, day: date) -> datetime:
        return datetime.combine(day + DAY, time(), ZoneInfo(self.timezone)).astimezone(UTC)


def unwanted(account: AdAccount, settings: SpendSettings) -> str:
    """Say why the account is left out on purpose. Empty if it is wanted."""
    countries = set(map(_country, settings.spend_countries))
    if account.no_spend:
        return account.no_spend
    if account.retired:
        return "it was retired"
    if countries and account.country and _country(account.country) not in countries:
        return f"spend_countries does not have {account.country}"
    if account.account_type and account.account_type not in settings.spend_account_types:
        return f"spend_account_types does not have {account.account_type}"
    return ""


def left_out(account: AdAccount, settings: SpendSettings) -> str:
    """Say why the account is not followed. Empty if it is.

    One that is followed stays so when it can no longer be read: its days must not turn complete
    without its spend.
    """
    return unwanted(account, settings) or ("" if account.first_day else account.unreadable)


def followed(account: AdAccount, settings: SpendSettings, since: date) -> AdAccount:
    """Follow the account from `since` or earlier, or stop following it, as the settings say."""
    since = min(since, account.first_day or since, account.unread_since or since)
    if unwanted(account, settings):
        return replace(account, first_day=None, unread_since=None)
    if left_out(account, settings):
        return replace(account, unread_since=since)
    return replace(account, first_day=since, unread_since=None)


def relisted(
    known: Sequence[AdAccount], listed: Sequence[AdAccount], *, whole: bool
) -> list[AdAccount]:
    """Bring the known accounts up to date. Only a `whole` listing shows that one has gone."""
    merged = {each.id: replace(each, listed=each.listed and not whole) for each in known}
    before = {each.id: each for each in known}
    for said in listed:
        old = before.get(said.id, said)
        # An account may not describe itself, as when it is refused, but its spend is stored.
        described = said if said.currency else old
        problem = said.problem or ("" if said.currency else "it has no currency")
        account = _checked(replace(described, problem=problem, listed=True))
        mended = old.unreadable and not account.unreadable
        merged[account.id] = replace(
            account,
            retired=old.retired and not mended,
            first_day=old.first_day,
            unread_since=old.unread_since,
        )
    return list(merged.values())


def unmatched_countries(accounts: Sequence[AdAccount], settings: SpendSettings) -> list[str]:
    """Return those of `spend_countries` that no account is in, if any account has a country."""
    present = {_country(account.country) for account in accounts if account.country}
    return [code for code in settings.spend_countries if present and _country(code) not in present]


def fetched_as(imported: str) -> set[str]:
    """Return the names of the networks whose spend a file may hold, if imported under this one."""
    name = re.sub(r"_(ads|advertising)$", "", imported).replace("tik_tok", "tiktok")
    return {imported, f"{ALSO_CALLED.get(name, name)}_ads"}


def _country(code: str) -> str:
    return "GB" if code == "UK" else code


def _checked(account: AdAccount) -> AdAccount:
    """Give an account that makes no sense a problem, so that it stops no other."""
    account = replace(account, name=account.name.replace("\0", ""))
    try:
        ZoneInfo(account.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        odd = f"its time zone, {account.timezone!r:.40}, is unknown"
        return replace(account, timezone="UTC", problem=account.problem or odd)
    return account
