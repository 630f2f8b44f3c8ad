"""What a person must know about a network's accounts and credentials, apart from its days."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, left_out, unmatched_countries, unwanted
from domain.spend.source import AccountListing
from domain.spend.values import DAY, label

ANNOUNCED = 30 * DAY  # before a token or an API version ends


class Kind(Enum):
    BLOCKED = auto()  # days cannot be completed
    LEFT_OUT = auto()  # days complete without an account that may have spend
    EXPIRING = auto()


@dataclass(frozen=True)
class Concern:
    kind: Kind
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


def concerns(
    network: str, listing: AccountListing, settings: SpendSettings, today: date
) -> Iterator[Concern]:
    name, accounts = label(network), listing.accounts
    if listing.problem:
        remedy = "`trueup doctor` tries again, and so does each hourly pass."
        yield Concern(
            Kind.BLOCKED, f"Accounts of {name} may be missing: {listing.problem}.", remedy
        )
    elif all(left_out(each, settings) for each in accounts) and not any(
        each.retired for each in accounts
    ):
        remedy = "`trueup doctor` lists them; see spend_countries and spend_account_types."
        yield Concern(Kind.BLOCKED, f"No {name} account is followed.", remedy)
    for account in accounts:
        if not unwanted(account, settings) and (account.first_day or account.listed):
            yield from _unreadable(account)
    if not listing.problem and (countries := unmatched_countries(accounts, settings)):
        message = f"spend_countries has {', '.join(countries)}, where {name} lists no account."
        remedy = "Correct it with `trueup settings spend_countries=…`; empty follows every country."
        yield Concern(Kind.LEFT_OUT, message, remedy)
    for expiry in listing.expiries:
        if expiry.or_later and expiry.on <= today + ANNOUNCED:
            message = f"{expiry.what} may end on any day from {expiry.on}."
            yield Concern(Kind.EXPIRING, message, expiry.remedy)
        # Past that day it has either stopped working, which shows, or was never going to.
        elif today <= expiry.on <= today + ANNOUNCED:
            yield Concern(Kind.EXPIRING, f"{expiry.what} ends on {expiry.on}.", expiry.remedy)


def _unreadable(account: AdAccount) -> Iterator[Concern]:
    if account.unreadable:
        yield Concern(
            Kind.BLOCKED if account.first_day else Kind.LEFT_OUT,
            f"{account} cannot be read: {account.unreadable}.",
            f"Restore its access, or give it up with `trueup spend retire {account.id}`.",
        )
