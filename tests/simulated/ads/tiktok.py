"""TikTok Ads on loopback: consent, advertisers, and reports in numbered pages."""

import json
from datetime import date
from secrets import token_hex
from urllib.parse import urlencode

from flask import abort, redirect, request

from domain.spend.accounts import AdAccount
from domain.spend.values import Span, from_micros
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import SimulatedNetwork, as_json
from trueup.app.services import utc_now
from trueup.providers.ads import TIKTOK

APP_ID, APP_SECRET, TOKEN = "7000000000000000009", "simulated-tiktok-secret", "5e1ec7ed70ce4" * 3
US = AdAccount(TIKTOK.name, str(7 * 10**18 + 1), "Simulated US", "USD", "Etc/GMT+8", TIKTOK.parts)
UK = AdAccount(TIKTOK.name, str(7 * 10**18 + 2), "Simulated UK", "GBP", "Etc/GMT", TIKTOK.parts)
FAILURES = {
    Fault.THROTTLE: 40100,
    Fault.THROTTLE_ACCOUNT: 40133,
    Fault.OUTAGE: 50000,
    Fault.NO_ACCESS: 40001,
    Fault.FAIL: 40002,
}
LEVELS = {"AUCTION_ADVERTISER": "advertiser_id", "AUCTION_CAMPAIGN": "campaign_id"}
METRICS = {
    "campaign_name": lambda row: row.campaign_name,
    "spend": lambda row: "-" if row.cost_micros is None else str(from_micros(row.cost_micros)),
    "impressions": lambda row: str(row.impressions),
    "clicks": lambda row: str(row.clicks),
    "complete_payment": lambda row: str(row.orders),
    "total_complete_payment_rate": lambda row: str(from_micros(row.sales_micros)),
}


def answer(data, code=0, message="OK"):
    return as_json({"code": code, "message": message, "request_id": token_hex(8), "data": data})


def refuse(code, message="Simulated error"):
    abort(answer({}, code, message))


class SimulatedTikTok(SimulatedNetwork):
    """An account with a `problem` is listed, and refused."""

    network = TIKTOK.name
    accounts = (US, UK)

    def __init__(self, now=utc_now, seed=0, campaigns=3):
        super().__init__(now, seed, campaigns)
        self.deleted = set()  # campaigns
        self.largest_page = 1000
        self._codes, self._begun = set(), {}
        route, root = self.app.add_url_rule, "/open_api/v1.3"
        route("/portal/auth", "consent", self._consent)
        route(f"{root}/oauth2/access_token/", "token", self._token, methods=["POST"])
        route(f"{root}/oauth2/advertiser/get/", "accounts", self._accounts)
        route(f"{root}/advertiser/info/", "info", self._info)
        route(f"{root}/report/integrated/get/", "report", self._report)

    @property
    def variables(self):
        return {
            "TIKTOK_ADS_APP_ID": APP_ID,
            "TIKTOK_ADS_APP_SECRET": APP_SECRET,
            "TIKTOK_ADS_ACCESS_TOKEN": TOKEN,
            "TIKTOK_ADS_API_URL": self.url,
        }

    @property
    def secrets(self):
        return [APP_SECRET, TOKEN]

    def _consent(self):
        if request.args.get("app_id") != APP_ID:
            abort(400)
        self._codes.add(code := token_hex(20))
        said = {"auth_code": code, "state": request.args["state"]}
        return redirect(f"{request.args['redirect_uri']}?{urlencode(said)}")

    def _token(self):
        self._admit_app(request.json)
        if request.json.get("auth_code") not in self._codes:
            refuse(40110, f"The auth_code {request.json.get('auth_code')} is not valid")
        self._codes.remove(request.json["auth_code"])
        ids = [each.id for each in self.advertiser.accounts]
        return answer({"access_token": TOKEN, "advertiser_ids": ids, "scope": [4]})

    def _admit_app(self, given):
        if (given.get("app_id"), given.get("secret")) != (APP_ID, APP_SECRET):
            refuse(40101, f"The app or its secret {given.get('secret')} is wrong")

    def _admit(self):
        token = request.headers.get("Access-Token")
        if token != TOKEN or self.revoked:
            refuse(40105 if token else 40104, f"The access token {token} is wrong or revoked")

    def _account(self, id):
        account = self.advertiser.account(id)
        return account if account and not account.problem else refuse(40001, "No permission")

    def _accounts(self):
        self._admit()
        self._admit_app(request.args)
        every = self.advertiser.accounts
        return answer(
            {"list": [{"advertiser_id": it.id, "advertiser_name": it.name} for it in every]}
        )

    def _info(self):
        self._admit()
        ids = json.loads(request.args["advertiser_ids"])
        if len(ids) > 100:
            refuse(40002, "advertiser_ids: at most 100")
        described = [
            {"advertiser_id": it.id, "name": it.name, "currency": it.currency}
            | {"timezone": it.timezone, "display_timezone": "UTC"}
            for it in map(self._account, ids)
        ]
        return answer({"list": described})

    def _report(self):
        self._admit()
        asked = request.args
        [part] = self._account(asked["advertiser_id"]).terms
        span = Span(*(date.fromisoformat(asked[f"{end}_date"]) for end in ("start", "end")))
        key, metrics = LEVELS[asked["data_level"]], json.loads(asked["metrics"])
        size = asked.get("page_size", 10, type=int)
        dimensions = set(json.loads(asked["dimensions"]))
        if asked["report_type"] != "BASIC" or dimensions != {key, "stat_time_day"}:
            refuse(40002, "The dimensions do not fit")
        if not (0 < len(span) <= 30 and size <= 1000 and METRICS.keys() >= set(metrics)):
            refuse(40002, "The range, the page's size or a metric is wrong")
        self.obey_proxy(part, span)
        for fault, code in FAILURES.items():
            if self.faults.strike(fault, part, span):
                refuse(code)
        empty, by_campaign = self.faults.strike(Fault.EMPTY, part, span), key == "campaign_id"
        found = self._campaigns(part, span, metrics) if by_campaign else self._totals(part, span)
        if asked.get("page", 1, type=int) == 1:
            self._begun[part, span, key] = [
                {"dimensions": {key: id, "stat_time_day": f"{day} 00:00:00"}, "metrics": figures}
                for id, day, figures in (() if empty else found)
            ]
        rows = self._begun[part, span, key]
        cut_short = by_campaign and self.faults.strike(Fault.TOO_LARGE, part, span)
        response = self._page(rows[:-1] if cut_short else rows, min(size, self.largest_page))
        if cut_short:
            response.headers["X-Tt-Ads-Throttle"] = "Only the newest 20k ids are returned"
        if by_campaign and self.faults.strike(Fault.CUT_OFF, part, span):
            response.data = response.data[:-12]
        return response

    def _totals(self, part, span):
        for day in span:
            spend = from_micros(self.advertiser.total(part, day))
            yield part.account_id, day, {"spend": str(spend)}

    def _campaigns(self, part, span, metrics):
        hidden = () if "STATUS_ALL" in request.args.get("filtering", "") else self.deleted
        for row in (row for day in span for row in self.advertiser.rows(part, day)):
            if row.campaign_id not in hidden:
                yield row.campaign_id, row.day, {name: METRICS[name](row) for name in metrics}

    def _page(self, rows, size):
        number = request.args.get("page", 1, type=int)
        count = {"total_number": len(rows), "total_page": -(-len(rows) // size)}
        page_info = {"page": number, "page_size": size} | count
        return answer({"list": rows[(number - 1) * size : number * size], "page_info": page_info})
