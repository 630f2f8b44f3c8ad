"""A simulated OAuth server: a consent page that agrees at once, and the tokens that follow."""

from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from secrets import token_hex
from urllib.parse import urlencode

from flask import redirect, request
from werkzeug import Response

from tests.simulated.ads.network import SimulatedNetwork, as_json

HOUR = timedelta(hours=1)
CODE_LIFE = timedelta(minutes=5)


@dataclass
class SignIn:
    network: SimulatedNetwork
    client_id: str
    client_secret: str
    refresh_token: str
    token_prefix: str
    scope: str
    needs_offline: bool = False  # whether a refresh token must be asked for by name
    refresh_token_ends: datetime | None = None
    access_tokens: dict[str, datetime] = field(default_factory=dict)
    _codes: dict[str, tuple[dict[str, str], datetime]] = field(default_factory=dict)

    def serve(self, consent_path: str, token_path: str) -> None:
        self.network.app.add_url_rule(consent_path, "consent", self._consent)
        self.network.app.add_url_rule(token_path, "token", self._token, methods=["POST"])

    @property
    def secrets(self) -> list[str]:
        return [self.client_secret, self.refresh_token, *self.access_tokens]

    def accepts_caller(self) -> bool:
        token, now = request.headers.get("Authorization", ""), self.network.now()
        ends = self.access_tokens.get(token.removeprefix("Bearer "), now)
        return now < ends and not self.network.revoked

    def _consent(self) -> Response:
        asked = request.args.to_dict()
        wanted = {"client_id": self.client_id, "scope": self.scope, "response_type": "code"}
        if not (wanted.items() <= asked.items() and asked.get("code_challenge_method") == "S256"):
            return Response("Simulated: the request for consent is wrong", 400)
        code = f"4/{token_hex(12)}"
        self._codes[code] = (asked, self.network.now() + CODE_LIFE)
        return redirect(
            f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        )

    def _token(self) -> Response:
        form, now = request.form, self.network.now()
        caller = form.get("client_id"), form.get("client_secret")
        if caller != (self.client_id, self.client_secret):
            return as_json({"error": "invalid_client"}, 401)
        granted = self._redeem() if form["grant_type"] == "authorization_code" else self._refresh()
        if granted is None:
            return as_json({"error": "invalid_grant"}, 400)
        token = f"{self.token_prefix}{token_hex(16)}"
        self.access_tokens[token] = now + HOUR
        return as_json(
            {"access_token": token, "token_type": "bearer", "expires_in": 3600} | granted
        )

    def _redeem(self) -> dict[str, object] | None:
        form, now = request.form, self.network.now()
        asked, ends = self._codes.pop(form["code"], ({}, now))
        digest = sha256(form.get("code_verifier", "").encode()).digest()
        proof = (urlsafe_b64encode(digest).decode().rstrip("="), form.get("redirect_uri"))
        if now >= ends or proof != (asked["code_challenge"], asked["redirect_uri"]):
            return None
        online = self.needs_offline and asked.get("access_type") != "offline"
        return {} if online else {"refresh_token": self.refresh_token} | self._life_left()

    def _refresh(self) -> dict[str, object] | None:
        ended = self.refresh_token_ends and self.network.now() >= self.refresh_token_ends
        given = (request.form["grant_type"], request.form["refresh_token"])
        valid = given == ("refresh_token", self.refresh_token)
        return self._life_left() if valid and not (ended or self.network.revoked) else None

    def _life_left(self) -> dict[str, object]:
        if self.refresh_token_ends is None:
            return {}
        left = self.refresh_token_ends - self.network.now()
        return {"refresh_token_expires_in": int(left.total_seconds())}
