"""Connects an ad network: asks for consent, and says which variables to set from the answer."""

from datetime import date
from pkgutil import resolve_name

from trueup.config import Environment
from trueup.providers.ads import AMAZON, NETWORKS
from trueup.providers.ads.consent import Consent

__all__ = ["Consent", "ask", "variables"]


def ask(environment: Environment, network: str, region: str, return_to: str) -> Consent:
    its = NETWORKS[f"{network}_ads"]
    consent: Consent = resolve_name(its.consent_code)(its, region, environment, return_to)
    return consent


def variables(consent: Consent, answer: str, today: date) -> dict[str, str]:
    found = {consent.network.needs[-1]: consent.token(answer)}
    # Amazon's token lasts a year from consent, and no reply says so.
    dated = consent.network is AMAZON
    return found | ({"AMAZON_ADS_CONSENT_DATE": str(today)} if dated else {})
