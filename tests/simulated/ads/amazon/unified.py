"""The simulated unified reporting, which runs one report at a time.

The sellers of one name are one global account. Any other profile is an account of its own.
"""

import csv
from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import partial
from io import StringIO
from typing import TYPE_CHECKING, Any, NoReturn

from flask import Response, abort, request

from domain.spend.accounts import AdAccount
from domain.spend.values import CampaignDay, Span, from_micros, label
from tests.simulated.ads.amazon.reports import MadeReport, refuse
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import as_json

if TYPE_CHECKING:
    from tests.simulated.ads.amazon.server import SimulatedAmazon

KEPT = timedelta(days=730)
LINK_LIFE = timedelta(minutes=2)
FAILURES = {
    Fault.FAIL: ("001", "Simulated: internal error"),
    Fault.TOO_LARGE: ("002", "Simulated: too large"),
}
FIELDS = (
    *("advertiserAccount.id", "advertiserAccount.entityId", "adProduct.value", "date.value"),
    *("campaign.id", "campaign.name", "campaign.deliveryStatus", "budgetCurrency.value"),
    *(
        "metric.totalCost",
        "metric.sales",
        "metric.impressions",
        "metric.clicks",
        "metric.purchases",
    ),
)


class Unified:
    def __init__(self, amazon: "SimulatedAmazon") -> None:
        self.rows_a_file = 50
        self.warnings: list[dict[str, Any]] = []
        self._amazon = amazon
        amazon.route("POST", "/adsApi/v1/query/advertiserAccounts", "advertisers", self._list)
        amazon.route("POST", "/adsApi/v1/create/reports", "create_unified", self._create)
        amazon.route("POST", "/adsApi/v1/retrieve/reports", "retrieve", self._retrieve)
        amazon.route("POST", "/adsApi/v1/delete/reports", "delete", self._delete)

    def _advertisers(self) -> dict[str, list[AdAccount]]:
        found = defaultdict(list)
        for profile in self._amazon.advertiser.accounts:
            found[_advertiser_id(profile)].append(profile)
        return found

    def _list(self, _profiles: list[AdAccount]) -> Response:
        """One account to a page, after an empty page that still has a token."""
        asked = request.get_json()
        wanted = asked.get("isGlobalAccountFilter", {"include": [True]})["include"]
        accounts = [
            {
                "advertiserAccountId": id,
                "displayName": profiles[0].name,
                "isGlobalAccount": ".g." in id,
                "businessDetails": [{"businessRegistrationNumber": "simulated"}],
                "status": {"statusCode": "APPROVED", "statusMessage": "Simulated"},
                "alternateIds": [
                    {
                        "countryCode": each.country.replace("UK", "GB"),
                        "entityId": f"ENTITY{each.id}",
                        "profileId": each.id,
                    }
                    for each in profiles
                ],
            }
            for id, profiles in self._advertisers().items()
            if (".g." in id) in wanted
        ]
        page = int(asked.get("nextToken", 0))
        more = {"nextToken": str(page + 1)} if page < len(accounts) else {}
        return as_json({"advertiserAccounts": accounts[page - 1 : page]} | more)

    def _create(self, _profiles: list[AdAccount]) -> Response:
        amazon, asked = self._amazon, request.get_json()
        [wanted], known = asked["reports"], self._advertisers()
        ids = [each["advertiserAccountId"] for each in asked["accessRequestedAccounts"]]
        period, query = wanted["periods"][0]["datePeriod"], wanted["query"]
        span = Span(*(date.fromisoformat(period[end]) for end in ("startDate", "endDate")))
        products = query["filter"]["on"]["values"] if "filter" in query else None
        profiles = [profile for id in ids for profile in known.get(id, ())]
        parts = [
            part
            for each in profiles
            for part in each.terms
            if not products or part.name in products
        ]
        amazon.obey_proxy(parts, span)
        amazon.obey_throttle(Fault.THROTTLE, parts, span)
        if amazon.faults.strike(Fault.OUTAGE, parts, span):
            refuse(500, "Simulated: outage")
        if not set(ids) <= known.keys() or amazon.faults.strike(Fault.NO_ACCESS, parts, span):
            _reject("400026", "Simulated: no access to an advertiser account")
        _validate(ids, wanted, span, amazon.now())
        with amazon.creating:
            if any(each.status(amazon.now()) in ("PENDING", "PROCESSING") for each in self._made()):
                refuse(429, "Too many reports are running")
            return self._described(amazon.make_report(parts, span, wanted), "PENDING")

    def _retrieve(self, _profiles: list[AdAccount]) -> Response:
        made = self._named()
        self._amazon.obey_throttle(Fault.THROTTLE_POLL, made.parts, made.span)
        return self._described(made, made.status(self._amazon.now()))

    def _delete(self, _profiles: list[AdAccount]) -> Response:
        made = self._named()
        made.deleted = True
        return self._described(made, "DELETED")

    def _made(self) -> list[MadeReport]:
        return [made for made in self._amazon.reports if "query" in made.asked]

    def _named(self) -> MadeReport:
        [id] = request.get_json()["reportIds"]
        found = next((made for made in self._made() if made.id == id), None)
        return found or _reject("404001", "No such report")

    def _described(self, made: MadeReport, status: str) -> Response:
        code, reason = FAILURES[made.fate] if made.fate and status == "FAILED" else (None, None)
        links = [
            {
                "url": self._amazon.link(made, partial(bytes, file), LINK_LIFE),
                "sizeInBytes": len(file),
                "urlExpirationDateTime": (self._amazon.now() + LINK_LIFE).isoformat(),
            }
            for file in (self._files(made) if status == "COMPLETED" else ())
        ]
        report = made.asked | {
            "reportId": made.id,
            "status": status,
            "creationDateTime": made.created_at.isoformat(),
            "lastUpdatedDateTime": self._amazon.now().isoformat(),
            "completedDateTime": made.ready_at.isoformat() if status == "COMPLETED" else None,
            "failureCode": code,
            "failureReason": reason,
            "completedReportParts": links or None,
            **({"warnings": self.warnings} if self.warnings else {}),
        }
        return as_json({"success": [{"index": 0, "report": report}], "error": None}, 207)

    def _files(self, made: MadeReport) -> list[bytes]:
        """Each has the header and a byte-order mark. The rows are in no useful order."""
        rows, files = list(made.rows(self._amazon.advertiser))[::-1], []
        size = max(self.rows_a_file, len(rows) // 4 + 1)
        for start in range(0, len(rows), size):
            text = StringIO()
            writer = csv.DictWriter(
                text, sorted(made.asked["query"]["fields"]), extrasaction="ignore"
            )
            writer.writeheader()
            writer.writerows(map(self._fields, rows[start : start + size]))
            files.append(text.getvalue().encode("utf-8-sig"))
        return files

    def _fields(self, row: CampaignDay) -> dict[str, object]:
        profile = self._amazon.advertiser.account(row.part.account_id)
        who = (
            profile and _advertiser_id(profile),
            f"ENTITY{row.part.account_id}",
            label(row.part.name),
        )
        cost = None if row.cost_micros is None else from_micros(row.cost_micros)
        figures = (cost, from_micros(row.sales_micros), row.impressions, row.clicks, row.orders)
        campaign = (row.day, row.campaign_id, row.campaign_name, row.campaign_status, row.currency)
        return dict(zip(FIELDS, (*who, *campaign, *figures), strict=True))


def _advertiser_id(profile: AdAccount) -> str:
    if profile.account_type == "seller":
        return "amzn1.ads-account.g." + "".join(filter(str.isalnum, profile.name.lower()))
    return f"amzn1.ads-account.{profile.id}"


def _validate(ids: list[str], wanted: dict[str, Any], span: Span, now: datetime) -> None:
    fields, oldest = set(wanted["query"]["fields"]), now.date() - KEPT
    needs = {
        "metric.totalCost": "budgetCurrency.value",
        "advertiserAccount.entityId": "advertiserAccount.id",
    }
    if len(ids) > 5:
        _reject("400019", "Too many accounts")
    if not fields <= set(FIELDS) or any(
        one in fields and other not in fields for one, other in needs.items()
    ):
        _reject("400004", "Invalid fields")
    if not wanted["format"].endswith("CSV") or not 1 <= len(span) <= 120:
        _reject("400100", "Only CSV reports of up to 120 days are simulated")
    if span.last > now.date() + timedelta(days=1):
        _reject("400009", "The dates are in the future")
    if span.first < oldest:
        _reject("400025", f"The start is past retention, which begins on {oldest}")


def _reject(code: str, message: str) -> NoReturn:
    failure = {"index": 0, "errors": [{"code": code, "message": message}]}
    abort(as_json({"success": None, "error": [failure]}, 207))
