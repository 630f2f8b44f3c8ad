"""A refresh token that its network replaces at each use, so that the latest has to be stored.

It is encrypted with a key made from the token in the environment. A backup alone thus gives no
access, and a new token there makes the stored one unreadable, and takes its place.
"""

from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass
from hmac import digest

from cryptography.fernet import Fernet, InvalidToken

from domain.errors import BadCredentials
from domain.spend.source import TokenStore
from trueup.providers.oauth import Grant, Token


@dataclass(frozen=True)
class RotatingGrant(Grant):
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
            grant = Grant(
                self.url, self.url_variable, {**self.form, "refresh_token": used}, self.remedy
            )
            try:
                token = grant.exchange(provider, use_proxy=use_proxy)
            except BadCredentials:
                refused.add(used)
                # Another worker may have stored a newer one meanwhile.
                if first in refused and self.store.load() == stored:
                    raise
                continue
            if token.refresh_token:
                self.store.replace(stored, cipher.encrypt(token.refresh_token.encode()).decode())
            return token
