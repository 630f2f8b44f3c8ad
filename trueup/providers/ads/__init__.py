"""The ad networks. To add one, write an `AdSource` and declare it in `NETWORKS`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from domain.spend.accounts import PartTerms
from domain.spend.source import AdSource
from trueup.config import Environment
from trueup.providers.registry import Provider, by_name

DAYS_IN_37_MONTHS = 1123  # the fewest that they can have


@dataclass(frozen=True, kw_only=True)
class Network(Provider[AdSource]):
    """The last variable that it `needs` is the token that `trueup spend connect` gives."""

    parts: tuple[PartTerms, ...]  # of an account's day, each with its limits
    leaves_out: str = ""  # what its figures never hold; it is said beside them
    # The page that asks a user for consent, for each region of sign-in. The first is the default.
    consent_pages: Mapping[str, str] = field(default_factory=dict)

    @property
    def short_name(self) -> str:
        return self.name.removesuffix("_ads")


def _all_campaigns(kept_days: int, report_days: int, settle_days: int) -> tuple[PartTerms]:
    return (PartTerms("ALL_CAMPAIGNS", kept_days, report_days, settle_days, has_total=True),)


AMAZON = Network(
    name="amazon_ads",
    code=f"{__name__}.amazon.source:AmazonAds",
    needs=("AMAZON_ADS_CLIENT_ID", "AMAZON_ADS_CLIENT_SECRET", "AMAZON_ADS_REFRESH_TOKEN"),
    takes={
        "AMAZON_ADS_CONSENT_DATE": "",
        "AMAZON_ADS_REPORTING": "",
        "AMAZON_ADS_API_URL": "",
        "AMAZON_ADS_TOKEN_URL": "https://api.amazon.com/auth/o2/token",
    },
    # Those of Reporting v3. Invalid clicks are taken back for three days, and their cost with them.
    parts=tuple(
        PartTerms(name, kept_days, 31, settle_days=3, optional=needs_brand, sales_days=60)
        for name, kept_days, needs_brand in [
            ("SPONSORED_PRODUCTS", 95, False),
            ("SPONSORED_BRANDS", 60, True),
            ("SPONSORED_DISPLAY", 65, True),
        ]
    ),
    leaves_out="Amazon's DSP, Sponsored TV and legacy Brands campaigns are not read, and its sales"
    " can change for 60 days: they are fetched again then, or when you backfill or close a month",
    consent_pages={
        region: f"https://{host}.amazon.com/ap/oa?scope=advertising::campaign_management"
        for region, host in [("na", "www"), ("eu", "eu.account"), ("fe", "apac.account")]
    },
)
GOOGLE = Network(
    name="google_ads",
    code=f"{__name__}.google.source:GoogleAds",
    needs=("GOOGLE_ADS_CLIENT_ID", "GOOGLE_ADS_CLIENT_SECRET", "GOOGLE_ADS_REFRESH_TOKEN"),
    takes={
        "GOOGLE_ADS_API_URL": "https://googleads.googleapis.com",
        "GOOGLE_ADS_TOKEN_URL": "https://oauth2.googleapis.com/token",
        "GOOGLE_ADS_API_VERSION": "v26",
    },
    # Google names no day on which cost is final. Thirty is the longest that other tools read again.
    parts=_all_campaigns(DAYS_IN_37_MONTHS, report_days=92, settle_days=30),
    # Without the last two options, Google gives no refresh token, or gives one only the first time.
    consent_pages={
        "": "https://accounts.google.com/o/oauth2/v2/auth"
        "?scope=https://www.googleapis.com/auth/adwords&access_type=offline&prompt=consent"
    },
)
META = Network(
    name="meta_ads",
    code=f"{__name__}.meta.source:MetaAds",
    needs=("META_ADS_ACCESS_TOKEN",),
    takes={
        "META_ADS_APP_SECRET": "",
        "META_ADS_API_URL": "https://graph.facebook.com",
        "META_ADS_API_VERSION": "v27.0",
    },
    parts=_all_campaigns(DAYS_IN_37_MONTHS, report_days=92, settle_days=28),
)
NETWORKS = by_name(AMAZON, GOOGLE, META)


def configured(environment: Environment) -> list[str]:
    return [name for name, network in NETWORKS.items() if not network.unset(environment)]
