"""Google Ads on loopback: sign-in, a tree of accounts, and streamed queries."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime

from flask import Response, abort, request

from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER
from domain.spend.values import Part, Span
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.google.customers import MANAGER, MANAGES, TEAM, TEST, TESTS, UK, US
from tests.simulated.ads.google.replies import Query, error, refuse, stream
from tests.simulated.ads.network import SimulatedNetwork, as_json, months_before
from tests.simulated.ads.sign_in import SignIn
from trueup.app.services import utc_now

Values = dict[str, object]

FAILURES = {
    Fault.OUTAGE: (500, "internalError", "TRANSIENT_ERROR"),
    Fault.NO_ACCESS: (403, "authorizationError", "USER_PERMISSION_DENIED"),
    Fault.FAIL: (400, "queryError", "QUERY_ERROR"),
    Fault.TOO_LARGE: (400, "sizeLimitError", "RESPONSE_SIZE_LIMIT_EXCEEDED"),
}
SCOPES = {Fault.THROTTLE: "DEVELOPER", Fault.THROTTLE_ACCOUNT: "ACCOUNT"}


class SimulatedGoogle(SimulatedNetwork):
    """An account with a `problem` is deactivated. `queries` has each account and its query."""

    network = "google_ads"
    accounts = (US, UK, MANAGER, TEAM, TEST)

    def __init__(
        self, now: Callable[[], datetime] = utc_now, seed: int = 0, campaigns: int = 3
    ) -> None:
        super().__init__(now, seed, campaigns)
        self.versions = {"v23", "v24", "v25", "v26"}
        self.ended_versions = {"v22"}  # any other has gone altogether
        self.approved = True  # whether the Cloud project may read real accounts
        self.also_direct: list[str] = []  # accounts under a manager that the user also has
        self.removed: set[str] = set()  # campaigns
        self.batch_size = 10_000
        self.fails_in_stream = False
        self.queries: list[tuple[str, Query]] = []
        self.sign_in = SignIn(
            self,
            "simulated.apps.googleusercontent.com",
            "GOCSPX-simulated-secret",
            "1//simulated-refresh-token",
            "ya29.",
            "https://www.googleapis.com/auth/adwords",
            needs_offline=True,
        )
        self.sign_in.serve("/o/oauth2/v2/auth", "/token")
        route = self.app.add_url_rule
        route("/<version>/customers:listAccessibleCustomers", "accessible", self._accessible)
        search = "/<version>/customers/<id>/googleAds:searchStream"
        route(search, "search", self._search, methods=["POST"])

    @property
    def variables(self) -> dict[str, str]:
        return {
            "GOOGLE_ADS_CLIENT_ID": self.sign_in.client_id,
            "GOOGLE_ADS_CLIENT_SECRET": self.sign_in.client_secret,
            "GOOGLE_ADS_REFRESH_TOKEN": self.sign_in.refresh_token,
            "GOOGLE_ADS_API_URL": self.url,
            "GOOGLE_ADS_TOKEN_URL": f"{self.url}/token",
        }

    @property
    def secrets(self) -> list[str]:
        return self.sign_in.secrets

    def _admit(self, version: str) -> list[str]:
        """Return the accounts that the caller has directly."""
        if version in self.ended_versions:
            refuse(400, "requestError", "UNSUPPORTED_VERSION")
        if version not in self.versions:
            abort(Response("<html><title>Error 404 (Not Found)</title></html>", 404))
        if not self.sign_in.accepts_caller():
            refuse(401, "authenticationError", "OAUTH_TOKEN_EXPIRED")
        return self.also_direct + [each.id for each in self.advertiser.accounts if not each.route]

    def _accessible(self, version: str) -> Response:
        return as_json({"resourceNames": [f"customers/{id}" for id in self._admit(version)]})

    def _search(self, version: str, id: str) -> Response:
        direct, query = self._admit(version), Query.parse(request.get_json()["query"])
        self.queries.append((id, query))
        login, account = request.headers.get("login-customer-id", id), self.advertiser.account(id)
        if not self.approved:
            refuse(403, "authorizationError", "CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION")
        if not account or login not in direct or account not in dict(self._tree(login)):
            refuse(403, "authorizationError", "USER_PERMISSION_DENIED")
        if account.problem:
            refuse(403, "authorizationError", "CUSTOMER_NOT_ENABLED")
        if any(name.startswith("metrics.") for name in query.fields):
            return self._report(account, query)
        tree = self._tree(id) if query.resource == "customer_client" else [(account, 0)]
        hidden = MANAGES if "manager = FALSE" in query.conditions else None
        rows = (_described(*each, query.resource) for each in tree if each[0].no_spend != hidden)
        return self._stream(query, rows)

    def _tree(self, id: str, level: int = 0) -> Iterator[tuple[AdAccount, int]]:
        for account in self.advertiser.accounts:
            if account.id == id:
                yield account, level
            elif account.route == id:
                yield from self._tree(account.id, level + 1)

    def _report(self, account: AdAccount, query: Query) -> Response:
        [part], span = account.terms, query.span
        if account.no_spend == MANAGES:
            refuse(400, "queryError", "REQUESTED_METRICS_FOR_MANAGER")
        if span.first < months_before(account.today(self.now()), 37):
            refuse(400, "dateRangeError", "REQUESTED_DATE_GRANULARITY_NOT_SUPPORTED")
        self._obey_faults(part, span)
        if account.no_spend or self.faults.strike(Fault.EMPTY, part, span):
            return as_json([])
        if query.resource == "customer":
            totals = ((day, self.advertiser.total(part, day)) for day in span)
            rows = ({"segments.date": day, "metrics.cost_micros": n} for day, n in totals if n)
            return self._stream(query, rows)
        end = b"" if self.faults.strike(Fault.CUT_OFF, part, span) else b"]"
        if self.fails_in_stream:
            end = f",{json.dumps(error(*FAILURES[Fault.OUTAGE]))}]".encode()
        return self._stream(query, self._campaigns(part, span, query), end)

    def _obey_faults(self, part: Part, span: Span) -> None:
        self.obey_proxy(part, span)
        for fault, scope in SCOPES.items():
            if rule := self.faults.strike(fault, part, span):
                delay = {"retryDelay": f"{rule.retry_after}s"} if rule.retry_after else {}
                quota = {"rateScope": scope, **delay}
                refuse(429, "quotaError", "RESOURCE_EXHAUSTED", quotaErrorDetails=quota)
        for fault, failure in FAILURES.items():
            if self.faults.strike(fault, part, span):
                refuse(*failure)

    def _campaigns(self, part: Part, span: Span, query: Query) -> Iterator[Values]:
        for row in (row for day in span for row in self.advertiser.rows(part, day)):
            removed = row.campaign_id in self.removed
            if not (removed and "campaign.status" in query.conditions):
                yield {
                    "segments.date": row.day,
                    "campaign.id": row.campaign_id,
                    "campaign.name": row.campaign_name,
                    "campaign.status": "REMOVED" if removed else "ENABLED",
                    "metrics.cost_micros": row.cost_micros,
                    "metrics.impressions": row.impressions,
                    "metrics.clicks": row.clicks,
                    "metrics.conversions": row.orders * 1.001,  # credit is shared, so seldom whole
                    "metrics.conversions_value": row.sales_micros / 1e6,
                }

    def _stream(
        self, query: Query, rows: Iterable[Mapping[str, object]], end: bytes = b"]"
    ) -> Response:
        body = stream(query, rows, self.batch_size, end)
        return Response(body, headers={SIMULATED_HEADER: "1"}, mimetype="application/json")


def _described(account: AdAccount, level: int, resource: str) -> Values:
    is_test = account.no_spend == TESTS
    values = {
        "id": account.id,
        "client_customer": f"customers/{account.id}",
        "descriptive_name": account.name,
        "currency_code": account.currency,
        "time_zone": account.timezone,
        "manager": account.no_spend == MANAGES,
        "test_account": is_test,
        "status": "CANCELED" if account.problem else "CLOSED" if is_test else "ENABLED",
        "level": str(level),
    }
    return {f"{resource}.{name}": value for name, value in values.items()}
