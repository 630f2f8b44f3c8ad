"""Lists the accounts that a token reaches, directly or through managers of any depth."""

from dataclasses import replace

import msgspec

from domain.errors import NeedsPerson, ProviderError, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER, AccountListing, AccountRefused, AccountThrottled
from trueup.providers.ads import GOOGLE
from trueup.providers.ads.google.session import GoogleSession

FIELDS = (
    "id",
    "descriptive_name",
    "currency_code",
    "time_zone",
    "manager",
    "status",
    "test_account",
)


class _Accessible(msgspec.Struct, rename="camel"):
    resource_names: list[str] = []


class _Customer(msgspec.Struct, rename="camel"):
    id: int
    descriptive_name: str | None = None
    currency_code: str | None = None
    time_zone: str | None = None
    manager: bool | None = None
    status: str | None = None
    test_account: bool | None = None


class _Own(msgspec.Struct):
    customer: _Customer


class _Below(msgspec.Struct):
    customer: _Customer = msgspec.field(name="customerClient")


def listing(session: GoogleSession) -> AccountListing:
    """An account or a manager that fails holds up no other."""
    reply = session.send("GET", f"{session.root}/customers:listAccessibleCustomers")
    names = session.read(reply, _Accessible).resource_names
    accounts: dict[str, AdAccount] = {}
    refused: dict[str, AdAccount] = {}
    errors: dict[str, ProviderError] = {}
    for id in (name.removeprefix("customers/") for name in names):
        try:
            if not id.isdecimal():
                raise session.account.strange_answer()
            if id not in accounts:
                accounts = {each.id: each for each in _reached_from(session, id)} | accounts
        except AccountRefused as error:
            refused[id] = AdAccount(GOOGLE.name, id, "", "", "", GOOGLE.parts, problem=str(error))
        except ProviderError as error:
            stops_all = isinstance(error, NeedsPerson | Throttled)
            if stops_all and not isinstance(error, AccountThrottled):
                raise
            errors[id] = error
    if errors and not accounts:
        raise next(iter(errors.values()))
    simulated = SIMULATED_HEADER in reply.headers
    return AccountListing(
        [replace(each, simulated=simulated) for each in (refused | accounts).values()],
        "; ".join(f"account {id:.20} could not be listed ({why})" for id, why in errors.items()),
    )


def _reached_from(session: GoogleSession, id: str) -> list[AdAccount]:
    own = [row.customer for row in session.search(id, "", _query("customer"), _Own)]
    if not own:
        raise ProviderError("Google Ads said nothing about it")
    below = session.search(id, id, _query("customer_client"), _Below) if own[0].manager else ()
    return [*(_account(row.customer, manager=id) for row in below), _account(own[0], manager="")]


def _query(resource: str) -> str:
    return f"SELECT {', '.join(f'{resource}.{name}' for name in FIELDS)} FROM {resource}"


def _account(customer: _Customer, manager: str) -> AdAccount:
    kind = "manager" if customer.manager else "test" if customer.test_account else ""
    return AdAccount(
        GOOGLE.name,
        str(customer.id),
        customer.descriptive_name or "",
        customer.currency_code or "",
        customer.time_zone or "",
        GOOGLE.parts,
        route=manager,
        no_spend=f"it is a {kind} account" if kind else "",
        problem="it is closed" if customer.status in ("CANCELED", "CLOSED") else "",
    )
