"""Unified reporting: a report covers up to five advertiser accounts, with all of their profiles."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, Any

from domain.errors import ProviderError, Refused, Unavailable
from domain.spend.accounts import AdAccount, PartTerms
from domain.spend.source import AccountRefused, ReportLost, ReportRequest, Rows, Started, TooLarge
from domain.spend.values import CampaignDay, Part
from trueup.providers.ads import AMAZON, replies
from trueup.providers.ads.amazon.session import NETWORK, AdProduct, AmazonSession, Rejected, host_of
from trueup.providers.ads.amazon.unified_api import AdvertiserAccount, UnifiedApi, UnifiedReport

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


class UnifiedReporting:
    def __init__(self, session: AmazonSession, now: Callable[[], datetime]) -> None:
        self._session, self._api, self._now = session, UnifiedApi(session), now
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
        known, asked_at = self._known(request), self._now()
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
        self, request: ReportRequest, remote_id: str, report: UnifiedReport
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
            with TemporaryFile() as file:
                self._session.download(link.url, file, what="the report", largest=LARGEST_DOWNLOAD)
                # A CSV file that ends early at the end of a line looks whole.
                if file.tell() < (1 if link.size_in_bytes is None else link.size_in_bytes):
                    raise ProviderError("the report is cut off")
                file.seek(0)
                yield from read_file(file, request, profiles)

    def _retrieve(self, request: ReportRequest, remote_id: str) -> UnifiedReport:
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
                found = self._api.advertisers(region) | found
            except (Rejected, Unavailable) as error:
                failure = error
        if failure and not profile_ids & found.keys():
            raise failure
        return found

    def _call(self, request: ReportRequest, action: str, body: dict[str, Any]) -> UnifiedReport:
        return self._api.report(self._known(request)[request.account.id].region, action, body)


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
