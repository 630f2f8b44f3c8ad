"""Getting a refresh token: the address that asks a user for consent, and the answer's exchange."""

from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from secrets import compare_digest, token_urlsafe
from urllib.parse import parse_qsl, urlencode

from domain.errors import InputError
from domain.spend.values import label
from trueup.config import Environment
from trueup.providers.ads import Network
from trueup.providers.oauth import Grant


@dataclass(frozen=True)
class Consent:
    """One request for consent. Its state and PKCE verifier make another's answer useless."""

    network: Network
    region: str
    environment: Environment
    return_to: str
    _state: str = field(default_factory=token_urlsafe, repr=False)
    _verifier: str = field(default_factory=token_urlsafe, repr=False)

    def __post_init__(self) -> None:
        needed = ("CLIENT_ID", "CLIENT_SECRET")
        if unset := [f"{self._prefix}_{name}" for name in needed if not self._value(name)]:
            raise InputError(
                f"set {' and '.join(unset)} first, from your own app for"
                f" {label(self.network.name)}, which must be allowed to return to {self.return_to}"
            )

    @property
    def address(self) -> str:
        challenge = urlsafe_b64encode(sha256(self._verifier.encode()).digest())
        query = {
            "client_id": self._value("CLIENT_ID"),
            "response_type": "code",
            "redirect_uri": self.return_to,
            "state": self._state,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        pages = self.network.consent_pages
        return f"{pages.get(self.region) or next(iter(pages.values()))}&{urlencode(query)}"

    def is_answered_by(self, address: str) -> bool:
        """Whether the browser was sent to `address` by this request, with a yes or a no."""
        answer = _query(address)
        ours = compare_digest(answer.get("state", "").encode(), self._state.encode())
        return ours and ("code" in answer or "error" in answer)

    def refresh_token(self, address: str) -> str:
        """Exchange the answer's code. Raises InputError for a no, or a ProviderError."""
        provider, answer = label(self.network.name), _query(address)
        if "code" not in answer:
            raise InputError(f"{provider} gave no consent: {answer.get('error')!r:.60}")
        form = {
            "grant_type": "authorization_code",
            "code": answer["code"],
            "code_verifier": self._verifier,
            "redirect_uri": self.return_to,
            "client_id": self._value("CLIENT_ID"),
            "client_secret": self._value("CLIENT_SECRET"),
        }
        remedy = f"check {self._prefix}_CLIENT_SECRET, and try again: an answer lasts 5 minutes"
        grant = Grant(self._value("TOKEN_URL"), f"{self._prefix}_TOKEN_URL", form, remedy)
        if token := grant.exchange(provider).refresh_token:
            return token
        raise InputError(f"{provider} gave no refresh token: withdraw consent, and try again")

    @property
    def _prefix(self) -> str:
        return self.network.name.upper()

    def _value(self, name: str) -> str:
        return self.network.variables(self.environment)[f"{self._prefix}_{name}"]


def _query(address: str) -> dict[str, str]:
    return dict(parse_qsl(address.strip(" \t\r\n'\"").partition("?")[2].partition("#")[0]))
