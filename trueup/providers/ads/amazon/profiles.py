"""Lists the profiles of every region. A profile is an advertiser's account in one country."""

import msgspec

from domain.errors import BadCredentials, NeedsPerson, ProviderError, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER, AccountListing
from trueup.providers.ads.amazon.session import NETWORK, Rejected, Session, host_of

# The defaults would hide accounts that the token may only view.
QUERY = {"accessLevel": "view", "apiProgram": "report"}
AGENCY = "an agency profile has no sponsored reports"


class _Info(msgspec.Struct):
    type: str | None = None
    name: str | None = None


class _Profile(msgspec.Struct, rename="camel"):
    profile_id: int | str
    country_code: str | None = None
    currency_code: str | None = None
    timezone: str | None = None
    account_info: _Info | None = None


def listing(session: Session) -> AccountListing:
    """List them without their parts. A region that fails holds up no other."""
    accounts: dict[str, AdAccount] = {}
    errors: dict[str, ProviderError] = {}
    for region in session.regions:
        try:
            accounts |= {
                each.id: each for each in _profiles(session, region) if each.id not in accounts
            }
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


def _profiles(session: Session, region: str) -> list[AdAccount]:
    reply = session.send("GET", f"{region}/v2/profiles", params=QUERY)
    return [
        AdAccount(
            NETWORK,
            str(profile.profile_id),
            info.name or "",
            profile.currency_code or "",
            profile.timezone or "",
            parts=(),
            country=profile.country_code or "",
            account_type=info.type or "",
            route=host_of(region),
            no_spend=AGENCY if info.type == "agency" else "",
            simulated=SIMULATED_HEADER in reply.headers,
        )
        for profile in session.read(reply, list[_Profile])
        for info in [profile.account_info or _Info()]
    ]
