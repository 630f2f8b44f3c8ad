"""Unified reporting: a report covers up to five advertiser accounts, with all of their profiles."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import SEEK_END
from threading import Lock
from typing import IO, Any, NamedTuple

import msgspec

from domain.errors import ProviderError, Refused, Throttled, Unavailable
from domain.spend.accounts import AdAccount, PartTerms
from domain.spend.source import AccountRefused, ReportLost, ReportRequest, Rows, Started, TooLarge
from domain.spend.values import CampaignDay, Part
from trueup.providers.ads import AMAZON, replies
from trueup.providers.ads.amazon.session import NETWORK, AdProduct, AmazonSession, Rejected, host_of
from trueup.providers.http import Shape

ID_PREFIX = "unified:"
ADVERTISERS_A_REPORT = 5
LARGEST_DOWNLOAD = 2 * 2**30
TOO_LARGE, PAST_RETENTION, NO_ACCESS, UNKNOWN_REPORT = "002", "400025", "400026", "404001"
UNKNOWN = "unified reporting lists no advertiser account for the profile"
VALUES_MISSING = {"NO_PERMISSION", "DATE_LIMITED"}
READ = (
    *("advertiserAccount.entityId", "adProduct.value", "date.value", "campaign.id"),
    *("campaign.name", "campaign.deliveryStatus", "budgetCurrency.value", "metric.totalCost"),
    *("metric.sales", "metric.impressions", "metric.clicks", "metric.purchases"),
)
FIELDS = ("advertiserAccount.id", *READ)  # Amazon gives the entity only beside its account
SPONSORED = {product.value for product in AdProduct}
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


class _UnifiedReport(_Camel):
    report_id: str
    status: str | None = None
    failure_code: str | None = None
    failure_reason: str | None = None
    completed_report_parts: list[_Link] | None = None
    warnings: list[_Warning] | None = None


class _DoneItem(_Camel):
    report: _UnifiedReport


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


class UnifiedReporting:
    def __init__(self, session: AmazonSession) -> None:
        self._session, self._turn, self._next_call = session, Lock(), 0.0
        self._advertisers: dict[str, AdvertiserAccount] = {}  # by profile

    def with_parts(self, profiles: Sequence[AdAccount]) -> list[AdAccount]:
        """Let the profiles of up to five advertiser accounts share a report."""
        known = self._advertisers = self._look_up(
            {each.id for each in profiles if not each.no_spend}
        )
        ids = sorted({its.id for its in known.values()})
        groups = {
            id: f"{host_of(its.region)} {ids.index(its.id) // ADVERTISERS_A_REPORT}"
            for id, its in known.items()
        }
        return [
            replace(
                each,
                parts=_parts(groups.get(each.id, "")),
                problem="" if each.id in known else UNKNOWN,
            )
            for each in profiles
        ]

    def start(self, request: ReportRequest) -> Started:
        known, asked_at = self._known(request), self._session.now()
        period = {"startDate": str(request.span.first), "endDate": str(request.span.last)}
        products = list(dict.fromkeys(part.name for part in request.parts))
        only = {"field": "adProduct.value", "comparisonOperator": "IN", "not": False}
        query = {"fields": FIELDS, "filter": {"on": only | {"values": products}}}
        ids = sorted({known[account.id].id for account in request.accounts})
        body = {
            "accessRequestedAccounts": [{"advertiserAccountId": id} for id in ids],
            "reports": [
                {"format": "PARTITIONED_CSV", "periods": [{"datePeriod": period}], "query": query}
            ],
        }
        try:
            report = self._call(request, "create", body)
        except Rejected as refusal:
            raise _explained(refusal, request) from None
        return Started(ID_PREFIX + report.report_id, asked_at)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        report = self._retrieve(request, remote_id)
        if report.status == "FAILED":
            reason = self._session.account.quoted(report.failure_reason or "no reason given")
            failure = TooLarge if report.failure_code == TOO_LARGE else Refused
            raise failure(f"Amazon could not generate the report: {reason}")
        if report.status == "DELETED":
            raise ReportLost("the report was deleted")
        if report.status != "COMPLETED":
            return None
        for warning in report.warnings or ():
            if codes := VALUES_MISSING.intersection(warning.warning_codes or ()):
                field = self._session.account.quoted(warning.field or "")
                raise AccountRefused(
                    f"Amazon left values of {field} out of the report ({min(codes)})"
                )
        return self._rows(request, remote_id, report)

    def cancel(self, request: ReportRequest, remote_id: str) -> None:
        self._call(request, "delete", _naming(remote_id))

    def _rows(
        self, request: ReportRequest, remote_id: str, report: _UnifiedReport
    ) -> Iterator[CampaignDay]:
        profiles = {its.entity_id: id for id, its in self._known(request).items()}
        links = report.completed_report_parts or []
        count = len(links)
        for number in range(count):
            if number:  # a link lasts two minutes, so each later file needs a new one
                links = self._retrieve(request, remote_id).completed_report_parts or []
            if len(links) != count:
                raise ProviderError("the report's parts changed while it was read")
            link = links[number]
            with self._session.downloaded(link.url, LARGEST_DOWNLOAD) as file:
                # A CSV file that ends early at the end of a line looks whole.
                if file.seek(0, SEEK_END) < (
                    1 if link.size_in_bytes is None else link.size_in_bytes
                ):
                    raise ProviderError("the report is cut off")
                file.seek(0)
                yield from read_file(file, request, profiles)

    def _retrieve(self, request: ReportRequest, remote_id: str) -> _UnifiedReport:
        try:
            return self._call(request, "retrieve", _naming(remote_id))
        except Rejected as refusal:
            failure = ReportLost if refusal.code == UNKNOWN_REPORT else ProviderError
            raise failure(str(refusal)) from None

    def _known(self, request: ReportRequest) -> dict[str, AdvertiserAccount]:
        wanted = {account.id for account in request.accounts}
        if not wanted <= self._advertisers.keys():
            self._advertisers = self._look_up(wanted) | self._advertisers
        if not wanted <= self._advertisers.keys():
            raise AccountRefused(UNKNOWN)
        return self._advertisers

    def _look_up(self, profile_ids: set[str]) -> dict[str, AdvertiserAccount]:
        """Find each profile in the first region that has it, so a global account is asked once."""
        found: dict[str, AdvertiserAccount] = {}
        failure = None
        for region in self._session.regions:
            if profile_ids <= found.keys():
                break
            try:
                found = dict(self._advertisers_in(region)) | found
            except (Rejected, Unavailable) as error:
                failure = error
        if failure and not profile_ids & found.keys():
            raise failure
        return found

    def _advertisers_in(self, region: str) -> Iterator[tuple[str, AdvertiserAccount]]:
        """Yield each profile's id, with its advertiser account."""
        for is_global in (False, True):  # they are listed apart
            for account in self._accounts(region, is_global=is_global):
                for ids in account.alternate_ids or ():
                    if (id := account.advertiser_account_id) and ids.profile_id and ids.entity_id:
                        yield str(ids.profile_id), AdvertiserAccount(id, ids.entity_id, region)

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

    def _call(self, request: ReportRequest, action: str, body: dict[str, Any]) -> _UnifiedReport:
        """Create, retrieve or delete one report. A refusal can come inside a 207."""
        region = self._known(request)[request.account.id].region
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

    def _post(self, url: str, body: dict[str, Any], shape: type[Shape]) -> Shape:
        """Amazon allows one call a second."""
        with self._turn:
            time.sleep(max(self._next_call - time.monotonic(), 0))
            try:
                return self._session.call("POST", url, shape, json=body)
            finally:
                self._next_call = time.monotonic() + SECONDS_BETWEEN_CALLS


def _naming(remote_id: str) -> dict[str, Any]:
    return {"reportIds": [remote_id.removeprefix(ID_PREFIX)]}


def _parts(shared_report: str) -> tuple[PartTerms, ...]:
    return tuple(
        replace(each, shared_report=shared_report, kept_days=728, report_days=120, settle_days=30)
        for each in AMAZON.parts
    )


def _explained(refusal: Rejected, request: ReportRequest) -> Refused:
    if refusal.code == PAST_RETENTION:
        return refusal.past_retention(request.span) or TooLarge(str(refusal))
    if refusal.code == NO_ACCESS or refusal.status in (401, 403):
        return AccountRefused(str(refusal))
    return refusal


def read_file(
    file: IO[bytes], request: ReportRequest, profiles: Mapping[str, str]
) -> Iterator[CampaignDay]:
    """Yield a CSV file's rows for the parts asked for. `profiles` has each entity's profile.

    A global account's report also has its other profiles, which are another report's or nobody's.
    """
    wanted = {part: part for part in request.parts}
    if not file.read(1):
        return
    file.seek(0)
    for entity, label, day, *cells in replies.csv_cells(file, READ):
        product = label.upper().replace(" ", "_")
        if product not in SPONSORED or entity not in profiles:
            raise ProviderError("a row of the report is wrong: its product or profile is unknown")
        if part := wanted.get(Part(NETWORK, profiles[entity], product)):
            yield replies.campaign_day(part, day, about=cells[:4], figures=cells[4:])
