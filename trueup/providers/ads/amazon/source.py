"""Amazon Ads as an `AdSource`: Reporting v3 until Amazon closes it, then unified reporting.

Both fill the same parts, one for each profile and ad product, so that a day fetched through one
replaces the same day from the other.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import msgspec

from domain.errors import BadCredentials, InputError, NeedsPerson, ProviderError, Refused, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import (
    AccountListing,
    Expiry,
    ReportRequest,
    Rows,
    Started,
)
from domain.spend.values import DAY
from trueup.providers.ads.amazon import v3
from trueup.providers.ads.amazon.session import AmazonSession, Rejected, host_of
from trueup.providers.ads.amazon.unified import ID_PREFIX, UnifiedReporting
from trueup.providers.ads.client import Now
from trueup.providers.registry import Variables

V3_CLOSES = date(2027, 6, 30)
TOKEN_LIFE = 365 * DAY
FIRST_LIMITED_TOKENS = date(2026, 7, 30)  # Amazon has named no end for earlier ones
# The defaults would hide accounts that the token may only view.
PROFILES_QUERY = {"accessLevel": "view", "apiProgram": "report"}
AGENCY = "an agency profile has no sponsored reports"


class _ProfileInfo(msgspec.Struct):
    type: str | None = None
    name: str | None = None


class _Profile(msgspec.Struct, rename="camel"):
    profile_id: int | str
    country_code: str | None = None
    currency_code: str | None = None
    timezone: str | None = None
    account_info: _ProfileInfo | None = None


class AmazonAds:
    def __init__(self, variables: Variables, now: Now) -> None:
        self._chosen = variables["AMAZON_ADS_REPORTING"].lower()
        if self._chosen not in ("", "v3", "unified"):
            raise InputError("AMAZON_ADS_REPORTING must be v3 or unified, or unset")
        consent = variables["AMAZON_ADS_CONSENT_DATE"]
        try:
            self._consent = date.fromisoformat(consent) if consent else None
        except ValueError:
            raise InputError("AMAZON_ADS_CONSENT_DATE must be a day such as 2027-01-31") from None
        self._session, self._now = AmazonSession(variables, now), now
        self._v3 = v3.ReportingV3(self._session, chosen=self._chosen == "v3")
        self._unified = UnifiedReporting(self._session)

    @property
    def most_running(self) -> int | None:
        return 1 if self._uses_unified() else None

    def accounts(self) -> AccountListing:
        listed = _listing(self._session)
        if self._uses_unified():
            listed = replace(listed, accounts=self._unified.with_parts(listed.accounts))
        return replace(listed, expiries=[*self._expiries()])

    def start(self, request: ReportRequest) -> Started:
        # It may have been planned for the other API, before a switch.
        fits_v3 = len(request.parts) == 1 and len(request.span) <= v3.PARTS[0].report_days
        if self._uses_unified() or not (fits_v3 or self._chosen):
            return self._unified.start(request)
        if not fits_v3:
            raise Refused("it was planned for unified reporting, and AMAZON_ADS_REPORTING is v3")
        return self._v3.start(request)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        api = self._unified if remote_id.startswith(ID_PREFIX) else self._v3
        return api.poll(request, remote_id)

    def cancel(self, request: ReportRequest, remote_id: str) -> None:
        if remote_id.startswith(ID_PREFIX):
            self._unified.cancel(request, remote_id)

    def _uses_unified(self) -> bool:
        closed = self._v3.closed or self._now().date() >= V3_CLOSES
        return self._chosen == "unified" if self._chosen else closed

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


def _listing(session: AmazonSession) -> AccountListing:
    """List the profiles, one for each country of an advertiser.

    A region that fails holds up no other.
    """
    accounts: dict[str, AdAccount] = {}
    errors: dict[str, ProviderError] = {}
    for region in session.regions:
        try:
            for account in _profiles(session, region):
                accounts.setdefault(account.id, account)
        except (NeedsPerson, Throttled):
            raise
        except ProviderError as error:
            errors[host_of(region)] = error
    if len(errors) < len(session.regions):
        said = "; ".join(f"{host}: {error}" for host, error in errors.items())
        problem = f"a region's profiles could not be listed ({said}); see AMAZON_ADS_API_URL"
        return AccountListing(list(accounts.values()), problem if errors else "")
    first = next(iter(errors.values()))
    advice = "check AMAZON_ADS_API_URL, and that the application has Ads API access"
    raise BadCredentials(f"{first}; {advice}") if isinstance(first, Rejected) else first


def _profiles(session: AmazonSession, region: str) -> Iterator[AdAccount]:
    reply = session.send("GET", f"{region}/v2/profiles", params=PROFILES_QUERY)
    for its in session.read(reply, list[_Profile]):
        info = its.account_info or _ProfileInfo()
        yield session.listed(
            reply,
            its.profile_id,
            *(info.name, its.currency_code, its.timezone),
            country=its.country_code or "",
            account_type=info.type or "",
            route=host_of(region),
            no_spend=AGENCY if info.type == "agency" else "",
        )
