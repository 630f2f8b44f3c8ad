"""TikTok Ads as an `AdSource`. It answers at once, in numbered pages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from domain.errors import BadCredentials, ProviderError, Refused, ServerError, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    AccountListing,
    AccountRefused,
    AccountThrottled,
    AdSource,
    ReportRequest,
    Rows,
    TooLarge,
)
from trueup.providers.ads import TIKTOK, replies
from trueup.providers.ads.client import AdClient, Now
from trueup.providers.ads.consent import Consent
from trueup.providers.http import Reply, Shape
from trueup.providers.registry import Variables

PATH = "/open_api/v1.3"
PAGE_SIZE, MOST_PAGES, ACCOUNTS_A_CALL = 1000, 1000, 100
THROTTLED, ACCOUNT_THROTTLED, NO_PERMISSION = (40016, 40100), 40133, 40001
BAD_CREDENTIALS = (*range(40101, 40111), 40113, 40115)
REST = timedelta(minutes=5)  # what TikTok asks for after it has throttled a call
CUT_SHORT_HEADER = "X-Tt-Ads-Throttle"  # the only sign that a successful report lacks rows
ACCOUNT_FIELDS = ["advertiser_id", "name", "currency", "timezone", "display_timezone"]
SALES = "total_complete_payment_rate"  # the value of a website's purchases, despite its name
FIGURES = ["spend", SALES, "impressions", "clicks", "complete_payment"]
TOTALS = {
    "data_level": "AUCTION_ADVERTISER",
    "dimensions": ["advertiser_id", "stat_time_day"],
    "metrics": ["spend"],
}
CAMPAIGNS = {
    "data_level": "AUCTION_CAMPAIGN",
    "dimensions": ["campaign_id", "stat_time_day"],
    "metrics": ["campaign_name", *FIGURES],
    # Unless they are asked for, deleted campaigns are left out.
    "filtering": [
        {"field_name": "campaign_status", "filter_type": "IN", "filter_value": '["STATUS_ALL"]'}
    ],
}


class _Envelope(msgspec.Struct):
    code: int
    message: str | None = None
    data: msgspec.Raw = msgspec.Raw(b"null")


class _LongLivedToken(msgspec.Struct):
    access_token: str


class _TikTokAdvertiser(msgspec.Struct):
    advertiser_id: int
    name: str | None = None
    currency: str | None = None
    timezone: str | None = None
    display_timezone: str | None = None


class _TikTokAdvertisers(msgspec.Struct):
    items: list[_TikTokAdvertiser] = msgspec.field(name="list")


class _Dimensions(msgspec.Struct, gc=False):
    stat_time_day: str
    campaign_id: str | int = ""


class _TikTokRow(msgspec.Struct, gc=False):
    dimensions: _Dimensions
    metrics: dict[str, str | int | float | None]

    @property
    def day(self) -> str:
        return self.dimensions.stat_time_day[: len("YYYY-MM-DD")]


class _PageCount(msgspec.Struct):
    total_page: int
    total_number: int


class _TikTokPage(msgspec.Struct):
    items: list[_TikTokRow] = msgspec.field(name="list")
    page_info: _PageCount


class TikTokAds(AdClient, AdSource):
    network = TIKTOK

    def __init__(self, variables: Variables, now: Now, *secrets: str) -> None:
        secret = variables["TIKTOK_ADS_APP_SECRET"]
        super().__init__(variables, now, None, secret, *secrets)
        self.app = {"app_id": variables["TIKTOK_ADS_APP_ID"], "secret": secret}
        self.root = self.account.url.removesuffix(PATH) + PATH

    def accounts(self) -> AccountListing:
        reply = self._get("oauth2/advertiser/get", self.app)
        listed = self.read(reply, _TikTokAdvertisers).items
        ids = list(dict.fromkeys(str(each.advertiser_id) for each in listed))
        calls = (ids[at : at + ACCOUNTS_A_CALL] for at in range(0, len(ids), ACCOUNTS_A_CALL))
        return AccountListing([account for some in calls for account in self._described(some)])

    def start(self, request: ReportRequest) -> Rows:
        part, currency = request.part, request.account.currency
        for row in self._report(request, TOTALS):
            total = replies.account_total(part, row.day, row.metrics.get("spend"))
            if total.cost_micros:  # a zero says no more than a missing row
                yield total
        for row in self._report(request, CAMPAIGNS):
            name = str(row.metrics.get("campaign_name") or "")
            about = row.dimensions.campaign_id, name, "", currency  # a report has no status
            yield replies.campaign_day(part, row.day, about, [*map(row.metrics.get, FIGURES)])

    def _described(self, ids: Sequence[str]) -> list[AdAccount]:
        """One account that is refused fails the call, so the list is halved until it is found."""
        query = {"advertiser_ids": list(ids), "fields": ACCOUNT_FIELDS}
        reply, why = self._get("advertiser/info", query), "TikTok Ads did not describe it"
        try:
            found = self.read(reply, _TikTokAdvertisers).items
        except AccountRefused as error:
            if middle := len(ids) // 2:
                return self._described(ids[:middle]) + self._described(ids[middle:])
            found, why = [], str(error)
        known, accounts = {str(each.advertiser_id): each for each in found}, []
        for id in ids:
            its = known.get(id) or _TikTokAdvertiser(int(id))
            about = its.name, its.currency, its.timezone or its.display_timezone
            accounts.append(self.listed(reply, id, *about, problem="" if id in known else why))
        return accounts

    def _report(self, request: ReportRequest, level: Mapping[str, Any]) -> Iterator[_TikTokRow]:
        query = {
            "advertiser_id": request.account.id,
            "report_type": "BASIC",
            "start_date": str(request.span.first),
            "end_date": str(request.span.last),
            "page_size": PAGE_SIZE,
            **level,
        }
        count = 0
        for number in range(1, MOST_PAGES + 1):
            reply = self._get("report/integrated/get", query | {"page": number})
            page = self.read(reply, _TikTokPage)
            if reply.headers.get(CUT_SHORT_HEADER) or page.page_info.total_page > MOST_PAGES:
                break
            yield from page.items
            count += len(page.items)
            if number >= page.page_info.total_page:
                if count != page.page_info.total_number:
                    raise ProviderError("the report's pages changed while they were read")
                return
        raise TooLarge("the report has more campaigns than TikTok Ads gives at once")

    def signature(self, key: str) -> dict[str, str]:
        return {"Access-Token": key} if key else {}

    def _get(self, path: str, query: Mapping[str, Any]) -> Reply:
        params = {
            name: json.dumps(it) if isinstance(it, list) else it for name, it in query.items()
        }
        return self.send("GET", f"{self.root}/{path}/", params=params)

    def read(self, reply: Reply, shape: type[Shape]) -> Shape:
        """An error comes with any status, mostly 200. Numbers may come as strings."""
        envelope = replies.parsed(reply.content, _Envelope)
        if envelope and envelope.code:
            raise self._meaning(envelope)
        if not reply.ok:
            raise self.failure(reply)
        if envelope and (found := replies.parsed(bytes(envelope.data), shape)):
            return found
        raise ProviderError("the answer is cut off, or is not in TikTok's form")

    def _meaning(self, error: _Envelope) -> ProviderError:
        said = self.answered(error.code, error.message)
        if error.code in THROTTLED:
            return Throttled(said, REST)
        if error.code == ACCOUNT_THROTTLED:
            return AccountThrottled(said, REST)
        if error.code in BAD_CREDENTIALS:
            return BadCredentials(
                f"{said}; check TIKTOK_ADS_APP_ID and TIKTOK_ADS_APP_SECRET,"
                " or run `trueup spend connect tiktok` for a new TIKTOK_ADS_ACCESS_TOKEN"
            )
        if error.code == NO_PERMISSION:
            return AccountRefused(said)
        return ServerError(said) if error.code >= 50000 else Refused(said)


class TikTokConsent(Consent):
    """TikTok has its own names for all of it, and gives a token that does not expire."""

    app_variables, code_name = ("APP_ID", "APP_SECRET"), "auth_code"

    def _request(self) -> dict[str, str]:
        return {"app_id": self._value("APP_ID")}

    def _exchange(self, code: str) -> str:
        client = TikTokAds(
            self.network.variables(self.environment), lambda: datetime.now(UTC), code
        )
        client.account.key = ""  # an earlier token may be dead
        url, body = f"{client.root}/oauth2/access_token/", client.app | {"auth_code": code}
        return client.call("POST", url, _LongLivedToken, json=body).access_token
