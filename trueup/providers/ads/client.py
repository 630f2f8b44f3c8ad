"""What the clients of all ad networks share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, Any

from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER
from domain.spend.values import label
from trueup.providers.account import Account
from trueup.providers.ads import Network
from trueup.providers.http import Reply
from trueup.providers.oauth import Grant, OAuthClient
from trueup.providers.registry import Variables

Now = Callable[[], datetime]


class AdClient(OAuthClient):
    """Without a `grant`, it signs with the network's token itself."""

    network: Network

    def __init__(
        self, variables: Variables, now: Now, grant: Grant | None, *secrets: str, url: str = ""
    ) -> None:
        token_name, url_name = self.network.needs[-1], f"{self.network.name.upper()}_API_URL"
        key, url = "" if grant else variables[token_name], url or variables[url_name].rstrip("/")
        account = Account(label(self.network.name), token_name, url_name, key, url, secrets)
        super().__init__(account, grant, now)

    def listed(self, reply: Reply, id: int | str, *about: str | None, **more: Any) -> AdAccount:
        """Return an account that `reply` lists. `about` is its name, currency and time zone."""
        name, currency, zone = (each or "" for each in about)
        more |= {"simulated": SIMULATED_HEADER in reply.headers, "parts": self.network.parts}
        return AdAccount(self.network.name, str(id), name, currency, zone, **more)

    def answered(self, code: int | str, message: str | None) -> str:
        """Put into words an error that only its code explains."""
        words = self.account.quoted(message or "")
        return f"{self.account.provider} answered error {code}: {words}".rstrip(": .")

    @contextmanager
    def downloaded(self, link: str, largest: int) -> Iterator[IO[bytes]]:
        with TemporaryFile() as file:
            self.download(link, file, what="the report", largest=largest)
            file.seek(0)
            yield file
