"""Getting a token: the address that asks a user for consent, and the answer's exchange."""

from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from secrets import compare_digest, token_urlsafe
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode

from domain.errors import InputError
from domain.spend.values import label
from trueup.config import Environment
from trueup.providers.ads import AMAZON, Network
from trueup.providers.oauth import Grant


@dataclass(frozen=True)
class Consent:
    """One request for consent. Its state and PKCE verifier make another's answer useless."""

    app_variables: ClassVar = ("CLIENT_ID", "CLIENT_SECRET")  # after the network's prefix
    code_name: ClassVar = "code"  # in the answer

    network: Network
    region: str
    environment: Environment
    return_to: str
    _state: str = field(default_factory=token_urlsafe, repr=False)
    _verifier: str = field(default_factory=token_urlsafe, repr=False)

    def __post_init__(self) -> None:
        needed = self.app_variables
        if unset := [f"{self._prefix}_{name}" for name in needed if not self._value(name)]:
            raise InputError(
                f"set {' and '.join(unset)} first, from your own app for"
                f" {label(self.network.name)}, which must be allowed to return to {self.return_to}"
            )

    @property
    def address(self) -> str:
        pages = self.network.consent_pages
        page = pages.get(self.region) or next(iter(pages.values()))
        query = self._request() | {"redirect_uri": self.return_to, "state": self._state}
        return f"{page}{'&' if '?' in page else '?'}{urlencode(query)}"

    def is_answered_by(self, address: str) -> bool:
        """Whether the browser was sent to `address` by this request, with a yes or a no."""
        answer = _query(address)
        ours = compare_digest(answer.get("state", "").encode(), self._state.encode())
        return ours and (self.code_name in answer or "error" in answer)

    def variables(self, address: str, today: date) -> dict[str, str]:
        """Exchange the answer's code for what to set. Raises InputError, or a ProviderError."""
        provider, answer = label(self.network.name), _query(address)
        if self.code_name not in answer:
            raise InputError(f"{provider} gave no consent: {answer.get('error')!r:.60}")
        if not (token := self._exchange(answer[self.code_name])):
            raise InputError(f"{provider} gave no refresh token: withdraw consent, and try again")
        # Amazon's token lasts a year from consent, and no reply says so.
        dated = {"AMAZON_ADS_CONSENT_DATE": str(today)} if self.network is AMAZON else {}
        return {self.network.needs[-1]: token} | dated

    def _request(self) -> dict[str, str]:
        challenge = urlsafe_b64encode(sha256(self._verifier.encode()).digest())
        return {
            "client_id": self._value("CLIENT_ID"),
            "response_type": "code",
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        }

    def _exchange(self, code: str) -> str:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": self._verifier,
            "redirect_uri": self.return_to,
            "client_id": self._value("CLIENT_ID"),
            "client_secret": self._value("CLIENT_SECRET"),
        }
        remedy = f"check {self._prefix}_CLIENT_SECRET, and try again: an answer lasts 5 minutes"
        grant = Grant(self._value("TOKEN_URL"), f"{self._prefix}_TOKEN_URL", form, remedy)
        return grant.exchange(label(self.network.name)).refresh_token

    @property
    def _prefix(self) -> str:
        return self.network.name.upper()

    def _value(self, name: str) -> str:
        return self.network.variables(self.environment)[f"{self._prefix}_{name}"]


def _query(address: str) -> dict[str, str]:
    return dict(parse_qsl(address.strip(" \t\r\n'\"").partition("?")[2].partition("#")[0]))
