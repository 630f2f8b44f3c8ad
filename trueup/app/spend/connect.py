"""Connects an ad network: asks a user for consent."""

from pkgutil import resolve_name

from trueup.config import Environment
from trueup.providers.ads import NETWORKS
from trueup.providers.ads.consent import Consent

__all__ = ["Consent", "ask"]


def ask(environment: Environment, network: str, region: str, return_to: str) -> Consent:
    its = NETWORKS[f"{network}_ads"]
    consent: Consent = resolve_name(its.consent_code)(its, region, environment, return_to)
    return consent
