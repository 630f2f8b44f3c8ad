"""Meta's Graph API on loopback: ad accounts, insights in pages, jobs, and the token's end."""

import hmac
import json
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import count, islice
from urllib.parse import urlencode

from flask import Response, request

from domain.spend.accounts import AdAccount
from domain.spend.values import DAY, Span
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.meta.insights import Query, Values, field_names, refuse
from tests.simulated.ads.meta.jobs import Job
from tests.simulated.ads.network import SimulatedNetwork, as_json, months_before
from trueup.app.services import utc_now
from trueup.providers.ads import META

TOKEN, APP_SECRET = "EAAsimulatedAccessToken", "simulated-app-secret"
PROOF = hmac.new(APP_SECRET.encode(), TOKEN.encode(), "sha256").hexdigest()
US = AdAccount(
    "meta_ads", "3000000001", "Simulated US shop", "USD", "America/Los_Angeles", META.parts
)
EU = AdAccount("meta_ads", "3000000002", "Simulated EU shop", "EUR", "Europe/Berlin", META.parts)
TOO_MUCH = "Please reduce the amount of data you're asking for, then retry your request"


class SimulatedMeta(SimulatedNetwork):
    """An account with a `problem` is closed. `addresses` has each that was called."""

    network = "meta_ads"
    accounts = (US, EU)

    def __init__(
        self, now: Callable[[], datetime] = utc_now, seed: int = 0, campaigns: int = 3
    ) -> None:
        super().__init__(now, seed, campaigns)
        self.versions = ["v25.0", "v26.0", "v27.0"]
        self.upgrades = False  # whether an ended version is answered as the oldest that is left
        self.needs_proof = True
        self.token_ends: datetime | None = None
        self.deleted: set[str] = set()  # campaigns
        self.largest_page = 5_000
        self.longest_plain_call = self.longest_job = 1_200  # days, by campaign
        self.reads_allowed: int | None = None  # for each account in five minutes
        self.generation_time = timedelta()
        self.jobs_to_skip = 0
        self.jobs: dict[str, Job] = {}
        self.addresses: list[str] = []
        self._reads: list[tuple[str, datetime]] = []
        self._job_ids = count(6_000_000_000_001)
        self.app.before_request(self._admit)
        self.app.after_request(self._add_headers)
        route = self.app.add_url_rule
        route("/<version>/me/adaccounts", "accounts", self._accounts)
        route("/<version>/debug_token", "debug_token", self._debug_token, methods=["GET", "POST"])
        route("/<version>/act_<id>/insights", "insights", self._insights)
        route("/<version>/act_<id>/insights", "start_job", self._start_job, methods=["POST"])
        route("/<version>/<int:id>/", "job", self._job, strict_slashes=False)
        route("/<version>/<int:id>/insights", "job_insights", self._job_insights)

    @property
    def variables(self) -> dict[str, str]:
        return {
            "META_ADS_ACCESS_TOKEN": TOKEN,
            "META_ADS_APP_SECRET": APP_SECRET,
            "META_ADS_API_URL": self.url,
        }

    @property
    def secrets(self) -> list[str]:
        return [TOKEN, APP_SECRET, PROOF]

    def _admit(self) -> None:
        self.addresses.append(request.url)
        if request.path.split("/")[1] not in self.versions and not self.upgrades:
            refuse(2635, message="You are calling a deprecated version of the Ads API")
        in_header = request.headers.get("Authorization", "").removeprefix("Bearer ")
        token = request.values.get("access_token", in_header)
        if token != TOKEN or self.revoked or (self.token_ends and self.now() >= self.token_ends):
            refuse(190, 463, f"Error validating access token {token}")
        if request.values.get("appsecret_proof", "" if self.needs_proof else PROOF) != PROOF:
            refuse(100, message="Invalid appsecret_proof provided in the API argument")

    def _add_headers(self, response: Response) -> Response:
        asked = request.path.split("/")[1]
        answered = asked if asked in self.versions else self.versions[0]
        response.headers["facebook-api-version"] = answered
        usage = {"app_id_util_pct": 1, "acc_id_util_pct": 1}
        response.headers["x-fb-ads-insights-throttle"] = json.dumps(usage)
        return response

    def _debug_token(self, version: str) -> Response:
        if request.method != "GET" or request.args.get("input_token") != TOKEN:
            refuse(100, 33, "Unsupported request")  # a new app cannot override the method
        ends = int(self.token_ends.timestamp()) if self.token_ends else 0
        return as_json({"data": {"is_valid": True, "expires_at": ends}})

    def _accounts(self, version: str) -> Response:
        fields = ["id", *field_names(request.args)]
        listed = [
            {name: value for name, value in _described(each).items() if name in fields}
            for each in self.advertiser.accounts
        ]
        return self._page(lambda first: [(0, listed)])

    def _insights(self, version: str, id: str) -> Response:
        query = self._query(id)
        too_long = query.by_campaign and len(query.span) > self.longest_plain_call
        if too_long or self.faults.strike(Fault.TOO_LARGE, query.part, query.span):
            refuse(1, message=TOO_MUCH, status=500)
        if self.faults.strike(Fault.FAIL, query.part, query.span):
            refuse(2, 1504041)
        return self._rows(query)

    def _start_job(self, version: str, id: str) -> Response:
        query, fates = self._query(id), (Fault.STALL, Fault.FAIL, Fault.TOO_LARGE)
        fate = next((f for f in fates if self.faults.strike(f, query.part, query.span)), None)
        fate = Fault.TOO_LARGE if len(query.span) > self.longest_job else fate
        ready_at, skipped = self.now() + self.generation_time, self.jobs_to_skip > 0
        self.jobs_to_skip -= skipped
        job = Job(str(next(self._job_ids)), query, ready_at, fate, skipped)
        self.jobs[job.id] = job
        return as_json({"report_run_id": job.id})

    def _job(self, version: str, id: int) -> Response:
        return as_json(self._known_job(id).described(self.now()))

    def _job_insights(self, version: str, id: int) -> Response:
        job = self._known_job(id)
        self._count_read(job.query.account)
        return self._rows(job.query) if job.is_ready(self.now()) else as_json({"data": []})

    def _known_job(self, id: int) -> Job:
        return self.jobs.get(str(id)) or refuse(100, 33, "Unsupported get request")

    def _query(self, id: str) -> Query:
        account = self.advertiser.account(id) or refuse(100, 33, "Unsupported get request")
        query = Query.parse(account, request.values)
        part, span = query.part, query.span
        self.obey_proxy(part, span)
        self._count_read(account)
        if self.faults.strike(Fault.THROTTLE, part, span):
            refuse(4, 1504022, "Application request limit reached")
        if rule := self.faults.strike(Fault.THROTTLE_ACCOUNT, part, span):
            usage = {id: [{"estimated_time_to_regain_access": (rule.retry_after or 0) // 60}]}
            refuse(80000, 2446079, headers={"x-business-use-case-usage": json.dumps(usage)})
        if self.faults.strike(Fault.OUTAGE, part, span):
            refuse(2, message="Service temporarily unavailable", status=503)
        if account.problem or self.faults.strike(Fault.NO_ACCESS, part, span):
            refuse(200, message="The ad account's owner has not granted ads_read", status=403)
        if span.first < months_before(account.today(self.now()), 37):
            refuse(3018, message="The start date cannot be beyond 37 months")
        return query

    def _count_read(self, account: AdAccount) -> None:
        if self.reads_allowed is None:
            return
        since = self.now() - timedelta(minutes=5)
        if sum(id == account.id and at > since for id, at in self._reads) >= self.reads_allowed:
            usage = {"acc_id_util_pct": 100, "reset_time_duration": 300}
            refuse(17, 2446079, headers={"x-ad-account-usage": json.dumps(usage)})
        self._reads.append((account.id, self.now()))

    def _rows(self, query: Query) -> Response:
        part, span = query.part, query.span
        if self.faults.strike(Fault.EMPTY, part, span):
            return as_json({"data": []})
        response = self._page(
            lambda first: (
                (number, query.rows(self.advertiser, day, self.deleted))
                for number, day in enumerate(Span(span.first + first * DAY, span.last), first)
            )
        )
        is_last = b'"next"' not in response.data
        if query.by_campaign and is_last and self.faults.strike(Fault.CUT_OFF, part, span):
            response.data = response.data[:-12]
        return response

    def _page(self, groups: Callable[[int], Iterable[tuple[int, Iterable[Values]]]]) -> Response:
        """`groups` gives numbered groups of rows from a number on. A cursor is a place in one."""
        first, seen = map(int, request.args.get("after", "0.0").split("."))
        size = min(request.args.get("limit", 25, type=int), self.largest_page)
        placed = ((f"{n}.{at}", row) for n, rows in groups(first) for at, row in enumerate(rows, 1))
        found = list(islice(placed, seen, seen + size + 1))
        if not found:
            return as_json({"data": []})
        after = found[:size][-1][0]
        paging: Values = {"cursors": {"before": f"{first}.{seen}", "after": after}}
        if len(found) > size:
            link = request.args.to_dict() | {"access_token": TOKEN, "after": after}
            paging["next"] = f"{request.base_url}?{urlencode(link)}"
        return as_json({"data": [row for _, row in found[:size]], "paging": paging})


def _described(account: AdAccount) -> Values:
    return {
        "id": f"act_{account.id}",
        "account_id": account.id,
        "name": account.name,
        "currency": account.currency,
        "timezone_name": account.timezone,
        "account_status": 101 if account.problem else 1,
    }
