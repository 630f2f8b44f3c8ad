"""The calls of unified reporting, at most one a second, and the shapes of their replies."""

import time
from threading import Lock
from typing import Any, NamedTuple

import msgspec

from domain.errors import ProviderError, Throttled, Unavailable
from trueup.providers.ads.amazon.session import AmazonSession, Rejected
from trueup.providers.http import Shape

SECONDS_BETWEEN_CALLS = 1.0
MOST_PAGES = 100


class AdvertiserAccount(NamedTuple):
    """A profile's advertiser account, its id in a report, and the address that listed it."""

    id: str
    entity_id: str
    region: str


class _Camel(msgspec.Struct, rename="camel"):
    pass


class _Link(_Camel):
    url: str
    size_in_bytes: int | None = None


class _Warning(_Camel):
    field: str | None = None
    warning_codes: list[str] | None = None


class UnifiedReport(_Camel):
    report_id: str
    status: str | None = None
    failure_code: str | None = None
    failure_reason: str | None = None
    completed_report_parts: list[_Link] | None = None
    warnings: list[_Warning] | None = None


class _DoneItem(_Camel):
    report: UnifiedReport


class _ItemError(_Camel):
    code: str | int = ""
    message: str = ""


class _FailedItem(_Camel):
    errors: list[_ItemError]


class _MultiStatus(_Camel):
    success: list[_DoneItem] | None = None
    error: list[_FailedItem] | None = None


class _AlternateId(_Camel):
    profile_id: str | int | None = None
    entity_id: str | None = None


class _ListedAdvertiser(_Camel):
    advertiser_account_id: str | None = None
    alternate_ids: list[_AlternateId] | None = None


class _AdvertiserPage(_Camel):
    advertiser_accounts: list[_ListedAdvertiser] | None = None
    next_token: str | None = None


class UnifiedApi:
    def __init__(self, session: AmazonSession) -> None:
        self._session, self._turn, self._next_call = session, Lock(), 0.0

    def advertisers(self, region: str) -> dict[str, AdvertiserAccount]:
        """Return the advertiser account of each profile, by the profile's id."""
        # Global accounts and the others are listed apart.
        accounts = [
            *self._accounts(region, is_global=False),
            *self._accounts(region, is_global=True),
        ]
        return {
            str(ids.profile_id): AdvertiserAccount(
                account.advertiser_account_id, ids.entity_id, region
            )
            for account in accounts
            for ids in account.alternate_ids or ()
            if account.advertiser_account_id and ids.profile_id and ids.entity_id
        }

    def report(self, region: str, action: str, body: dict[str, Any]) -> UnifiedReport:
        """Create, retrieve or delete one report. A refusal can come inside a 207."""
        answer = self._post(f"{region}/adsApi/v1/{action}/reports", body, _MultiStatus)
        if answer.success:
            return answer.success[0].report
        for error in (error for failure in answer.error or () for error in failure.errors):
            code, said = str(error.code), self._session.account.quoted(error.message)
            if code.startswith("429") or code == "TOO_MANY_REQUESTS":
                raise Throttled(f"Amazon Ads is throttling requests: {said}")
            if code.startswith("5") or code == "INTERNAL_ERROR":
                raise Unavailable(f"Amazon Ads failed: {said}")
            raise Rejected(403 if code in ("FORBIDDEN", "UNAUTHORIZED") else 400, code, said)
        raise self._session.account.strange_answer()

    def _accounts(self, region: str, *, is_global: bool) -> list[_ListedAdvertiser]:
        body: dict[str, Any] = {
            "maxResults": 100,
            "isGlobalAccountFilter": {"include": [is_global]},
        }
        found: list[_ListedAdvertiser] = []
        for _ in range(MOST_PAGES):
            page = self._post(f"{region}/adsApi/v1/query/advertiserAccounts", body, _AdvertiserPage)
            found += page.advertiser_accounts or ()
            if not page.next_token:
                return found
            body["nextToken"] = page.next_token
        raise ProviderError(f"Amazon lists over {MOST_PAGES} pages of advertiser accounts")

    def _post(self, url: str, body: dict[str, Any], shape: type[Shape]) -> Shape:
        with self._turn:
            time.sleep(max(self._next_call - time.monotonic(), 0))
            try:
                return self._session.call("POST", url, shape, json=body)
            finally:
                self._next_call = time.monotonic() + SECONDS_BETWEEN_CALLS
