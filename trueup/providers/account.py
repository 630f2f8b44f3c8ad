"""An account with a remote provider: its address, its secrets, and the errors that name them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from domain.errors import InputError, QuotaSpent, Unavailable

LONGEST_QUOTE = 240
SHORTEST_REAL_SECRET = 8
# A link's signature is in its query. Amazon's and Google's tokens are known by their start.
LOOKS_SECRET = r"(?<=\?)\S+=\S+|(Atz[ar](\||%7C)|ya29\.)[^\s\"']+"


@dataclass
class Account:
    """The variables are the names that an error message tells the user to check."""

    provider: str
    key_variable: str
    url_variable: str
    key: str = field(repr=False)  # an API key, or the latest access token
    url: str = field(repr=False)  # empty for the provider's own address
    secrets: tuple[str, ...] = field(default=(), repr=False)  # anything else to redact

    def __post_init__(self) -> None:
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has: copy it again")
        if self.url and not _is_web_address(self.url):
            raise InputError(f"{self.url_variable} must be an address like https://host:port")

    def quota_spent(self, status: int, detail: str) -> QuotaSpent:
        return QuotaSpent(f"{self.said(status, detail)}; the quota is spent: raise it, or wait")

    def strange_answer(self) -> Unavailable:
        return Unavailable(
            f"the answer is not in {self.provider}'s form; check {self.url_variable}"
        )

    def said(self, status: int, detail: str) -> str:
        return f"{self.provider} answered {status}: {self.quoted(detail)}".rstrip(": .")

    def quoted(self, words: str) -> str:
        """Make a server's words safe to log and store: short, on one line, secrets redacted."""
        address = urlsplit(self.url)
        given = (self.key, *self.secrets, address.password, address.username, address.query)
        secrets = {form for secret in given if secret for form in (secret, unquote(secret))}
        patterns = [
            # A short one, such as the key "x" for a local server, is also part of ordinary words.
            re.escape(each) if len(each) >= SHORTEST_REAL_SECRET else rf"\b{re.escape(each)}\b"
            for each in sorted(secrets, key=len, reverse=True)
        ]
        redacted = re.sub("|".join([*patterns, LOOKS_SECRET]), "…", words[: LONGEST_QUOTE * 20])
        return "".join(filter(str.isprintable, " ".join(redacted.split())))[:LONGEST_QUOTE]


def _is_web_address(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        named = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        return named and url.isprintable() and " " not in url
    return False
