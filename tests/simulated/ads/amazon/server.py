"""Amazon Ads on loopback: sign-in, three regions' profiles, and the bucket that holds reports."""

from collections.abc import Callable
from datetime import datetime, timedelta
from secrets import token_hex
from threading import RLock
from typing import Any
from uuid import uuid4

from flask import Response, abort, request

from domain.spend.accounts import AdAccount
from domain.spend.values import Part, Span
from tests.simulated.ads.amazon.profiles import CA, REGION_PATHS, US
from tests.simulated.ads.amazon.reports import MadeReport, refuse
from tests.simulated.ads.amazon.unified import Unified
from tests.simulated.ads.amazon.v3 import V3
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import SimulatedNetwork, as_json
from tests.simulated.ads.sign_in import SignIn
from trueup.app.services import utc_now

CLIENT_ID = "amzn1.application-oa2-client.simulated"
CLIENT_SECRET = "simulated-client-secret"
REFRESH_TOKEN = "Atzr|simulated-refresh-token"
REGIONS = ("", "/eu", "/fe")
FATES = (Fault.STALL, Fault.FAIL, Fault.TOO_LARGE, Fault.EMPTY, Fault.NO_COST)


class SimulatedAmazon(SimulatedNetwork):
    """It speaks both reporting APIs. `reports` has those that either made."""

    network = "amazon_ads"
    accounts = (US, CA)

    def __init__(
        self, now: Callable[[], datetime] = utc_now, seed: int = 0, campaigns: int = 3
    ) -> None:
        super().__init__(now, seed, campaigns)
        self.generation_time = timedelta()
        self.regions_down: set[str] = set()
        self.reports: list[MadeReport] = []
        self.creating = RLock()
        self._links: dict[str, tuple[Callable[[], bytes], datetime]] = {}
        scope = "advertising::campaign_management"
        self.sign_in = SignIn(self, CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, "Atza|", scope)
        self.sign_in.serve("/ap/oa", "/auth/o2/token")
        self.app.add_url_rule("/bucket/report", "download", self._download)
        self.route("GET", "/v2/profiles", "profiles", self._profiles)
        self.v3, self.unified = V3(self), Unified(self)

    @property
    def variables(self) -> dict[str, str]:
        return {
            "AMAZON_ADS_CLIENT_ID": CLIENT_ID,
            "AMAZON_ADS_CLIENT_SECRET": CLIENT_SECRET,
            "AMAZON_ADS_REFRESH_TOKEN": REFRESH_TOKEN,
            "AMAZON_ADS_CONSENT_DATE": str(self.now().date()),
            "AMAZON_ADS_API_URL": ",".join(self.url + region for region in REGIONS),
            "AMAZON_ADS_TOKEN_URL": f"{self.url}/auth/o2/token",
        }

    @property
    def secrets(self) -> list[str]:
        return [*self.sign_in.secrets, *self._links]

    def route(self, method: str, path: str, endpoint: str, view: Callable[..., Response]) -> None:
        """Serve `path` in each region to a caller who is signed in. The view gets its profiles."""

        def in_region(region: str, **arguments: str) -> Response:
            if region in self.regions_down:
                refuse(503, "Simulated: the region is down")
            self._authorize()
            known = self.advertiser.accounts
            return view(
                [a for a in known if REGION_PATHS.get(a.country, "") == region], **arguments
            )

        for region in REGIONS:
            rule = {"methods": [method], "defaults": {"region": region}}
            self.app.add_url_rule(region + path, endpoint, in_region, **rule)  # type: ignore[arg-type]

    def make_report(self, parts: list[Part], span: Span, asked: dict[str, Any]) -> MadeReport:
        fate = next((fate for fate in FATES if self.faults.strike(fate, parts, span)), None)
        now, revisions = self.now(), self.advertiser.revisions.copy()
        made = MadeReport(
            str(uuid4()), parts, span, asked, now, now + self.generation_time, revisions, fate
        )
        self.reports.append(made)
        if self.faults.strike(Fault.LOSE_REPLY, parts, span):
            abort(Response("<html>Gateway Timeout</html>", 504))
        return made

    def link(self, made: MadeReport, file: Callable[[], bytes], life: timedelta) -> str:
        def maybe_cut() -> bytes:
            cut = self.faults.strike(Fault.CUT_OFF, made.parts, made.span)
            return file()[:-12] if cut else file()

        signature = token_hex(32)
        self._links[signature] = (maybe_cut, self.now() + life)
        return f"{self.url}/bucket/report?X-Amz-Signature={signature}"

    def obey_throttle(self, fault: Fault, parts: list[Part], span: Span) -> None:
        if rule := self.faults.strike(fault, parts, span):
            response = as_json({"code": "429", "detail": "Throttled"}, 429)
            if rule.retry_after is not None:
                response.headers["Retry-After"] = str(rule.retry_after)
            abort(response)

    def _authorize(self) -> None:
        header = (
            "Amazon-Ads-ClientId"
            if "/adsApi/" in request.path
            else "Amazon-Advertising-API-ClientId"
        )
        if not self.sign_in.accepts_caller() or request.headers.get(header) != CLIENT_ID:
            abort(as_json({"message": "Unauthorized exception while handling 3P Request"}, 401))

    def _profiles(self, profiles: list[AdAccount]) -> Response:
        listed = [
            {
                "profileId": int(profile.id),
                "countryCode": profile.country,
                "currencyCode": profile.currency,
                "timezone": profile.timezone,
                "accountInfo": {"type": profile.account_type, "name": profile.name},
            }
            for profile in profiles
        ]
        return as_json(listed if request.args.get("accessLevel") == "view" else [])

    def _download(self) -> Response:
        file, expiry = self._links.get(request.args.get("X-Amz-Signature", ""), (None, self.now()))
        if file is None or self.now() >= expiry or "Authorization" in request.headers:
            return Response("<Error><Code>AccessDenied</Code></Error>", 403)
        return Response(file(), mimetype="application/octet-stream")


class SimulatedUnifiedAmazon(SimulatedAmazon):
    @property
    def variables(self) -> dict[str, str]:
        return super().variables | {"AMAZON_ADS_REPORTING": "unified"}
