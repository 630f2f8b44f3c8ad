"""Signed-in calls to Amazon Ads in any of its regions, and what each way of failing means."""

import re
from dataclasses import replace
from datetime import date
from enum import StrEnum

import msgspec

from domain.backoff import LONGEST_RETRY_AFTER
from domain.errors import ProviderError, Refused, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import PastRetention
from domain.spend.values import Span
from trueup.providers.ads import AMAZON, replies
from trueup.providers.ads.client import AdClient, Now
from trueup.providers.http import Reply
from trueup.providers.oauth import Grant
from trueup.providers.registry import Variables

NETWORK = AMAZON.name
REGIONS = (
    "https://advertising-api.amazon.com",
    "https://advertising-api-eu.amazon.com",
    "https://advertising-api-fe.amazon.com",
)


class AdProduct(StrEnum):
    PRODUCTS = "SPONSORED_PRODUCTS"
    BRANDS = "SPONSORED_BRANDS"
    DISPLAY = "SPONSORED_DISPLAY"


class Rejected(Refused):
    """A 4xx answer in Amazon's own form, other than throttling."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(f"Amazon Ads answered {status}: {detail}")
        self.status, self.code, self.detail = status, code, detail

    def past_retention(self, span: Span) -> PastRetention | None:
        """Read the first day that is kept from the detail, which also names our own start."""
        named = map(date.fromisoformat, re.findall(r"\d{4}-\d\d-\d\d", self.detail))
        allowed = max(named, default=span.first)
        return PastRetention(allowed) if allowed > span.first else None


class _AmazonError(msgspec.Struct):
    code: str | int = ""
    detail: str = ""


class AmazonSession(AdClient):
    """One token serves every region."""

    network, longest_retry_after = AMAZON, LONGEST_RETRY_AFTER

    def __init__(self, variables: Variables, now: Now) -> None:
        self._client_id = variables["AMAZON_ADS_CLIENT_ID"]
        given = (url.strip().rstrip("/") for url in variables["AMAZON_ADS_API_URL"].split(","))
        self.regions = list(dict.fromkeys(filter(None, given))) or list(REGIONS)
        grant = Grant.of_refresh_token(variables, "amazon")
        super().__init__(variables, now, grant, url=self.regions[0])
        for url in self.regions:
            replace(self.account, url=url)  # which checks it

    def region_of(self, account: AdAccount) -> str:
        """Return the address that listed the profile, if it is still among those that are set."""
        return next((url for url in self.regions if host_of(url) == account.route), self.regions[0])

    def signature(self, key: str) -> dict[str, str]:
        names = ("Amazon-Advertising-API-ClientId", "Amazon-Ads-ClientId")
        return super().signature(key) | dict.fromkeys(names, self._client_id)

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status == 429:
            return Throttled("Amazon Ads is throttling requests", self.retry_after(reply))
        if not 400 <= reply.status < 500 or reply.status == 408:
            return super().failure(reply)
        error = replies.parsed(reply.content, _AmazonError)
        if error and (error.code or error.detail or reply.status == 401):
            return Rejected(reply.status, str(error.code), self.account.quoted(reply.complaint))
        said = self.account.said(reply.status, reply.complaint)
        return ProviderError(f"{said}, but not in Amazon's form, so a proxy may have")


def host_of(url: str) -> str:
    """Return the address without its scheme or any password, fit to store."""
    return url.partition("://")[2].rpartition("@")[2]
