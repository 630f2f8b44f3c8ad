"""Google Ads as an `AdSource`. It answers at once: the account's totals, then its campaigns."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from io import BufferedIOBase
from tempfile import TemporaryFile
from typing import Any

import msgspec

from domain.backoff import LONGEST_RETRY_AFTER
from domain.errors import (
    BadCredentials,
    InputError,
    NeedsPerson,
    ProviderError,
    Refused,
    ServerError,
    Throttled,
)
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    AccountListing,
    AccountRefused,
    AccountThrottled,
    AdSource,
    Expiry,
    ReportRequest,
    Rows,
    StartTooOld,
    TooLarge,
)
from domain.spend.values import AccountTotal
from trueup.providers.account import Account
from trueup.providers.ads import GOOGLE, replies
from trueup.providers.ads.client import AdClient, Now
from trueup.providers.http import Reply, Shape
from trueup.providers.oauth import Grant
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
ERROR_KEY = b'"error"'
VERSION_REMEDY = "set GOOGLE_ADS_API_VERSION to a current version"
TOKEN_REMEDY = (
    "Publish the app's consent screen if it is in Testing, then run"
    " `trueup spend connect google` for a new GOOGLE_ADS_REFRESH_TOKEN."
)
# These would refuse any account.
NEED_A_PERSON = {
    "UNSUPPORTED_VERSION": f"this API version has ended: {VERSION_REMEDY}",
    "CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION": (
        "apply for Explorer access for the Cloud project of GOOGLE_ADS_CLIENT_ID"
    ),
    "NOT_ADS_USER": "make GOOGLE_ADS_REFRESH_TOKEN as a user of the Ads accounts",
}
# One account's administrator asks these of its users.
ACCOUNT_REQUIRES = {
    "TWO_STEP_VERIFICATION_NOT_ENROLLED": "2-step verification",
    "ADVANCED_PROTECTION_NOT_ENROLLED": "Advanced Protection",
}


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


class _QuotaDetails(msgspec.Struct, rename="camel"):
    rate_scope: str = ""
    retry_delay: str = ""


class _ErrorDetails(msgspec.Struct, rename="camel"):
    quota_error_details: _QuotaDetails = msgspec.field(default_factory=_QuotaDetails)


class _AdsError(msgspec.Struct, rename="camel"):
    error_code: dict[str, str] = {}  # one entry: its kind, and its name
    message: str = ""
    details: _ErrorDetails = msgspec.field(default_factory=_ErrorDetails)


class _AdsFailure(msgspec.Struct):
    errors: list[_AdsError] = []


class _GoogleError(msgspec.Struct):
    code: int = 0
    message: str = ""
    details: list[_AdsFailure] = []


class _GoogleReply(msgspec.Struct):
    error: _GoogleError | None = None


class GoogleAds(AdClient, AdSource):
    network, longest_retry_after = GOOGLE, LONGEST_RETRY_AFTER

    def __init__(self, variables: Variables, now: Now) -> None:
        self.version = "v" + variables["GOOGLE_ADS_API_VERSION"].lower().removeprefix("v")
        if not re.fullmatch(r"v\d+", self.version):
            raise InputError("GOOGLE_ADS_API_VERSION must be a version such as v26")
        super().__init__(variables, now, Grant.of_refresh_token(variables, "google"))
        self.root = f"{self.account.url}/{self.version}"

    def accounts(self) -> AccountListing:
        """List the accounts below managers of any depth too. One that fails holds up no other."""
        reply = self.send("GET", f"{self.root}/customers:listAccessibleCustomers")
        names = self.read(reply, _Accessible).resource_names
        accounts: dict[str, AdAccount] = {}
        refused: dict[str, AdAccount] = {}
        errors: dict[str, ProviderError] = {}
        for id in (name.removeprefix("customers/") for name in names):
            try:
                if not id.isdecimal():
                    raise self.account.strange_answer()
                if id not in accounts:
                    accounts = {each.id: each for each in self._reached_from(id, reply)} | accounts
            except AccountRefused as error:
                refused[id] = self.listed(reply, id, "", "", "", problem=str(error))
            except ProviderError as error:
                stops_all = isinstance(error, NeedsPerson | Throttled)
                if stops_all and not isinstance(error, AccountThrottled):
                    raise
                errors[id] = error
        if errors and not accounts:
            raise next(iter(errors.values()))
        said = (f"account {id:.20} could not be listed ({why})" for id, why in errors.items())
        return AccountListing([*(refused | accounts).values()], "; ".join(said), self._expiries())

    def start(self, request: ReportRequest) -> Rows:
        account, part = request.account, request.part
        days = f" WHERE segments.date BETWEEN '{request.span.first}' AND '{request.span.last}'"
        for total in self._search(account.id, account.route, TOTALS + days, _CustomerDay):
            if total.metrics.cost_micros is not None:
                yield AccountTotal(part, total.segments.date, total.metrics.cost_micros)
        for row in self._search(account.id, account.route, CAMPAIGNS + days, _CampaignResult):
            campaign, its = row.campaign, row.metrics
            about = campaign.id, campaign.name, campaign.status, account.currency
            cost = None if its.cost_micros is None else Decimal(its.cost_micros).scaleb(-6)
            figures = cost, its.conversions_value, its.impressions, its.clicks, its.conversions
            yield replies.campaign_day(part, row.segments.date, about, figures)

    def _reached_from(self, id: str, reply: Reply) -> Iterator[AdAccount]:
        own = [row.customer for row in self._search(id, "", _query("customer"), _Own)]
        if not own:
            raise ProviderError("Google Ads said nothing about it")
        below = self._search(id, id, _query("customer_client"), _Below) if own[0].manager else ()
        for its, manager in [*((row.customer, id) for row in below), (own[0], "")]:
            about = its.descriptive_name, its.currency_code, its.time_zone
            kind = "manager" if its.manager else "test" if its.test_account else ""
            no_spend = f"it is a {kind} account" if kind else ""
            problem = "it is closed" if its.status in ("CANCELED", "CLOSED") else ""
            yield self.listed(
                reply, its.id, *about, route=manager, no_spend=no_spend, problem=problem
            )

    def _expiries(self) -> list[Expiry]:
        found = []
        if sunset := SUNSETS.get(self.version):
            what = f"At the earliest, Google Ads API {self.version}"
            remedy = "Upgrade trueup, or set GOOGLE_ADS_API_VERSION to a later version."
            found.append(Expiry(what, max(sunset, self.now().date()), remedy))
        if self.grant_ends:
            found.append(Expiry("The Google refresh token", self.grant_ends.date(), TOKEN_REMEDY))
        return found

    def _search(
        self, customer: str, manager: str, query: str, shape: type[Shape]
    ) -> Iterator[Shape]:
        """Yield a query's rows. `manager` is the account through which `customer` is reached.

        The reply goes to disk, and is read back row by row.
        """
        url = f"{self.root}/customers/{customer}/googleAds:searchStream"
        # Google compresses a reply only for an agent with "gzip" in its name.
        headers = {"User-Agent": "trueup (gzip)"}
        if manager:
            headers["login-customer-id"] = manager
        with TemporaryFile() as file:
            reply = self.send("POST", url, json={"query": query}, headers=headers, into=file)
            if not reply.ok:
                raise self.failure(reply)
            yield from replies.shaped(self._results(file), shape, strict=False)

    def failure(self, reply: Reply) -> ProviderError:
        error = _error_in(reply.content)
        if reply.status in (404, 501) and not (error and error.details):
            return BadCredentials(
                f"Google Ads answered {reply.status}, as it does once an API version has ended:"
                f" {VERSION_REMEDY} in place of {self.version}, or check GOOGLE_ADS_API_URL"
            )
        if error:
            return _meaning(error, reply.status, self.account, self.retry_after(reply))
        return super().failure(reply)

    def _results(self, file: BufferedIOBase) -> Iterator[Any]:
        """A stream that began with a 200 can still end in an error."""
        if not _has(file, ERROR_KEY):
            yield from replies.json_items(file, "item.results.item")
            return
        for item in replies.json_items(file, "item.results.item", "item.error"):
            if isinstance(item, dict) and item.keys().isdisjoint({"code", "message", "status"}):
                yield item
            else:
                error = replies.parsed(msgspec.json.encode(item), _GoogleError) or _GoogleError()
                raise _meaning(error, error.code or 500, self.account)


def _query(resource: str) -> str:
    fields = ", ".join(f"{resource}.{name}" for name in CUSTOMER_FIELDS.split())
    return f"SELECT {fields} FROM {resource}"


def _has(file: BufferedIOBase, text: bytes) -> bool:
    """Search a file from its start, and rewind it."""
    file.seek(0)
    seen = b""
    while text not in seen and (chunk := file.read(2**20)):
        seen = seen[-len(text) :] + chunk
    file.seek(0)
    return text in seen


def _error_in(content: bytes) -> _GoogleError | None:
    """Return the error of a reply in Google's form. A streamed one comes inside an array."""
    streamed = replies.parsed(content, list[_GoogleReply]) or ()
    wrapped = [replies.parsed(content, _GoogleReply), *streamed]
    return next((each.error for each in wrapped if each and each.error), None)


def _meaning(
    error: _GoogleError, status: int, account: Account, retry_after: timedelta | None = None
) -> ProviderError:
    reason = next((each for failure in error.details for each in failure.errors), _AdsError())
    kind, name = next(iter(reason.error_code.items()), ("", ""))
    said = account.said(status, f"{name} {reason.message or error.message}")
    if name in NEED_A_PERSON:
        return BadCredentials(f"{said}; {NEED_A_PERSON[name]}")
    if name in ACCOUNT_REQUIRES:
        remedy = f"turn on {ACCOUNT_REQUIRES[name]} for the user of GOOGLE_ADS_REFRESH_TOKEN"
        return AccountRefused(f"{said}; {remedy}")
    if kind == "quotaError" or status == 429:
        quota = reason.details.quota_error_details
        throttled = AccountThrottled if quota.rate_scope == "ACCOUNT" else Throttled
        return throttled(said, replies.wait_of(quota.retry_delay.removesuffix("s")) or retry_after)
    if kind == "authorizationError" or name == "CUSTOMER_NOT_FOUND":
        return AccountRefused(said)
    if name == "REQUESTED_DATE_GRANULARITY_NOT_SUPPORTED":
        return StartTooOld(said)
    if name == "RESPONSE_SIZE_LIMIT_EXCEEDED":
        return TooLarge(said)
    if status in (401, 403):
        return BadCredentials(
            f"{said}; check that the Cloud project has the Google Ads API enabled,"
            " or run `trueup spend connect google` for a new GOOGLE_ADS_REFRESH_TOKEN"
        )
    return Refused(said) if 400 <= status < 500 else ServerError(said)
