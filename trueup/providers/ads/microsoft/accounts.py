"""Lists the accounts that the signed-in user reaches."""

import msgspec

from domain.errors import BadCredentials, ProviderError
from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER, AccountListing, AccountRefused
from trueup.providers.ads import MICROSOFT
from trueup.providers.ads.microsoft.session import MicrosoftSession

PAGE_SIZE, MOST_PAGES = 1000, 100
# Rows are in UTC, but a day is complete only once it has also ended in the account's own zone.
# So only the zones west of Greenwich matter, by their hours behind it in winter.
HOURS_BEHIND = {
    zone: hours
    for hours, zones in {
        1: "Azores CapeVerdeIsland",
        2: "MidAtlantic",
        3: "Brasilia BuenosAiresGeorgetown Greenland",
        4: "Newfoundland AtlanticTimeCanada CaracasLaPaz Santiago",
        5: "BogotaLimaQuito EasternTimeUSCanada IndianaEast",
        6: "CentralAmerica CentralTimeUSCanada GuadalajaraMexicoCityMonterrey Saskatchewan",
        7: "Arizona ChihuahuaLaPazMazatlan MountainTimeUSCanada",
        8: "PacificTimeUSCanadaTijuana",
        9: "Alaska",
        10: "Hawaii",
        11: "MidwayIslandAndSamoa",
        12: "InternationalDateLineWest",
    }.items()
    for zone in zones.split()
}
# The reporting service spells these zones in its own way.
IN_REPORTS = {
    "AthensBuckarestIstanbul": "AthensIslandanbulMinsk",
    "IslamabadKarachiTashkent": "IslandamabadKarachiTashkent",
    "MidwayIslandAndSamoa": "MidwayIslandandSamoa",
    "SolomonIslandNewCaledonia": "MagadanSolomonIslandNewCaledonia",
}
USUAL_ZONE = "PacificTimeUSCanadaTijuana"


class _MicrosoftUser(msgspec.Struct, rename="pascal"):
    id: int | str


class _SignedIn(msgspec.Struct, rename="pascal"):
    user: _MicrosoftUser


class _MicrosoftAccount(msgspec.Struct, rename="pascal"):
    id: int | str
    parent_customer_id: int | str | None = None
    name: str | None = None
    currency_code: str | None = None
    time_zone: str | None = None
    account_life_cycle_status: str | None = None


class _MicrosoftAccounts(msgspec.Struct, rename="pascal"):
    accounts: list[_MicrosoftAccount] | None


def listing(session: MicrosoftSession) -> AccountListing:
    try:
        user = session.read(session.post("CustomerManagement", "User/Query", {}), _SignedIn).user
    except AccountRefused as error:
        remedy = "make MICROSOFT_ADS_REFRESH_TOKEN as a user of the ad accounts"
        raise BadCredentials(f"{error}; {remedy}") from None
    theirs = [{"Field": "UserId", "Operator": "Equals", "Value": str(user.id)}]
    found: list[AdAccount] = []
    for index in range(MOST_PAGES):
        search = {"Predicates": theirs, "PageInfo": {"Index": index, "Size": PAGE_SIZE}}
        reply = session.post("CustomerManagement", "Accounts/Search", search)
        page = session.read(reply, _MicrosoftAccounts).accounts or []
        found += (_account(each, SIMULATED_HEADER in reply.headers) for each in page)
        if len(page) < PAGE_SIZE:
            return AccountListing(found)
    raise ProviderError(f"Microsoft Ads lists over {MOST_PAGES} pages of accounts")


def _account(listed: _MicrosoftAccount, simulated: bool) -> AdAccount:
    """Its `route` is its customer's id, and its zone as a report names it."""
    zone = listed.time_zone or USUAL_ZONE
    return AdAccount(
        MICROSOFT.name,
        str(listed.id),
        listed.name or "",
        listed.currency_code or "",
        f"Etc/GMT+{HOURS_BEHIND[zone]}" if zone in HOURS_BEHIND else "UTC",
        MICROSOFT.parts,
        route=f"{listed.parent_customer_id or ''} {IN_REPORTS.get(zone, zone)}",
        no_spend="it is a draft" if listed.account_life_cycle_status == "Draft" else "",
        simulated=simulated,
    )
