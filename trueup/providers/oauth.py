"""OAuth access tokens: fetched when first needed, and again when nearly expired or refused."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from hmac import digest
from threading import Lock
from typing import Annotated, Any

import httpx
import msgspec

from domain.errors import BadCredentials
from domain.spend.source import TokenStore
from trueup.providers.account import Account
from trueup.providers.http import Client, Reply
from trueup.providers.registry import Variables

RENEW_AFTER = 0.9  # of a token's life
SECRET_FIELDS = ("client_secret", "refresh_token", "code", "code_verifier")
# A refusal may be a web page that repeats the secret, so only its error code is quoted.
ERROR_CODE = re.compile(
    rb"invalid_(client|grant|request|scope)|unauthorized_client|unsupported_grant_type"
    rb"|app_not_installed|shop_not_permitted|application_cannot_be_found|interaction_required"
)


class Token(msgspec.Struct):
    access_token: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]+\Z")]  # safe in a header
    expires_in: Annotated[float, msgspec.Meta(ge=0, le=10**9)] = 3600
    refresh_token: str = ""
    refresh_token_expires_in: Annotated[float, msgspec.Meta(ge=0, le=10**9)] | None = None


@dataclass(frozen=True)
class Grant:
    """What to post, and where, for a token. `remedy` tells the user what to do if it is refused."""

    url: str
    url_variable: str
    form: Mapping[str, str] = field(repr=False)
    remedy: str

    @classmethod
    def of_refresh_token(cls, variables: Variables, network: str, **more: str) -> "Grant":
        """For an ad network whose variables have the usual names, such as GOOGLE_ADS_CLIENT_ID."""
        prefix, names = f"{network.upper()}_ADS", ("refresh_token", "client_id", "client_secret")
        form = {name: variables[f"{prefix}_{name.upper()}"] for name in names}
        remedy = (
            f"check {prefix}_CLIENT_ID and {prefix}_CLIENT_SECRET, or authorize again"
            f" (`trueup spend connect {network}`) for a new {prefix}_REFRESH_TOKEN"
        )
        at = f"{prefix}_TOKEN_URL"
        return Grant(variables[at], at, form | more | {"grant_type": "refresh_token"}, remedy)

    @property
    def secrets(self) -> tuple[str, ...]:
        return tuple(self.form[name] for name in SECRET_FIELDS if name in self.form)

    def exchange(self, provider: str, *, use_proxy: bool = True) -> Token:
        client = Client(Account(provider, "", self.url_variable, "", self.url, self.secrets))
        client.use_proxy = use_proxy
        reply = client.send("POST", self.url, data=self.form)
        code = ERROR_CODE.search(reply.content)
        if reply.status in (400, 401, 403, 404) and (code or reply.complaint):
            said = client.account.said(reply.status, code[0].decode() if code else "")
            raise BadCredentials(f"{said}; {self.remedy}")
        return client.read(reply, Token)


@dataclass(frozen=True)
class RotatingGrant(Grant):
    """A refresh token that is replaced at each use, so that the latest has to be stored.

    It is encrypted with a key made from the token in the environment. A backup alone thus gives no
    access, and a new token there makes the stored one unreadable, and takes its place.
    """

    store: TokenStore

    def exchange(self, provider: str, *, use_proxy: bool = True) -> Token:
        """No lock is held during the call. Of workers that renew at once, the first is stored."""
        from cryptography.fernet import Fernet, InvalidToken

        first, refused = self.form["refresh_token"], set[str]()
        cipher = Fernet(urlsafe_b64encode(digest(first.encode(), b"stored token", "sha256")))
        while True:
            stored, latest = self.store.load(), first
            with suppress(InvalidToken):
                latest = cipher.decrypt(stored).decode()
            used = first if latest in refused else latest
            grant = replace(self, form={**self.form, "refresh_token": used})
            try:
                token = Grant.exchange(grant, provider, use_proxy=use_proxy)
            except BadCredentials:
                refused.add(used)
                # Another worker may have stored a newer one meanwhile.
                if first in refused and self.store.load() == stored:
                    raise
                continue
            if token.refresh_token:
                self.store.replace(stored, cipher.encrypt(token.refresh_token.encode()).decode())
            return token


class OAuthClient(Client):
    """Signs with a token from `grant`, which its threads share, or else with the account's key."""

    def __init__(
        self,
        account: Account,
        grant: Grant | None,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        secrets = grant.secrets if grant else ()
        super().__init__(replace(account, secrets=account.secrets + secrets))
        self._grant, self.now = grant, now
        self._renewing, self._renew_at = Lock(), now()
        self.grant_ends: datetime | None = None  # if the last renewal said so

    def send(self, method: str, url: httpx.URL | str, **request: Any) -> Reply:
        token = self._token()
        reply = self._send(token, method, url, **request)
        if self._grant and self.refuses_token(reply):
            reply = self._send(self._token(refused=token), method, url, **request)
        return reply

    def refuses_token(self, reply: Reply) -> bool:
        """Whether a new access token might get another answer."""
        return reply.status == 401

    def _token(self, refused: str = "") -> str:
        with self._renewing:
            if self._grant and (self.account.key in ("", refused) or self.now() >= self._renew_at):
                token = self._grant.exchange(self.account.provider, use_proxy=self.use_proxy)
                self.account.key = token.access_token
                self._renew_at = self.now() + timedelta(seconds=token.expires_in * RENEW_AFTER)
                if left := token.refresh_token_expires_in:
                    self.grant_ends = self.now() + timedelta(seconds=left)
            return self.account.key
