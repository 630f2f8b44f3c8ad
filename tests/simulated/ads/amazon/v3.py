"""The simulated Reporting v3. Amazon's side is spelled out here, so that a slip in ours shows."""

import gzip
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import msgspec
from flask import Response, request

from domain.spend.accounts import AdAccount
from domain.spend.values import CampaignDay, Part, Span, from_micros
from tests.simulated.ads.amazon.reports import MadeReport, refuse
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import as_json

if TYPE_CHECKING:
    from tests.simulated.ads.amazon.server import SimulatedAmazon

SHARED_COLUMNS = {"date", "campaignId", "campaignName", "campaignStatus", "cost", "impressions"}
SHARED_COLUMNS |= {"clicks", "campaignBudgetCurrencyCode"}
REPORT_TYPES = {
    "SPONSORED_PRODUCTS": ("spCampaigns", {"sales7d", "purchases7d", "sales14d", "purchases14d"}),
    "SPONSORED_BRANDS": ("sbCampaigns", {"sales", "purchases"}),
    "SPONSORED_DISPLAY": ("sdCampaigns", {"sales", "purchases"}),
}
KEPT_DAYS = {"SPONSORED_PRODUCTS": 95, "SPONSORED_BRANDS": 60, "SPONSORED_DISPLAY": 65}
REFUSALS = {Fault.OUTAGE: 500, Fault.NO_ACCESS: 401, Fault.REFUSE: 400}


class V3:
    def __init__(self, amazon: "SimulatedAmazon") -> None:
        self.kept_days = dict(KEPT_DAYS)
        self.closed = False
        self._amazon = amazon
        amazon.route("POST", "/reporting/reports", "create", self._create)
        amazon.route("GET", "/reporting/reports/<id>", "poll", self._poll)

    def _create(self, profiles: list[AdAccount]) -> Response:
        amazon, profile, asked = self._amazon, self._scope(profiles), request.get_json()
        part, span = self._validated(asked, profile)
        amazon.obey_proxy(part, span)
        amazon.obey_throttle(Fault.THROTTLE, [part], span)
        for fault, status in REFUSALS.items():
            if amazon.faults.strike(fault, part, span):
                refuse(status, f"Simulated: {fault.name.lower()}")
        with amazon.creating:
            for twin in amazon.reports:
                same = (twin.parts, twin.span) == ([part], span)
                same = same and twin.asked.get("configuration") == asked["configuration"]
                if same and amazon.now() < twin.ready_at:
                    refuse(425, f"The Request is a duplicate of : {twin.id}")
            return self._described(amazon.make_report([part], span, asked), "PENDING")

    def _poll(self, profiles: list[AdAccount], id: str) -> Response:
        amazon, profile = self._amazon, self._scope(profiles)
        made = next((each for each in reversed(amazon.reports) if each.id == id), None)
        if made is None or made.part.account_id != profile.id:
            refuse(404, "Report not found")
        amazon.obey_throttle(Fault.THROTTLE_POLL, made.parts, made.span)
        if amazon.faults.strike(Fault.REFUSE_POLL, made.parts, made.span):
            refuse(401, "Unauthorized")
        return self._described(made, made.status(amazon.now()))

    def _described(self, made: MadeReport, status: str) -> Response:
        link = None
        if status == "COMPLETED":
            link = self._amazon.link(made, lambda: self._file(made), timedelta(hours=1))
        state = {
            "reportId": made.id,
            "status": status,
            "createdAt": made.created_at.isoformat().replace("+00:00", "Z"),
            "updatedAt": self._amazon.now().isoformat(),
            "failureReason": "Simulated: internal error" if status == "FAILED" else None,
            "url": link,
        }
        return as_json(made.asked | state)

    def _file(self, made: MadeReport) -> bytes:
        columns = made.asked["configuration"]["columns"]
        rows = (as_columns(row) for row in made.rows(self._amazon.advertiser))
        chosen = [{column: row[column] for column in columns} for row in rows]
        return gzip.compress(msgspec.json.Encoder(decimal_format="number").encode(chosen), 1)

    def _validated(self, asked: dict[str, Any], profile: AdAccount) -> tuple[Part, Span]:
        try:
            wanted = asked["configuration"]
            product = wanted["adProduct"]
            report_type, own_columns = REPORT_TYPES[product]
            span = Span(*(date.fromisoformat(asked[end]) for end in ("startDate", "endDate")))
            form = [wanted[key] for key in ("reportTypeId", "groupBy", "timeUnit", "format")]
            columns = set(wanted["columns"])
        except (KeyError, TypeError, ValueError):
            refuse(400, "Required fields are invalid or missing")
        if form != [report_type, ["campaign"], "DAILY", "GZIP_JSON"]:
            refuse(400, "Only daily campaign reports are simulated")
        if unknown := columns - SHARED_COLUMNS - own_columns:
            refuse(400, f"configuration columns includes invalid values: {sorted(unknown)}")
        if not 1 <= len(span) <= 31:
            refuse(400, "startDate to endDate range must not exceed maximum range (31 days)")
        oldest = profile.today(self._amazon.now()) - timedelta(days=self.kept_days[product])
        if span.first < oldest:
            rule = f"must be equal to or after report type data retention start date ({oldest})"
            refuse(400, f"startDate ({span.first}) {rule}")
        return Part(profile.network, profile.id, product), span

    def _scope(self, profiles: list[AdAccount]) -> AdAccount:
        if self.closed:
            refuse(410, "Simulated: this API is gone")
        scope = request.headers.get("Amazon-Advertising-API-Scope", "")
        found = next((profile for profile in profiles if profile.id == scope), None)
        return found or refuse(401, "Not authorized to access this profile")


def as_columns(row: CampaignDay) -> dict[str, Any]:
    windows = ("", "7d", "14d")
    return {
        "date": str(row.day),
        "campaignId": int(row.campaign_id),
        "campaignName": row.campaign_name,
        "campaignStatus": row.campaign_status,
        "campaignBudgetCurrencyCode": row.currency,
        "impressions": row.impressions,
        "clicks": row.clicks,
        "cost": None if row.cost_micros is None else from_micros(row.cost_micros),
        **{f"purchases{window}": row.orders for window in windows},
        **dict.fromkeys((f"sales{window}" for window in windows), from_micros(row.sales_micros)),
    }
