"""Google Ads as an `AdSource`. It answers at once: the account's totals, then its campaigns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import msgspec

from domain.errors import ProviderError
from domain.spend.source import (
    AccountListing,
    AdSource,
    Expiry,
    ReportRequest,
    Rows,
    StartTooOld,
)
from domain.spend.values import AccountTotal, CampaignDay, to_count, to_sales
from trueup.providers.ads.google import customers
from trueup.providers.ads.google.session import GoogleSession
from trueup.providers.registry import Variables

# Google announces only the month.
SUNSETS = {
    "v23": date(2027, 2, 1),
    "v24": date(2027, 5, 1),
    "v25": date(2027, 8, 1),
    "v26": date(2027, 11, 1),
}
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


class GoogleAds(AdSource):
    def __init__(self, variables: Variables, now: Callable[[], datetime]) -> None:
        self._session, self._now = GoogleSession(variables, now), now

    def accounts(self) -> AccountListing:
        return replace(customers.listing(self._session), expiries=[*self._expiries()])

    def start(self, request: ReportRequest) -> Rows:
        try:
            yield from self._rows(request)
        except StartTooOld as refusal:
            raise refusal.of(request, self._now()) from None
        except (ValueError, ArithmeticError):
            raise ProviderError("a campaign's conversions or sales are no number") from None

    def _rows(self, request: ReportRequest) -> Rows:
        account, part, search = request.account, request.part, self._session.search
        days = f" WHERE segments.date BETWEEN '{request.span.first}' AND '{request.span.last}'"
        for total in search(account.id, account.route, TOTALS + days, _CustomerDay):
            if total.metrics.cost_micros is not None:
                yield AccountTotal(part, total.segments.date, total.metrics.cost_micros)
        for row in search(account.id, account.route, CAMPAIGNS + days, _CampaignResult):
            campaign, metrics = row.campaign, row.metrics
            yield CampaignDay(
                part,
                row.segments.date,
                str(campaign.id),
                campaign.name or "",
                campaign.status or "",
                account.currency,
                metrics.cost_micros,
                to_sales(metrics.conversions_value) if metrics.conversions_value else 0,
                metrics.impressions or 0,
                metrics.clicks or 0,
                to_count(metrics.conversions) if metrics.conversions else 0,
            )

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
