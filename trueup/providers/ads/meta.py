"""Meta Ads as an `AdSource`: a plain call where that will do, and a job for a large range."""

import hmac
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from itertools import chain
from typing import Any
from urllib.parse import parse_qs, quote

import msgspec

from domain.backoff import LONGEST_RETRY_AFTER
from domain.errors import BadCredentials, InputError, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import (
    AccountListing,
    AccountRefused,
    AccountThrottled,
    AdSource,
    Expiry,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    StartTooOld,
    ThrottledPartWay,
    TooLarge,
)
from domain.spend.values import DAY, Span
from trueup.providers.ads import META, replies
from trueup.providers.ads.client import AdClient, Now
from trueup.providers.http import Reply, Shape
from trueup.providers.registry import Variables

LONGEST_PLAIN_CALL = 31  # days, which covers the nightly and a month's close
# Each page counts against the account's allowance, whatever its size.
PAGE_SIZE = 5_000
# Unless they are asked for, archived and deleted campaigns are left out.
STATUSES = ("ACTIVE", "PAUSED", "ARCHIVED", "DELETED", "IN_PROCESS", "WITH_ISSUES")
ANY_STATUS = [{"field": "campaign.effective_status", "operator": "IN", "value": STATUSES}]
FIELDS = "campaign_id,campaign_name,account_currency,spend,impressions,clicks,actions,action_values"
TOTALS = {"level": "account", "fields": "spend"}
CAMPAIGNS = {"level": "campaign", "fields": FIELDS, "filtering": json.dumps(ANY_STATUS)}
# One sale appears under each of these, so only the first that is present counts.
PURCHASES = ("omni_purchase", "purchase", "offsite_conversion.fb_pixel_purchase")
ACCOUNTS_QUERY = {"fields": "account_id,name,currency,timezone_name,account_status", "limit": 500}
CLOSED = "101"  # a disabled or unsettled account can still be read
TOKEN_LIFE = 60 * DAY  # unless it was made to last for ever
TOKEN_REMEDY = "`trueup spend connect meta` says how to make a new META_ADS_ACCESS_TOKEN"
VERSION_REMEDY = "Upgrade trueup, or set META_ADS_API_VERSION to a later version."
SUNSETS = {
    "v25.0": ("Meta's API v25.0", date(2027, 2, 23)),
    "v27.0": ("If it lasts the usual year, Meta's API v27.0", date(2027, 11, 4)),
}
MOST_PAGES = 10_000
APP_THROTTLED = (4, 32, 341)
ACCOUNT_THROTTLED = (17, 613, *range(80000, 80015))
DEAD_TOKEN = (102, 190)
NO_PERMISSION = (10, *range(200, 300))
PASSING = (-2, 1, 2, 2601)
ENDED_VERSION, PAST_RETENTION = 2635, 3018
# Subcodes.
TOO_LARGE = (1487534, 1504018, 1504038)
BAD_QUERY = (1504041, 1504042)
NO_SUCH_OBJECT = 33


class _Conversion(msgspec.Struct, gc=False):
    action_type: str = ""
    value: str | float | None = None  # a row has dozens, and only one is ever read


class _Insight(msgspec.Struct, gc=False):
    date_start: date
    date_stop: date | None = None
    campaign_id: str | int = ""
    campaign_name: str | None = None
    account_currency: str | None = None
    spend: Decimal | None = None
    impressions: int | None = None
    clicks: int | None = None
    actions: list[_Conversion] | None = None
    action_values: list[_Conversion] | None = None

    def __post_init__(self) -> None:
        if self.date_stop not in (None, self.date_start):
            raise ValueError("a row covers several days")


class _Accepted(msgspec.Struct):
    report_run_id: int | str


class _AsyncJob(msgspec.Struct):
    async_status: str
    async_percent_completion: float | None = None
    error_code: int | None = None
    error_subcode: int | None = None
    error_message: str | None = None


class _ListedAdAccount(msgspec.Struct):
    account_id: int | None = None
    id: str = ""
    name: str | None = None
    currency: str | None = None
    timezone_name: str | None = None
    account_status: int | str | None = None


class _TokenDetails(msgspec.Struct):
    expires_at: int  # 0: never


class _Inspected(msgspec.Struct):
    data: _TokenDetails


class _MetaError(msgspec.Struct):
    code: int
    error_subcode: int | None = None
    message: str | None = None
    is_transient: bool | None = None


class _MetaReply(msgspec.Struct):
    error: _MetaError


class _RateUsage(msgspec.Struct):
    reset_time_duration: float = 0  # seconds
    estimated_time_to_regain_access: float = 0  # minutes


class _Cursors(msgspec.Struct):
    after: str | None = None


class _Paging(msgspec.Struct):
    cursors: _Cursors | None = None
    next: str | None = None


class _GraphPage(msgspec.Struct):
    data: list[msgspec.Raw]  # decoded one at a time, since objects take far more room than text
    paging: _Paging | None = None


class MetaAds(AdClient, AdSource):
    network, longest_retry_after = META, LONGEST_RETRY_AFTER

    def __init__(self, variables: Variables, now: Now) -> None:
        version = re.fullmatch(r"v?(\d+)(\.\d)?", variables["META_ADS_API_VERSION"].lower())
        if not version:
            raise InputError("META_ADS_API_VERSION must be a version such as v27.0")
        self.version = f"v{version[1]}{version[2] or '.0'}"
        token, secret = variables["META_ADS_ACCESS_TOKEN"], variables["META_ADS_APP_SECRET"]
        proof = hmac.new(secret.encode(), token.encode(), "sha256").hexdigest()
        self._proof = {"appsecret_proof": proof} if secret else {}
        super().__init__(variables, now, None, secret, proof)

    def accounts(self) -> AccountListing:
        try:
            reply = self._ask("me/adaccounts", ACCOUNTS_QUERY)
            found = list(self._items("me/adaccounts", ACCOUNTS_QUERY, _ListedAdAccount, reply))
        except Throttled:
            raise
        except Refused as error:
            raise BadCredentials(
                f"{error}; check META_ADS_API_VERSION, and that META_ADS_ACCESS_TOKEN has ads_read"
            ) from None
        accounts = []
        for its in found:
            if (id := str(its.account_id or its.id.removeprefix("act_"))).isdecimal():
                about = its.name, its.currency, its.timezone_name
                problem = "it is closed" if str(its.account_status) == CLOSED else ""
                accounts.append(self.listed(reply, id, *about, problem=problem))
        problem = "one was listed without an id" if len(accounts) < len(found) else ""
        return AccountListing(accounts, problem, [*self._token_end(), *self._version_end(reply)])

    def start(self, request: ReportRequest) -> Started | Rows:
        at, path = self.now(), f"act_{request.account.id}/insights"
        query = _daily(request.span) | CAMPAIGNS
        if len(request.span) <= LONGEST_PLAIN_CALL:
            with suppress(TooLarge):
                return self._rows(request, self._insights(path, query))
        accepted = self.read(self._ask(path, query, "POST"), _Accepted)
        return Started(quote(str(accepted.report_run_id), safe=""), at)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        try:
            job = self.read(self._ask(remote_id, {}), _AsyncJob)
        except AccountRefused as error:  # asking again shows whether the job or the access is gone
            raise ReportLost(str(error)) from None
        match job.async_status:
            case "Job Completed" if job.async_percent_completion in (100, None):
                return self._rows(request, self._insights(f"{remote_id}/insights", {}))
            case "Job Skipped":
                raise ReportLost("Meta Ads skipped the job")
            case "Job Failed" if job.error_code:
                meant = self._meaning(
                    _MetaError(job.error_code, job.error_subcode, job.error_message)
                )
                # Looking at the same job later would never help.
                raise meant if isinstance(meant, Refused) else ReportLost(str(meant))
            case "Job Failed":
                raise TooLarge(
                    "Meta Ads failed the job without a reason, as it does with large ones"
                )
        return None

    def _insights(self, path: str, query: Mapping[str, object]) -> Iterator[_Insight]:
        """Fetch the first page now, so that a refusal comes before any row is read."""
        paged = {**query, "limit": PAGE_SIZE}
        return self._items(path, paged, _Insight, self._ask(path, paged))

    def _rows(self, request: ReportRequest, campaigns: Iterator[_Insight]) -> Rows:
        """Yield the account's own totals, and then the campaigns."""
        path = f"act_{request.account.id}/insights"
        for row in self._insights(path, _daily(request.span) | TOTALS):
            if row.spend is not None:
                yield replies.account_total(request.part, row.date_start, row.spend)
        for row in campaigns:
            currency = row.account_currency or request.account.currency
            about = row.campaign_id, row.campaign_name, "", currency  # insights have no status
            sales, orders = _purchases(row.action_values), _purchases(row.actions)
            figures = row.spend, sales, row.impressions, row.clicks, orders
            yield replies.campaign_day(request.part, row.date_start, about, figures)

    def _token_end(self) -> list[Expiry]:
        token, remedy = self.account.key, f"{TOKEN_REMEDY}."
        with suppress(ProviderError, ValueError, OverflowError, OSError):
            # The only call with the token in its address, which `Client` never logs or quotes.
            reply = self._ask("debug_token", {"input_token": token})
            seconds = self.read(reply, _Inspected).data.expires_at
            end = datetime.fromtimestamp(seconds, UTC).date()
            return [Expiry("The Meta access token", end, remedy)] if seconds else []
        what = "Meta did not say whether its access token expires. If it does, at the latest it"
        key = sha256(token.encode()).hexdigest()[:12]
        return [Expiry(what, self.now().date() + TOKEN_LIFE, remedy, key)]

    def _version_end(self, reply: Reply) -> Iterator[Expiry]:
        answered_as = reply.headers.get("facebook-api-version", self.version)
        if answered_as != self.version:
            what = (
                f"Meta already answers as {answered_as:.10}, so support for its API {self.version}"
            )
            yield Expiry(what, self.now().date() + DAY, VERSION_REMEDY)
        elif self.version in SUNSETS:
            yield Expiry(*SUNSETS[self.version], VERSION_REMEDY)

    def _ask(self, path: str, values: Mapping[str, Any], method: str = "GET") -> Reply:
        """Raise the reply's error, which may come with any status."""
        sent = {"params" if method == "GET" else "data": {**values, **self._proof}}
        reply = self.send(method, f"{self.account.url}/{self.version}/{path}", **sent)
        refusal = replies.parsed(reply.content, _MetaReply)
        if refusal or not reply.ok:
            raise self.failure(reply)
        return reply

    def _items(
        self, path: str, query: Mapping[str, Any], shape: type[Shape], reply: Reply
    ) -> Iterator[Shape]:
        """Yield what is on the first page, which `reply` holds, and on each that follows it."""
        cursors = set[str]()
        while True:
            page = self.read(reply, _GraphPage)
            yield from (_decoded(item, shape) for item in page.data)
            if not (page.paging and page.paging.next):
                return
            after = _cursor(page.paging)
            if not after or after in cursors or len(cursors) >= MOST_PAGES:
                raise ProviderError("Meta Ads' pages break off, or never end")
            cursors.add(after)
            del page, reply  # megabytes, which need not stay while the next arrives
            try:
                reply = self._ask(path, {**query, "after": after})
            except AccountThrottled as error:
                raise ThrottledPartWay(str(error), error.retry_after) from None

    def read(self, reply: Reply, shape: type[Shape]) -> Shape:
        return _decoded(reply.content, shape)

    def failure(self, reply: Reply) -> ProviderError:
        if refusal := replies.parsed(reply.content, _MetaReply):
            wait = _wait_asked(reply.headers) or self.retry_after(reply)
            return self._meaning(refusal.error, wait)
        return super().failure(reply)

    def _meaning(self, error: _MetaError, wait: timedelta | None = None) -> ProviderError:
        """Only the code tells what an error means: the status is mostly 400."""
        code, subcode, message = error.code, error.error_subcode, error.message or ""
        said = self.answered(f"{code}/{subcode}" if subcode else code, message)
        if code in APP_THROTTLED:
            return Throttled(said, wait)
        if code in ACCOUNT_THROTTLED:
            return AccountThrottled(said, wait)
        if "appsecret_proof" in message:
            return BadCredentials(
                f"{said}; set META_ADS_APP_SECRET to the secret of the token's app"
            )
        if code in DEAD_TOKEN:
            return BadCredentials(f"{said}; {TOKEN_REMEDY}")
        if code == ENDED_VERSION:
            return BadCredentials(f"{said}; set META_ADS_API_VERSION to a current version")
        if code in NO_PERMISSION or subcode == NO_SUCH_OBJECT:
            return AccountRefused(said)
        if subcode in TOO_LARGE or "reduce the amount of data" in message:
            return TooLarge(said)
        if code == PAST_RETENTION:
            return StartTooOld(said)
        passing = (code in PASSING or error.is_transient) and subcode not in BAD_QUERY
        return ServerError(said) if passing else Refused(said)


def _daily(span: Span) -> dict[str, str | int]:
    days = json.dumps({"since": str(span.first), "until": str(span.last)})
    return {"time_increment": 1, "time_range": days}


def _purchases(actions: list[_Conversion] | None) -> str | float | None:
    values = {each.action_type: each.value for each in actions or ()}
    return next((value for name in PURCHASES if (value := values.get(name)) is not None), None)


def _decoded(json: bytes | msgspec.Raw, shape: type[Shape]) -> Shape:
    """Numbers may come as strings."""
    try:
        return msgspec.json.decode(json, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise ProviderError(f"the answer is not in Meta's form: {error}") from None
    except (ValueError, RecursionError):
        raise ProviderError("the answer is cut off, or is not JSON") from None


def _cursor(paging: _Paging) -> str:
    """The `next` link holds the token and names a host, so it is never followed or quoted."""
    in_link = parse_qs((paging.next or "").partition("?")[2]).get("after", [""])[0]
    return (paging.cursors and paging.cursors.after) or in_link


def _wait_asked(headers: Mapping[str, str]) -> timedelta | None:
    """Return the longest wait that the usage headers name."""
    own = replies.parsed(headers.get("x-ad-account-usage", ""), _RateUsage)
    shared = headers.get("x-business-use-case-usage", "")
    by_business = replies.parsed(shared, dict[str, list[_RateUsage]]) or {}
    usages = filter(None, chain([own], *by_business.values()))
    waits = (max(u.reset_time_duration, 60 * u.estimated_time_to_regain_access) for u in usages)
    return replies.wait_of(max([0, *waits]))
