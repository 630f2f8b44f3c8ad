"""The ad networks. To add one, write an `AdSource` and declare it in `NETWORKS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from domain.spend.accounts import PartTerms
from domain.spend.source import AdSource, TokenStore
from trueup.config import Environment
from trueup.providers.registry import Provider, by_name

DAYS_IN_37_MONTHS = 1123  # the fewest that they can have
MICROSOFT_SCOPE = "https://ads.microsoft.com/msads.manage offline_access"


@dataclass(frozen=True, kw_only=True)
class Network(Provider[AdSource]):
    """The last variable that it `needs` is the token that `trueup spend connect` gives."""

    parts: tuple[PartTerms, ...]  # of an account's day, each with its limits
    leaves_out: str = ""  # what its figures never hold; it is said with each total
    remark: str = ""  # anything else that a reader of its figures should know
    # The page that asks a user for consent, for each region of sign-in. The first is the default.
    consent_pages: Mapping[str, str] = field(default_factory=dict)
    consent_code: str = f"{__name__}.consent:Consent"  # the class that asks, and takes the answer
    rotates_token: bool = False  # if so, its class is also given a `TokenStore`

    def source(
        self, environment: Environment, now: Callable[[], datetime], tokens: TokenStore | None
    ) -> AdSource:
        return self.connect(environment, *((now, tokens) if self.rotates_token else (now,)))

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
    leaves_out="Amazon's DSP, Sponsored TV and legacy Brands campaigns are not read",
    remark="Amazon's sales can change for 60 days: they are fetched again then, or when you"
    " backfill or close a month",
    consent_pages={
        region: f"https://{host}.amazon.com/ap/oa?scope=advertising::campaign_management"
        for region, host in [("na", "www"), ("eu", "eu.account"), ("fe", "apac.account")]
    },
)
GOOGLE = Network(
    name="google_ads",
    code=f"{__name__}.google:GoogleAds",
    needs=("GOOGLE_ADS_CLIENT_ID", "GOOGLE_ADS_CLIENT_SECRET", "GOOGLE_ADS_REFRESH_TOKEN"),
    takes={
        "GOOGLE_ADS_API_URL": "https://googleads.googleapis.com",
        "GOOGLE_ADS_TOKEN_URL": "https://oauth2.googleapis.com/token",
        "GOOGLE_ADS_API_VERSION": "v26",
    },
    # Google names no day on which cost is final. Thirty is the longest that other tools read again.
    parts=_all_campaigns(DAYS_IN_37_MONTHS, report_days=92, settle_days=30),
    leaves_out="Google's credits for invalid clicks are not read: only its bill has them",
    # Without the last two options, Google gives no refresh token, or gives one only the first time.
    consent_pages={
        "": "https://accounts.google.com/o/oauth2/v2/auth"
        "?scope=https://www.googleapis.com/auth/adwords&access_type=offline&prompt=consent"
    },
)
META = Network(
    name="meta_ads",
    code=f"{__name__}.meta:MetaAds",
    needs=("META_ADS_ACCESS_TOKEN",),
    takes={
        "META_ADS_APP_SECRET": "",
        "META_ADS_API_URL": "https://graph.facebook.com",
        "META_ADS_API_VERSION": "v27.0",
    },
    parts=_all_campaigns(DAYS_IN_37_MONTHS, report_days=92, settle_days=28),
)
TIKTOK = Network(
    name="tiktok_ads",
    code=f"{__name__}.tiktok:TikTokAds",
    needs=("TIKTOK_ADS_APP_ID", "TIKTOK_ADS_APP_SECRET", "TIKTOK_ADS_ACCESS_TOKEN"),
    takes={"TIKTOK_ADS_API_URL": "https://business-api.tiktok.com"},
    # TikTok names no end to its history, and no day on which cost is final. It credits sales to a
    # click for up to 28 days.
    parts=_all_campaigns(kept_days=3650, report_days=30, settle_days=28),
    leaves_out="TikTok's GMV Max (TikTok Shop) and reservation campaigns are not read",
    consent_pages={"": "https://business-api.tiktok.com/portal/auth"},
    consent_code=f"{__name__}.tiktok:TikTokConsent",
)
MICROSOFT = Network(
    name="microsoft_ads",
    code=f"{__name__}.microsoft:MicrosoftAds",
    needs=(
        "MICROSOFT_ADS_CLIENT_ID",
        "MICROSOFT_ADS_CLIENT_SECRET",
        "MICROSOFT_ADS_DEVELOPER_TOKEN",
        "MICROSOFT_ADS_REFRESH_TOKEN",
    ),
    takes={
        "MICROSOFT_ADS_API_URL": "",
        "MICROSOFT_ADS_TOKEN_URL": "https://login.microsoftonline.com/common/oauth2/v2.0/token",
    },
    # It keeps 36 months. Invalid traffic can change a day "a week or more" later.
    parts=_all_campaigns(kept_days=1095, report_days=92, settle_days=30),
    leaves_out="Microsoft's credits and coupons are not read: only its bill has them",
    remark="Microsoft dates its reports in UTC, so its console can put some spend on a"
    " neighbouring day",
    consent_pages={
        "": "https://login.microsoftonline.com/common/oauth2/v2.0/authorize"
        f"?scope={MICROSOFT_SCOPE.replace(' ', '%20')}&prompt=login"
    },
    rotates_token=True,
)
NETWORKS = by_name(AMAZON, GOOGLE, META, TIKTOK, MICROSOFT)


def configured(environment: Environment) -> list[str]:
    return [name for name, network in NETWORKS.items() if not network.unset(environment)]
