"""Made-up accounts. Each one's `route` is the manager directly above it."""

from domain.spend.accounts import AdAccount
from trueup.providers.ads import GOOGLE

MANAGES, TESTS = "it is a manager account", "it is a test account"


def _customer(
    id: str, name: str, under: str = "", no_spend: str = "", currency: str = "USD"
) -> AdAccount:
    zone = "Europe/London" if currency == "GBP" else "America/Los_Angeles"
    return AdAccount(
        "google_ads",
        id,
        f"Simulated {name}",
        currency,
        zone,
        GOOGLE.parts,
        route=under,
        no_spend=no_spend,
    )


MANAGER = _customer("1000000001", "manager", no_spend=MANAGES)
TEAM = _customer("1000000002", "team", MANAGER.id, MANAGES)
US = _customer("2000000001", "US shop", TEAM.id)
UK = _customer("2000000002", "UK shop", currency="GBP")
TEST = _customer("2000000003", "test", MANAGER.id, TESTS)
