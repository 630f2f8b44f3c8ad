"""Microsoft Advertising as an `AdSource`: one report of the account's totals, one of campaigns."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from tempfile import TemporaryFile
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec

from domain.errors import ProviderError, Refused
from domain.spend.source import (
    AccountListing,
    AdSource,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    TokenStore,
    TooLarge,
)
from trueup.providers.ads import replies
from trueup.providers.ads.microsoft import accounts
from trueup.providers.ads.microsoft.session import MicrosoftSession
from trueup.providers.http import Shape
from trueup.providers.registry import Variables

TOTAL_COLUMNS = ("TimePeriod", "AccountId", "Spend")
CAMPAIGN_COLUMNS = (
    *("TimePeriod", "CampaignId", "CampaignName", "CampaignStatus", "CurrencyCode", "Spend"),
    *("Revenue", "Impressions", "Clicks", "ConversionsQualified"),
)
LARGEST_FILE = 500 * 2**20  # zipped or not
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
BROKEN_ZIP = (BadZipFile, zlib.error, EOFError, RuntimeError, IndexError, ValueError)


class _Submitted(msgspec.Struct, rename="pascal"):
    report_request_id: str


class _ReportProgress(msgspec.Struct, rename="pascal"):
    status: str
    report_download_url: str | None = None  # none for a report without rows


class _Polled(msgspec.Struct, rename="pascal"):
    report_request_status: _ReportProgress


class MicrosoftAds(AdSource):
    def __init__(
        self, variables: Variables, now: Callable[[], datetime], tokens: TokenStore
    ) -> None:
        self._session, self._now = MicrosoftSession(variables, now, tokens), now

    def accounts(self) -> AccountListing:
        return accounts.listing(self._session)

    def start(self, request: ReportRequest) -> Started:
        asked_at = self._now()
        totals = self._submit(request, "Account", TOTAL_COLUMNS)
        campaigns = self._submit(request, "Campaign", CAMPAIGN_COLUMNS)
        return Started(f"{totals} {campaigns}", asked_at)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        links = []
        for id in remote_id.split():
            try:
                polled = self._call(request, "Poll", {"ReportRequestId": id}, _Polled)
            except Refused as error:  # asking again shows whether the report or the access is gone
                raise ReportLost(str(error)) from None
            if polled.report_request_status.status == "Error":
                raise Refused("Microsoft Ads could not generate the report")
            if polled.report_request_status.status != "Success":
                return None
            links.append(polled.report_request_status.report_download_url)
        return self._rows(request, *links)

    def _submit(self, request: ReportRequest, level: str, columns: Sequence[str]) -> str:
        """With no filter on status, so that deleted campaigns keep their spend."""
        report = {
            "Type": f"{level}PerformanceReportRequest",
            "Aggregation": "Daily",
            "Columns": columns,
            "Scope": {"AccountIds": [request.account.id]},
            "Time": {
                "CustomDateRangeStart": _date(request.span.first),
                "CustomDateRangeEnd": _date(request.span.last),
                "ReportTimeZone": request.account.route.partition(" ")[2],
            },
            "ReturnOnlyCompleteData": True,
            "Format": "Csv",
            "FormatVersion": "2.0",
            "ExcludeReportHeader": True,
            "ExcludeReportFooter": True,
        }
        submitted = self._call(request, "Submit", {"ReportRequest": report}, _Submitted)
        return submitted.report_request_id

    def _call(
        self, request: ReportRequest, action: str, body: dict[str, Any], shape: type[Shape]
    ) -> Shape:
        account = request.account
        whose = {"CustomerAccountId": account.id, "CustomerId": account.route.partition(" ")[0]}
        reply = self._session.post("Reporting", f"GenerateReport/{action}", body, **whose)
        return self._session.read(reply, shape)

    def _rows(self, request: ReportRequest, totals: str | None, campaigns: str | None) -> Rows:
        for day, _, spend in self._lines(totals, TOTAL_COLUMNS):
            total = replies.account_total(request.part, day, THOUSANDS_COMMA.sub("", spend))
            if total.cost_micros:  # a zero says no more than a missing row
                yield total
        for day, id, name, status, currency, *cells in self._lines(campaigns, CAMPAIGN_COLUMNS):
            about = id, name, status, currency or request.account.currency
            figures = [THOUSANDS_COMMA.sub("", cell) for cell in cells]
            yield replies.campaign_day(request.part, day, about, figures)

    def _lines(self, link: str | None, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
        if not link:
            return
        with TemporaryFile() as file:
            self._session.download(link, file, what="the report", largest=LARGEST_FILE)
            try:
                archive = ZipFile(file)
                if (packed := archive.infolist()[0]).file_size > LARGEST_FILE:
                    raise TooLarge(f"the report unpacks to over {LARGEST_FILE >> 20} MB")
                yield from replies.csv_cells(archive.open(packed), columns)
            except BROKEN_ZIP:
                raise ProviderError("the report is cut off, or is not a zip file") from None


def _date(day: date) -> dict[str, int]:
    return {"Year": day.year, "Month": day.month, "Day": day.day}
