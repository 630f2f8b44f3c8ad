"""Microsoft Advertising as an `AdSource`: one report of the account's totals, one of campaigns."""

import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec

from domain.errors import BadCredentials, InputError, ProviderError, Refused, ServerError, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    AccountListing,
    AccountRefused,
    AccountThrottled,
    AdSource,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    TokenStore,
    TooLarge,
)
from trueup.providers.ads import MICROSOFT, MICROSOFT_SCOPE, replies
from trueup.providers.ads.client import AdClient, Now
from trueup.providers.http import Reply, Shape
from trueup.providers.oauth import Grant, RotatingGrant
from trueup.providers.registry import Variables

TOTAL_COLUMNS = ("TimePeriod", "AccountId", "Spend")
CAMPAIGN_COLUMNS = (
    *("TimePeriod", "CampaignId", "CampaignName", "CampaignStatus", "CurrencyCode", "Spend"),
    *("Revenue", "Impressions", "Clicks", "ConversionsQualified"),
)
LARGEST_FILE = 500 * 2**20  # zipped or not
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
BROKEN_ZIP = (BadZipFile, zlib.error, EOFError, RuntimeError, IndexError, ValueError)
HOSTS = {
    "CustomerManagement": "https://clientcenter.api.bingads.microsoft.com",
    "Reporting": "https://reporting.api.bingads.microsoft.com",
}
INTERNAL, WRONG_CREDENTIALS, EXPIRED_TOKEN, BOOKS_OPEN = 0, 105, 109, 2004
NO_ACCESS = (106, 2003)
TOO_MANY = (117, 207)  # calls, and running reports
PAGE_SIZE, MOST_PAGES = 1000, 100
# Rows are in UTC, but a day is complete only once it has also ended in the account's own zone.
# So only the zones west of Greenwich matter, by their hours behind it in winter.
HOURS_BEHIND = {
    zone: hours
    for hours, zones in {
        1: "Azores CapeVerdeIsland",
        2: "MidAtlantic",
        3: "Brasilia BuenosAiresGeorgetown Greenland",
        4: "Newfoundland AtlanticTimeCanada CaracasLaPaz Santiago",
        5: "BogotaLimaQuito EasternTimeUSCanada IndianaEast",
        6: "CentralAmerica CentralTimeUSCanada GuadalajaraMexicoCityMonterrey Saskatchewan",
        7: "Arizona ChihuahuaLaPazMazatlan MountainTimeUSCanada",
        8: "PacificTimeUSCanadaTijuana",
        9: "Alaska",
        10: "Hawaii",
        11: "MidwayIslandAndSamoa",
        12: "InternationalDateLineWest",
    }.items()
    for zone in zones.split()
}
# The reporting service spells these zones in its own way.
IN_REPORTS = {
    "AthensBuckarestIstanbul": "AthensIslandanbulMinsk",
    "IslamabadKarachiTashkent": "IslandamabadKarachiTashkent",
    "MidwayIslandAndSamoa": "MidwayIslandandSamoa",
    "SolomonIslandNewCaledonia": "MagadanSolomonIslandNewCaledonia",
}
USUAL_ZONE = "PacificTimeUSCanadaTijuana"


class _MicrosoftUser(msgspec.Struct, rename="pascal"):
    id: int | str


class _SignedIn(msgspec.Struct, rename="pascal"):
    user: _MicrosoftUser


class _MicrosoftAccount(msgspec.Struct, rename="pascal"):
    id: int | str
    parent_customer_id: int | str | None = None
    name: str | None = None
    currency_code: str | None = None
    time_zone: str | None = None
    account_life_cycle_status: str | None = None


class _MicrosoftAccounts(msgspec.Struct, rename="pascal"):
    accounts: list[_MicrosoftAccount] | None


class _MicrosoftError(msgspec.Struct, rename="pascal"):
    code: int
    message: str | None = None


class _MicrosoftFault(msgspec.Struct, rename="pascal"):
    errors: list[_MicrosoftError] | None = None
    operation_errors: list[_MicrosoftError] | None = None
    batch_errors: list[_MicrosoftError] | None = None


class _Submitted(msgspec.Struct, rename="pascal"):
    report_request_id: str


class _ReportProgress(msgspec.Struct, rename="pascal"):
    status: str
    report_download_url: str | None = None  # none for a report without rows


class _Polled(msgspec.Struct, rename="pascal"):
    report_request_status: _ReportProgress


class MicrosoftAds(AdClient, AdSource):
    network = MICROSOFT

    def __init__(self, variables: Variables, now: Now, tokens: TokenStore) -> None:
        self._developer = variables["MICROSOFT_ADS_DEVELOPER_TOKEN"]
        if not (self._developer.isascii() and self._developer.isprintable()):
            raise InputError("MICROSOFT_ADS_DEVELOPER_TOKEN holds odd characters: copy it again")
        first = Grant.of_refresh_token(variables, "microsoft", scope=MICROSOFT_SCOPE)
        self._remedy = first.remedy
        super().__init__(
            variables, now, RotatingGrant(**vars(first), store=tokens), self._developer
        )

    def accounts(self) -> AccountListing:
        try:
            user = self.read(self._post("CustomerManagement", "User/Query", {}), _SignedIn).user
        except AccountRefused as error:
            remedy = "make MICROSOFT_ADS_REFRESH_TOKEN as a user of the ad accounts"
            raise BadCredentials(f"{error}; {remedy}") from None
        theirs = [{"Field": "UserId", "Operator": "Equals", "Value": str(user.id)}]
        found: list[AdAccount] = []
        for index in range(MOST_PAGES):
            search = {"Predicates": theirs, "PageInfo": {"Index": index, "Size": PAGE_SIZE}}
            reply = self._post("CustomerManagement", "Accounts/Search", search)
            page = self.read(reply, _MicrosoftAccounts).accounts or []
            found += (self._described(reply, each) for each in page)
            if len(page) < PAGE_SIZE:
                return AccountListing(found)
        raise ProviderError(f"Microsoft Ads lists over {MOST_PAGES} pages of accounts")

    def start(self, request: ReportRequest) -> Started:
        asked_at = self.now()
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

    def _described(self, reply: Reply, its: _MicrosoftAccount) -> AdAccount:
        """Its `route` is its customer's id, and its zone as a report names it."""
        zone = its.time_zone or USUAL_ZONE
        clock = f"Etc/GMT+{HOURS_BEHIND[zone]}" if zone in HOURS_BEHIND else "UTC"
        route = f"{its.parent_customer_id or ''} {IN_REPORTS.get(zone, zone)}"
        draft = "it is a draft" if its.account_life_cycle_status == "Draft" else ""
        return self.listed(
            reply, its.id, its.name, its.currency_code, clock, route=route, no_spend=draft
        )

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
        return self.read(self._post("Reporting", f"GenerateReport/{action}", body, **whose), shape)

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
        with self.downloaded(link, LARGEST_FILE) as file:
            try:
                archive = ZipFile(file)
                if (packed := archive.infolist()[0]).file_size > LARGEST_FILE:
                    raise TooLarge(f"the report unpacks to over {LARGEST_FILE >> 20} MB")
                yield from replies.csv_cells(archive.open(packed), columns)
            except BROKEN_ZIP:
                raise ProviderError("the report is cut off, or is not a zip file") from None

    def _post(self, service: str, path: str, body: dict[str, Any], **headers: str) -> Reply:
        url = f"{self.account.url or HOSTS[service]}/{service}/v13/{path}"
        return self.send("POST", url, json=body, headers=headers)

    def signature(self, key: str) -> dict[str, str]:
        return super().signature(key) | {"DeveloperToken": self._developer}

    def refuses_token(self, reply: Reply) -> bool:
        error = None if reply.ok else _error_in(reply)
        return error.code in (WRONG_CREDENTIALS, EXPIRED_TOKEN) if error else reply.status == 401

    def failure(self, reply: Reply) -> ProviderError:
        """Only the code tells what an error means."""
        if not (error := _error_in(reply)):
            return super().failure(reply)
        code, said = error.code, self.answered(error.code, error.message)
        if code in TOO_MANY:
            return Throttled(said, timedelta(minutes=1))
        if code == BOOKS_OPEN:  # they close about three hours after the day ends
            return AccountThrottled(said, timedelta(minutes=30))
        if code in NO_ACCESS:
            return AccountRefused(said)
        if code in (WRONG_CREDENTIALS, EXPIRED_TOKEN) or reply.status == 401:
            return BadCredentials(f"{said}; check MICROSOFT_ADS_DEVELOPER_TOKEN; {self._remedy}")
        return ServerError(said) if code == INTERNAL else Refused(said)


def _error_in(reply: Reply) -> _MicrosoftError | None:
    fault = replies.parsed(reply.content, _MicrosoftFault) or _MicrosoftFault()
    return next(iter(fault.errors or fault.operation_errors or fault.batch_errors or ()), None)


def _date(day: date) -> dict[str, int]:
    return {"Year": day.year, "Month": day.month, "Day": day.day}
