"""Meta Ads as an `AdSource`: a plain call where that will do, and a job for a large range."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from hashlib import sha256
from urllib.parse import quote

import msgspec

from domain.errors import BadCredentials, ProviderError, Refused, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    SIMULATED_HEADER,
    AccountListing,
    AccountRefused,
    AdSource,
    Expiry,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    TooLarge,
)
from domain.spend.values import DAY, Span
from trueup.providers.ads import META, replies
from trueup.providers.ads.meta.session import MetaError, MetaSession, meaning
from trueup.providers.registry import Variables

LONGEST_PLAIN_CALL = 31  # days, which covers the nightly and a month's close
# Each page counts against the account's allowance, whatever its size.
PAGE_SIZE = 5_000
# Unless they are asked for, archived and deleted campaigns are left out.
STATUSES = ("ACTIVE", "PAUSED", "ARCHIVED", "DELETED", "IN_PROCESS", "WITH_ISSUES")
ANY_STATUS = [{"field": "campaign.effective_status", "operator": "IN", "value": STATUSES}]
FIELDS = "campaign_id,campaign_name,account_currency,spend,impressions,clicks,actions,action_values"
# One sale appears under each of these, so only the first that is present counts.
PURCHASES = ("omni_purchase", "purchase", "offsite_conversion.fb_pixel_purchase")
ACCOUNTS_QUERY = {"fields": "account_id,name,currency,timezone_name,account_status", "limit": 500}
CLOSED = "101"  # a disabled or unsettled account can still be read
TOKEN_LIFE = 60 * DAY  # unless it was made to last for ever
TOKEN_REMEDY = "`trueup spend connect meta` says how to make a new META_ADS_ACCESS_TOKEN."
VERSION_REMEDY = "Upgrade trueup, or set META_ADS_API_VERSION to a later version."
SUNSETS = {
    "v25.0": ("Meta's API v25.0", date(2027, 2, 23)),
    "v27.0": ("If it lasts the usual year, Meta's API v27.0", date(2027, 11, 4)),
}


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


class MetaAds(AdSource):
    def __init__(self, variables: Variables, now: Callable[[], datetime]) -> None:
        self._session, self._now = MetaSession(variables), now

    def accounts(self) -> AccountListing:
        return _listing(self._session, self._now().date())

    def start(self, request: ReportRequest) -> Started | Rows:
        session, at = self._session, self._now()
        path, query = _path(request), _campaigns_query(request.span)
        if len(request.span) <= LONGEST_PLAIN_CALL:
            with suppress(TooLarge):
                return self._rows(request, self._insights(path, query))
        del query["limit"]  # the pages of a job are sized when they are read
        accepted = session.read(session.post(path, query), _Accepted)
        return Started(quote(str(accepted.report_run_id), safe=""), at)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        try:
            job = self._session.read(self._session.get(remote_id, {}), _AsyncJob)
        except AccountRefused as error:  # asking again shows whether the job or the access is gone
            raise ReportLost(str(error)) from None
        match job.async_status:
            case "Job Completed" if job.async_percent_completion in (100, None):
                path, query = f"{remote_id}/insights", {"limit": PAGE_SIZE}
                return self._rows(request, self._insights(path, query))
            case "Job Skipped":
                raise ReportLost("Meta Ads skipped the job")
            case "Job Failed":
                raise self._why_failed(job)
        return None

    def _insights(self, path: str, query: Mapping[str, object]) -> Iterator[_Insight]:
        """Fetch the first page now, so that a refusal comes before any row is read."""
        return self._session.items(path, query, _Insight, self._session.get(path, query))

    def _rows(self, request: ReportRequest, campaigns: Iterator[_Insight]) -> Rows:
        """Yield the account's own totals, and then the campaigns."""
        for row in self._insights(_path(request), _totals_query(request.span)):
            if row.spend is not None:
                yield replies.account_total(request.part, row.date_start, row.spend)
        for row in campaigns:
            currency = row.account_currency or request.account.currency
            about = row.campaign_id, row.campaign_name, "", currency  # insights have no status
            sales, orders = _purchases(row.action_values), _purchases(row.actions)
            figures = row.spend, sales, row.impressions, row.clicks, orders
            yield replies.campaign_day(request.part, row.date_start, about, figures)

    def _why_failed(self, job: _AsyncJob) -> ProviderError:
        if not job.error_code:
            return TooLarge("Meta Ads failed the job without a reason, as it does with large ones")
        error = MetaError(job.error_code, job.error_subcode, job.error_message)
        meant = meaning(error, self._session.account)
        # Looking at the same job later would never help.
        return meant if isinstance(meant, Refused) else ReportLost(str(meant))


def _path(request: ReportRequest) -> str:
    return f"act_{request.account.id}/insights"


def _totals_query(span: Span) -> dict[str, str | int]:
    return {
        "level": "account",
        "fields": "spend",
        "time_increment": 1,
        "time_range": json.dumps({"since": str(span.first), "until": str(span.last)}),
        "limit": PAGE_SIZE,
    }


def _campaigns_query(span: Span) -> dict[str, str | int]:
    return _totals_query(span) | {
        "level": "campaign",
        "fields": FIELDS,
        "filtering": json.dumps(ANY_STATUS),
    }


def _purchases(actions: list[_Conversion] | None) -> str | float | None:
    values = {each.action_type: each.value for each in actions or ()}
    return next((value for name in PURCHASES if (value := values.get(name)) is not None), None)


def _listing(session: MetaSession, today: date) -> AccountListing:
    try:
        reply = session.get("me/adaccounts", ACCOUNTS_QUERY)
        listed = list(session.items("me/adaccounts", ACCOUNTS_QUERY, _ListedAdAccount, reply))
    except Throttled:
        raise
    except Refused as error:
        raise BadCredentials(
            f"{error}; check META_ADS_API_VERSION, and that META_ADS_ACCESS_TOKEN has ads_read"
        ) from None
    accounts = [
        AdAccount(
            META.name,
            id,
            each.name or "",
            each.currency or "",
            each.timezone_name or "",
            META.parts,
            problem="it is closed" if str(each.account_status) == CLOSED else "",
            simulated=SIMULATED_HEADER in reply.headers,
        )
        for each in listed
        if (id := str(each.account_id or each.id.removeprefix("act_"))).isdecimal()
    ]
    answered_as = reply.headers.get("facebook-api-version", session.version)
    return AccountListing(
        accounts,
        "one was listed without an id" if len(accounts) < len(listed) else "",
        [*_token_end(session, today), *_version_end(session.version, answered_as, today)],
    )


def _token_end(session: MetaSession, today: date) -> list[Expiry]:
    token = session.account.key
    with suppress(ProviderError, ValueError, OverflowError, OSError):
        # The only call with the token in its address, which `Client` never logs or quotes.
        reply = session.get("debug_token", {"input_token": token})
        seconds = session.read(reply, _Inspected).data.expires_at
        end = datetime.fromtimestamp(seconds, UTC).date()
        return [Expiry("The Meta access token", end, TOKEN_REMEDY)] if seconds else []
    what = "Meta did not say whether its access token expires. If it does, at the latest it"
    return [Expiry(what, today + TOKEN_LIFE, TOKEN_REMEDY, sha256(token.encode()).hexdigest()[:12])]


def _version_end(version: str, answered_as: str, today: date) -> Iterator[Expiry]:
    if answered_as != version:
        what = f"Meta already answers as {answered_as:.10}, so support for its API {version}"
        yield Expiry(what, today + DAY, VERSION_REMEDY)
    elif version in SUNSETS:
        yield Expiry(*SUNSETS[version], VERSION_REMEDY)
