"""Signed-in calls to Microsoft Advertising, and what each of its errors means."""

from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hmac import digest
from typing import Any

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from domain.errors import BadCredentials, InputError, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import AccountRefused, AccountThrottled, TokenStore
from trueup.providers.account import Account
from trueup.providers.ads import MICROSOFT_SCOPE, replies
from trueup.providers.http import Reply
from trueup.providers.oauth import Grant, OAuthClient, Token
from trueup.providers.registry import Variables

HOSTS = {
    "CustomerManagement": "https://clientcenter.api.bingads.microsoft.com",
    "Reporting": "https://reporting.api.bingads.microsoft.com",
}
INTERNAL, WRONG_CREDENTIALS, EXPIRED_TOKEN, BOOKS_OPEN = 0, 105, 109, 2004
NO_ACCESS = (106, 2003)
TOO_MANY = (117, 207)  # calls, and running reports


class _MicrosoftError(msgspec.Struct, rename="pascal"):
    code: int
    message: str | None = None


class _MicrosoftFault(msgspec.Struct, rename="pascal"):
    errors: list[_MicrosoftError] | None = None
    operation_errors: list[_MicrosoftError] | None = None
    batch_errors: list[_MicrosoftError] | None = None


@dataclass(frozen=True)
class RotatingGrant(Grant):
    """A refresh token that is replaced at each use, so that the latest has to be stored.

    It is encrypted with a key made from the token in the environment. A backup alone thus gives no
    access, and a new token there makes the stored one unreadable, and takes its place.
    """

    store: TokenStore

    def exchange(self, provider: str, *, use_proxy: bool = True) -> Token:
        """No lock is held during the call. Of workers that renew at once, the first is stored."""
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


class MicrosoftSession(OAuthClient):
    def __init__(
        self, variables: Variables, now: Callable[[], datetime], tokens: TokenStore
    ) -> None:
        self._developer = variables["MICROSOFT_ADS_DEVELOPER_TOKEN"]
        if not (self._developer.isascii() and self._developer.isprintable()):
            raise InputError("MICROSOFT_ADS_DEVELOPER_TOKEN holds odd characters: copy it again")
        url = variables["MICROSOFT_ADS_API_URL"].rstrip("/")
        names = ("MICROSOFT_ADS_REFRESH_TOKEN", "MICROSOFT_ADS_API_URL")
        account = Account("Microsoft Ads", *names, "", url, (self._developer,))
        first = Grant.of_refresh_token(variables, "microsoft", scope=MICROSOFT_SCOPE)
        self._remedy = first.remedy
        super().__init__(account, RotatingGrant(**vars(first), store=tokens), now)

    def post(self, service: str, path: str, body: dict[str, Any], **headers: str) -> Reply:
        url = f"{self.account.url or HOSTS[service]}/{service}/v13/{path}"
        return self.send("POST", url, json=body, headers=headers)

    def signature(self, key: str) -> dict[str, str]:
        return super().signature(key) | {"DeveloperToken": self._developer}

    def refuses_token(self, reply: Reply) -> bool:
        error = None if reply.ok else _error_in(reply)
        return error.code in (WRONG_CREDENTIALS, EXPIRED_TOKEN) if error else reply.status == 401

    def failure(self, reply: Reply) -> ProviderError:
        """Only the code tells what an error means."""
        if not (error := _error_in(reply)):
            return super().failure(reply)
        code, words = error.code, self.account.quoted(error.message or "")
        said = f"Microsoft Ads answered error {code}: {words}".rstrip(": .")
        if code in TOO_MANY:
            return Throttled(said, timedelta(minutes=1))
        if code == BOOKS_OPEN:  # they close about three hours after the day ends
            return AccountThrottled(said, timedelta(minutes=30))
        if code in NO_ACCESS:
            return AccountRefused(said)
        if code in (WRONG_CREDENTIALS, EXPIRED_TOKEN) or reply.status == 401:
            return BadCredentials(f"{said}; check MICROSOFT_ADS_DEVELOPER_TOKEN; {self._remedy}")
        return ServerError(said) if code == INTERNAL else Refused(said)


def _error_in(reply: Reply) -> _MicrosoftError | None:
    fault = replies.parsed(reply.content, _MicrosoftFault) or _MicrosoftFault()
    return next(iter(fault.errors or fault.operation_errors or fault.batch_errors or ()), None)
