"""Made-up profiles. The simulated advertiser starts with `US` and `CA`."""

from domain.spend.accounts import AdAccount
from trueup.providers.ads.amazon.v3 import PARTS

LOS_ANGELES = "America/Los_Angeles"
REGION_PATHS = {"UK": "/eu", "DE": "/eu", "JP": "/fe"}  # any other country is at the root


def _profile(
    number: int, country: str, currency: str, zone: str, kind: str = "seller"
) -> AdAccount:
    id = str(2**53 + 2 * number + 1)  # which a float cannot hold
    return AdAccount("amazon_ads", id, "Simulated shop", currency, zone, PARTS, country, kind)


US = _profile(0, "US", "USD", LOS_ANGELES)
CA = _profile(1, "CA", "CAD", LOS_ANGELES)
MX = _profile(2, "MX", "MXN", LOS_ANGELES)
VENDOR = _profile(3, "US", "USD", LOS_ANGELES, "vendor")
UK = _profile(4, "UK", "GBP", "Europe/London")
JP = _profile(5, "JP", "JPY", "Asia/Tokyo")
