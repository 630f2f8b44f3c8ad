"""Microsoft Advertising on loopback: a refresh token that rotates, accounts, and zipped reports."""

import csv
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from io import BytesIO, StringIO
from secrets import token_hex
from threading import Lock
from zipfile import ZIP_DEFLATED, ZipFile

from flask import abort, request

from domain.spend.accounts import AdAccount
from domain.spend.values import Part, Span, from_micros
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import SimulatedNetwork, as_json, months_before
from tests.simulated.ads.sign_in import SignIn
from trueup.app.services import utc_now
from trueup.providers.ads import MICROSOFT

DEVELOPER_TOKEN, USER, CUSTOMER = "SIMULATED0DEVELOPER", "900001", "800001"
US = AdAccount(MICROSOFT.name, "140000001", "Simulated US", "USD", "Etc/GMT+8", MICROSOFT.parts)
EU = AdAccount(MICROSOFT.name, "140000002", "Simulated EU", "EUR", "UTC", MICROSOFT.parts)
ZONES = {"Etc/GMT+8": "PacificTimeUSCanadaTijuana", "UTC": "AmsterdamBerlinBernRomeStockholmVienna"}
LINK_LIFE = timedelta(minutes=5)
FAILURES = {Fault.THROTTLE: (117, 429), Fault.OUTAGE: (0, 500), Fault.NO_ACCESS: (2003, 400)}


def refuse(code, status=400):
    """The codes below 200 are common to all services, and come in a fault of another kind."""
    kind, key = ("AdApi", "Errors") if code < 200 else ("Api", "OperationErrors")
    errors = [{"Code": code, "Message": "Simulated error", "ErrorCode": "Simulated"}]
    abort(as_json({"Type": f"{kind}FaultDetail", "TrackingId": token_hex(8), key: errors}, status))


@dataclass
class RotatingSignIn(SignIn):
    """Each refresh gives a new refresh token. The older ones work until they are too old."""

    token_life: timedelta = timedelta(days=90)
    honours_latest: int = 10**6  # how many of the tokens work. With 1, each works once
    issued: dict[str, datetime] = field(default_factory=dict)
    _rotating: Lock = field(default_factory=Lock)

    @property
    def secrets(self):
        return [*super().secrets, *self.issued]

    def _refresh(self):
        with self._rotating:
            now, given = self.network.now(), request.form["refresh_token"]
            self.issued.setdefault(self.refresh_token, now)
            known = given in list(self.issued)[-self.honours_latest :]
            if self.network.revoked or not known or now >= self.issued[given] + self.token_life:
                return None
            self.issued[token := f"M.C5.{token_hex(24)}"] = now
            return {"refresh_token": token}


@dataclass
class MadeReport:
    part: Part
    span: Span
    text: str  # empty without rows
    ready_at: datetime
    failed: bool


class SimulatedMicrosoft(SimulatedNetwork):
    """An account with `no_spend` is a draft."""

    network = MICROSOFT.name
    accounts = (US, EU)

    def __init__(self, now=utc_now, seed=0, campaigns=3):
        super().__init__(now, seed, campaigns)
        self.generation_time = timedelta()
        self.books_close_after = timedelta(hours=3)
        self.spoil = str  # changes a report's CSV before it is zipped
        self.reports, self._links = {}, {}
        scope = "https://ads.microsoft.com/msads.manage offline_access"
        self.sign_in = RotatingSignIn(
            self,
            "0a1b2c3d-simulated",
            "simulated~microsoft.secret",
            "M.C5.first-token",
            "Ew",
            scope,
        )
        self.sign_in.serve("/common/oauth2/v2.0/authorize", "/common/oauth2/v2.0/token")
        for path, view in {
            "/CustomerManagement/v13/User/Query": self._user,
            "/CustomerManagement/v13/Accounts/Search": self._accounts,
            "/Reporting/v13/GenerateReport/Submit": self._submit,
            "/Reporting/v13/GenerateReport/Poll": self._poll,
        }.items():
            self.app.add_url_rule(path, view.__name__.strip("_"), view, methods=["POST"])
        self.app.add_url_rule("/ReportDownload/Download.aspx", "download", self._download)

    @property
    def variables(self):
        return {
            "MICROSOFT_ADS_CLIENT_ID": self.sign_in.client_id,
            "MICROSOFT_ADS_CLIENT_SECRET": self.sign_in.client_secret,
            "MICROSOFT_ADS_REFRESH_TOKEN": self.sign_in.refresh_token,
            "MICROSOFT_ADS_DEVELOPER_TOKEN": DEVELOPER_TOKEN,
            "MICROSOFT_ADS_API_URL": self.url,
            "MICROSOFT_ADS_TOKEN_URL": f"{self.url}/common/oauth2/v2.0/token",
        }

    @property
    def secrets(self):
        return [*self.sign_in.secrets, DEVELOPER_TOKEN, *self._links]

    def _admit(self):
        if request.headers.get("DeveloperToken") != DEVELOPER_TOKEN:
            refuse(105, 401)
        if not self.sign_in.accepts_caller():
            refuse(109, 401)

    def _user(self):
        self._admit()
        roles = [{"RoleId": 41, "CustomerId": CUSTOMER}]
        return as_json({"User": {"Id": USER, "CustomerId": CUSTOMER}, "CustomerRoles": roles})

    def _accounts(self):
        self._admit()
        page = request.json["PageInfo"]
        theirs = [{"Field": "UserId", "Operator": "Equals", "Value": USER}]
        if request.json["Predicates"] != theirs or page["Size"] > 1000:
            refuse(3030)
        listed = [
            {"Id": it.id, "Name": it.name, "CurrencyCode": it.currency}
            | {"ParentCustomerId": CUSTOMER, "TimeZone": ZONES[it.timezone]}
            | {"AccountLifeCycleStatus": "Draft" if it.no_spend else "Active"}
            for it in self.advertiser.accounts[page["Index"] * page["Size"] :][: page["Size"]]
        ]
        return as_json({"Accounts": listed})

    def _submit(self):
        self._admit()
        asked = request.json["ReportRequest"]
        [id], ends = asked["Scope"]["AccountIds"], ("CustomDateRangeStart", "CustomDateRangeEnd")
        account = self.advertiser.account(id) or refuse(2003)
        days = (asked["Time"][end] for end in ends)
        [part], span = account.terms, Span(*(date(d["Year"], d["Month"], d["Day"]) for d in days))
        self.obey_proxy(part, span)
        for fault, failure in FAILURES.items():
            if self.faults.strike(fault, part, span):
                refuse(*failure)
        if asked["Aggregation"] != "Daily" or "TimePeriod" not in asked["Columns"]:
            refuse(2015)
        closed = self.now() >= account.end_of(span.last) + self.books_close_after
        if asked.get("ReturnOnlyCompleteData") and not closed:
            refuse(2004)
        kept = span.since(months_before(account.today(self.now()), 36))
        empty = self.faults.strike(Fault.EMPTY, part, span)
        text = "" if empty else self._text(asked, list(self._rows(asked, part, kept)))
        failed = bool(self.faults.strike(Fault.FAIL, part, span))
        ready_at, id = self.now() + self.generation_time, f"{len(self.reports)}_{token_hex(8)}"
        self.reports[id] = MadeReport(part, span, text, ready_at, failed)
        return as_json({"ReportRequestId": id})

    def _rows(self, asked, part, span):
        grouping = "" if asked.get("FormatVersion") == "2.0" else ","
        for day in span:
            if asked["Type"] == "AccountPerformanceReportRequest":
                if total := self.advertiser.total(part, day):
                    yield {"TimePeriod": day, "AccountId": part[1], "Spend": from_micros(total)}
                continue
            for row in self.advertiser.rows(part, day):
                yield {
                    "TimePeriod": day,
                    "CampaignId": row.campaign_id,
                    "CampaignName": row.campaign_name,
                    "CampaignStatus": "Active",
                    "CurrencyCode": row.currency,
                    "Spend": "" if row.cost_micros is None else from_micros(row.cost_micros),
                    "Revenue": format(from_micros(row.sales_micros), grouping),
                    "Impressions": row.impressions,
                    "Clicks": row.clicks,
                    "ConversionsQualified": f"{row.orders:.2f}",
                }

    def _text(self, asked, rows):
        lines = [asked["Columns"], *([row[name] for name in asked["Columns"]] for row in rows)]
        if not asked.get("ExcludeReportHeader"):
            lines = [["Report Name: Simulated"], [f"Rows: {len(rows)}"], [], *lines]
        if not asked.get("ExcludeReportFooter"):
            lines += [[], ["©2027 Simulated. All rights reserved. "]]
        csv.writer(text := StringIO(), quoting=csv.QUOTE_ALL).writerows(lines)
        return text.getvalue() if rows else ""

    def _poll(self):
        self._admit()
        made = self.reports.get(request.json["ReportRequestId"]) or refuse(2100)
        status = "Pending" if self.now() < made.ready_at else "Error" if made.failed else "Success"
        link = None
        if status == "Success" and made.text:
            self._links[key := token_hex(16)] = (made, self.now() + LINK_LIFE)
            link = f"{self.url}/ReportDownload/Download.aspx?q={key}"
        return as_json({"ReportRequestStatus": {"Status": status, "ReportDownloadUrl": link}})

    def _download(self):
        made, ends = self._links.get(request.args["q"], (None, self.now()))
        if self.now() >= ends:
            abort(403)
        with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
            archive.writestr("report.csv", self.spoil(made.text).encode("utf-8-sig"))
        cut_off = self.faults.strike(Fault.CUT_OFF, made.part, made.span)
        return packed.getvalue()[: -30 if cut_off else None]
