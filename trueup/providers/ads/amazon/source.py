"""Amazon Ads as an `AdSource`: Reporting v3 until Amazon closes it, then unified reporting.

Both fill the same parts, one for each profile and ad product, so that a day fetched through one
replaces the same day from the other.
"""

from collections.abc import Callable, Iterator
from datetime import date, datetime

from domain.errors import InputError, NeedsPerson, Refused
from domain.spend.source import AccountListing, Expiry, ReportLost, ReportRequest, Rows, Started
from domain.spend.values import DAY
from trueup.config import Environment
from trueup.providers.ads.amazon import profiles, v3
from trueup.providers.ads.amazon.session import Session
from trueup.providers.ads.amazon.unified import ID_PREFIX, UnifiedReporting

V3_CLOSES = date(2027, 6, 30)
TOKEN_LIFE = 365 * DAY
FIRST_LIMITED_TOKENS = date(2026, 7, 30)  # Amazon has named no end for earlier ones


class AmazonAds:
    def __init__(self, environment: Environment, now: Callable[[], datetime]) -> None:
        self._chosen = environment.amazon_ads_reporting.lower()
        if self._chosen not in ("", "v3", "unified"):
            raise InputError("AMAZON_ADS_REPORTING must be v3 or unified, or unset")
        consent = environment.amazon_ads_consent_date
        try:
            self._consent = date.fromisoformat(consent) if consent else None
        except ValueError:
            raise InputError("AMAZON_ADS_CONSENT_DATE must be a day such as 2027-01-31") from None
        self._session, self._now = Session(environment, now), now
        self._v3 = v3.ReportingV3(self._session, now)
        self._unified = UnifiedReporting(self._session, now)
        self._v3_closed_early = False

    @property
    def most_running(self) -> int | None:
        return 1 if self._uses_unified() else None

    def accounts(self) -> AccountListing:
        api = self._unified if self._uses_unified() else self._v3
        listed = profiles.listing(self._session)
        return AccountListing(api.with_parts(listed.accounts), listed.problem, [*self._expiries()])

    def start(self, request: ReportRequest) -> Started:
        # It may have been planned for the other API, before a switch.
        fits_v3 = len(request.parts) == 1 and len(request.span) <= v3.REPORT_DAYS
        if self._uses_unified() or not (fits_v3 or self._chosen):
            return self._unified.start(request)
        if not fits_v3:
            raise Refused("it was planned for unified reporting, and AMAZON_ADS_REPORTING is v3")
        try:
            return self._v3.start(request)
        except v3.Closed as closed:
            raise self._switch(closed) from None

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        if remote_id.startswith(ID_PREFIX):
            return self._unified.poll(request, remote_id)
        try:
            return self._v3.poll(request, remote_id)
        except v3.Closed as closed:
            raise self._switch(closed) from None

    def cancel(self, request: ReportRequest, remote_id: str) -> None:
        if remote_id.startswith(ID_PREFIX):
            self._unified.cancel(request, remote_id)

    def _uses_unified(self) -> bool:
        closed = self._v3_closed_early or self._now().date() >= V3_CLOSES
        return self._chosen == "unified" if self._chosen else closed

    def _switch(self, closed: v3.Closed) -> Exception:
        self._v3_closed_early = True
        return (
            NeedsPerson(str(closed))
            if self._chosen == "v3"
            else ReportLost("Amazon has closed Reporting v3")
        )

    def _expiries(self) -> Iterator[Expiry]:
        today = self._now().date()
        connect = "`trueup spend connect amazon`, and set the two variables that it prints."
        if self._consent:
            yield Expiry("The Amazon refresh token", self._consent + TOKEN_LIFE, f"Run {connect}")
        else:  # no reply says when consent was given
            yield Expiry(
                "Its day of consent is unknown, so the Amazon refresh token",
                FIRST_LIMITED_TOKENS + TOKEN_LIFE,
                f"Set AMAZON_ADS_CONSENT_DATE if you know it, or run {connect}",
                or_later=True,
            )
        if self._chosen == "v3":
            remedy = "Unset AMAZON_ADS_REPORTING: trueup then switches to unified reporting."
            yield Expiry("Amazon's Reporting v3", max(V3_CLOSES, today), remedy)
