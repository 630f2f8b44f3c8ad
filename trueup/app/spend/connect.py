"""Connects an ad network: asks for consent, and says which variables to set from the answer."""

from datetime import date

from trueup.config import Environment
from trueup.providers.ads import AMAZON, NETWORKS
from trueup.providers.ads.consent import Consent

__all__ = ["Consent", "ask", "variables"]


def ask(environment: Environment, network: str, region: str, return_to: str) -> Consent:
    return Consent(NETWORKS[f"{network}_ads"], region, environment, return_to)


def variables(consent: Consent, answer: str, today: date) -> dict[str, str]:
    found = {consent.network.needs[-1]: consent.refresh_token(answer)}
    # Amazon's token lasts a year from consent, and no reply says so.
    dated = consent.network is AMAZON
    return found | ({"AMAZON_ADS_CONSENT_DATE": str(today)} if dated else {})
