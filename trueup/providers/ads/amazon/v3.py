"""Reporting v3: one report for each profile and ad product."""

import gzip
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import IO, Any
from urllib.parse import quote

import msgspec
from msgspec import field

from domain.errors import NeedsPerson, ProviderError, Refused
from domain.spend.accounts import AdAccount
from domain.spend.source import AccountRefused, ReportLost, ReportRequest, Rows, Started
from domain.spend.values import CampaignDay, Part, Span
from trueup.providers.ads import AMAZON, replies
from trueup.providers.ads.amazon.session import AdProduct, AmazonSession, Rejected

CREATE_REPORT = "application/vnd.createasyncreportrequest.v3+json"
REPORT_TYPES = {
    AdProduct.PRODUCTS: "spCampaigns",
    AdProduct.BRANDS: "sbCampaigns",
    AdProduct.DISPLAY: "sdCampaigns",
}
PARTS = AMAZON.parts
LARGEST_DOWNLOAD = 500 * 2**20
DUPLICATE = re.compile(r"duplicate of\s*:\s*([\w.-]*\w)")
# A refusal that names one of these is about the request, whatever the profile may use.
BAD_REQUEST = re.compile(r"column|startDate|endDate|groupBy|timeUnit|reportTypeId", re.IGNORECASE)


class _V3Report(msgspec.Struct, rename="camel"):
    report_id: str | None = None
    status: str | None = None
    start_date: date | None = None
    end_date: date | None = None
    configuration: dict[str, Any] | None = None
    created_at: datetime | None = None
    failure_reason: str | None = None
    url: str | None = None


class _V3Row(msgspec.Struct, rename="camel", gc=False):
    date: date
    campaign_id: int | str
    cost: Decimal | None = None  # an idle campaign may have none
    campaign_name: str | None = None
    campaign_status: str | None = None
    campaign_budget_currency_code: str | None = None
    impressions: int | None = None
    clicks: int | None = None
    sales: Decimal | None = None
    purchases: int | None = None


# Sponsored Products has several attribution windows. These are the ones that the consoles show.
class _SellersRow(_V3Row):
    sales: Decimal | None = field(default=None, name="sales7d")
    purchases: int | None = field(default=None, name="purchases7d")


class _VendorsRow(_V3Row):
    sales: Decimal | None = field(default=None, name="sales14d")
    purchases: int | None = field(default=None, name="purchases14d")


class ReportingV3:
    def __init__(self, session: AmazonSession, chosen: bool) -> None:
        self._session, self._now, self._chosen = session, session.now, chosen
        self.closed = False  # whether Amazon has said that this API is gone

    def start(self, request: ReportRequest) -> Started:
        """Ask for a report, or adopt the same one if Amazon is already generating it."""
        asked_at = self._now()
        body = {
            "name": f"trueup {request.part.label} {request.span}",
            "startDate": str(request.span.first),
            "endDate": str(request.span.last),
            "configuration": _configuration(request),
        }
        try:
            report = self._call(request, "POST", "", {"Content-Type": CREATE_REPORT}, json=body)
        except Rejected as refusal:
            if refusal.status == 425:
                return self._adopt(request, refusal)
            raise _explained(refusal, request.span) from None
        if report.report_id:
            return Started(report.report_id, asked_at)
        raise ProviderError("Amazon accepted the report but gave it no id")

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        report = self._report(request, remote_id)
        if report.status in ("FAILED", "FAILURE"):
            reason = self._session.account.quoted(report.failure_reason or "no reason given")
            raise Refused(f"Amazon could not generate the report: {reason}")
        if report.status == "COMPLETED" and report.url:
            return self._rows(request, report.url)
        return None

    def _rows(self, request: ReportRequest, link: str) -> Iterator[CampaignDay]:
        with self._session.downloaded(link, LARGEST_DOWNLOAD) as file:
            yield from read_file(file, request.part, request.account)

    def _report(self, request: ReportRequest, remote_id: str) -> _V3Report:
        try:
            return self._call(request, "GET", f"/{quote(remote_id, safe='')}", {})
        except Rejected as refusal:  # a stray 401 here says nothing about the report
            raise ProviderError(str(refusal)) from None

    def _adopt(self, request: ReportRequest, refusal: Rejected) -> Started:
        if named := DUPLICATE.search(refusal.detail):
            twin = self._report(request, named[1])
            if not _differs(twin, request):
                at = twin.created_at or self._now()
                return Started(named[1], min(at.replace(tzinfo=at.tzinfo or UTC), self._now()))
        raise ProviderError(f"{refusal}, which is not the report that was asked for")

    def _call(
        self, request: ReportRequest, method: str, path: str, headers: dict[str, str], **sent: Any
    ) -> _V3Report:
        url = f"{self._session.region_of(request.account)}/reporting/reports{path}"
        scope = {"Amazon-Advertising-API-Scope": request.account.id}
        reply = self._session.send(method, url, headers=scope | headers, **sent)
        if reply.status == 410:
            self.closed = True
            if self._chosen:
                raise NeedsPerson("Amazon has closed Reporting v3: unset AMAZON_ADS_REPORTING")
            raise ReportLost("Amazon has closed Reporting v3")
        return self._session.read(reply, _V3Report)


def _configuration(request: ReportRequest) -> dict[str, Any]:
    return {
        "adProduct": request.part.name,
        "reportTypeId": REPORT_TYPES[AdProduct(request.part.name)],
        "groupBy": ["campaign"],
        "columns": columns(request.part, request.account),
        "timeUnit": "DAILY",
        "format": "GZIP_JSON",
    }


def _differs(twin: _V3Report, request: ReportRequest) -> bool:
    """Amazon has called it the same, so what it leaves unsaid is taken to be."""
    span = request.span
    ours = _configuration(request) | {"filters": [], "first": span.first, "last": span.last}
    theirs = (twin.configuration or {}) | {"first": twin.start_date, "last": twin.end_date}
    said = (key for key in ours if theirs.get(key) is not None)
    return any(_unordered(theirs[key]) != _unordered(ours[key]) for key in said)


def _unordered(value: object) -> object:
    return set(map(str, value)) if isinstance(value, list) else value


def _explained(refusal: Rejected, span: Span) -> Refused:
    if "retention" in refusal.detail.lower():
        return refusal.past_retention(span) or refusal
    about_access = refusal.code and refusal.status in (400, 401, 403)
    if about_access and not BAD_REQUEST.search(refusal.detail):
        return AccountRefused(str(refusal))
    return refusal


def columns(part: Part, account: AdAccount) -> list[str]:
    return list(_shape(part, account).__struct_encode_fields__)


def read_file(file: IO[bytes], part: Part, account: AdAccount) -> Iterator[CampaignDay]:
    """Read a report, which is one gzipped JSON array, a little at a time."""
    shape, unzipped = _shape(part, account), gzip.GzipFile(fileobj=file, mode="rb")
    try:
        for row in replies.shaped(replies.json_items(unzipped, "item"), shape, strict=True):
            currency = row.campaign_budget_currency_code or account.currency
            about = row.campaign_id, row.campaign_name, row.campaign_status, currency
            figures = row.cost, row.sales, row.impressions, row.clicks, row.purchases
            yield replies.campaign_day(part, row.date, about, figures)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ProviderError("the report is cut off, or is not gzip") from None


def _shape(part: Part, account: AdAccount) -> type[_V3Row]:
    if part.name != AdProduct.PRODUCTS:
        return _V3Row
    return _VendorsRow if account.account_type == "vendor" else _SellersRow
