"""Google Ads as an `AdSource`. It answers at once: the account's totals, then its campaigns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import msgspec

from domain.errors import NeedsPerson, ProviderError, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    SIMULATED_HEADER,
    AccountListing,
    AccountRefused,
    AccountThrottled,
    AdSource,
    Expiry,
    ReportRequest,
    Rows,
)
from domain.spend.values import AccountTotal
from trueup.providers.ads import GOOGLE, replies
from trueup.providers.ads.google.session import GoogleSession
from trueup.providers.registry import Variables

# Google announces only the month.
SUNSETS = {
    "v23": date(2027, 2, 1),
    "v24": date(2027, 5, 1),
    "v25": date(2027, 8, 1),
    "v26": date(2027, 11, 1),
}
CUSTOMER_FIELDS = "id descriptive_name currency_code time_zone manager status test_account"
TOTALS = "SELECT segments.date, metrics.cost_micros FROM customer"
# With no filter on status, so that removed campaigns keep their spend.
CAMPAIGNS = (
    "SELECT segments.date, campaign.id, campaign.name, campaign.status, metrics.cost_micros,"
    " metrics.impressions, metrics.clicks, metrics.conversions, metrics.conversions_value"
    " FROM campaign"
)


class _Segments(msgspec.Struct, gc=False):
    date: date


class _Campaign(msgspec.Struct, gc=False):
    id: int
    name: str | None = None
    status: str | None = None


class _Metrics(msgspec.Struct, rename="camel", frozen=True, gc=False):
    cost_micros: int | None = 0  # a zero may be left out
    impressions: int | None = None
    clicks: int | None = None
    conversions: Decimal | None = None
    conversions_value: Decimal | None = None


class _CustomerDay(msgspec.Struct, kw_only=True, gc=False):
    segments: _Segments
    metrics: _Metrics = _Metrics()


class _CampaignResult(_CustomerDay):
    campaign: _Campaign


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


class GoogleAds(AdSource):
    def __init__(self, variables: Variables, now: Callable[[], datetime]) -> None:
        self._session, self._now = GoogleSession(variables, now), now

    def accounts(self) -> AccountListing:
        return replace(_listing(self._session), expiries=[*self._expiries()])

    def start(self, request: ReportRequest) -> Rows:
        account, part, search = request.account, request.part, self._session.search
        days = f" WHERE segments.date BETWEEN '{request.span.first}' AND '{request.span.last}'"
        for total in search(account.id, account.route, TOTALS + days, _CustomerDay):
            if total.metrics.cost_micros is not None:
                yield AccountTotal(part, total.segments.date, total.metrics.cost_micros)
        for row in search(account.id, account.route, CAMPAIGNS + days, _CampaignResult):
            campaign, its = row.campaign, row.metrics
            about = campaign.id, campaign.name, campaign.status, account.currency
            cost = None if its.cost_micros is None else Decimal(its.cost_micros).scaleb(-6)
            figures = cost, its.conversions_value, its.impressions, its.clicks, its.conversions
            yield replies.campaign_day(part, row.segments.date, about, figures)

    def _expiries(self) -> Iterator[Expiry]:
        version = self._session.version
        if version in SUNSETS:
            yield Expiry(
                f"At the earliest, Google Ads API {version}",
                max(SUNSETS[version], self._now().date()),
                "Upgrade trueup, or set GOOGLE_ADS_API_VERSION to a later version.",
            )
        if ends := self._session.grant_ends:
            yield Expiry(
                "The Google refresh token",
                ends.date(),
                "Publish the app's consent screen if it is in Testing, then run"
                " `trueup spend connect google` for a new GOOGLE_ADS_REFRESH_TOKEN.",
            )


def _listing(session: GoogleSession) -> AccountListing:
    """List the accounts below managers of any depth too. One that fails holds up no other."""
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
    fields = ", ".join(f"{resource}.{name}" for name in CUSTOMER_FIELDS.split())
    return f"SELECT {fields} FROM {resource}"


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
