"""Where messages go: Apprise's addresses, and the address that expects a heartbeat.

Each address is a secret, so an error names only the receiver's place and kind.
"""

import logging
import re
from concurrent.futures import Future
from datetime import timedelta
from threading import Thread
from typing import NamedTuple

from domain.errors import InputError, ProviderError
from trueup.providers.account import Account
from trueup.providers.http import Client

# Apprise's own 4 s would give a slow receiver each message again and again.
READ_SECONDS = 20
DEADLINE = timedelta(seconds=40)
# These show plain text as it is, or Apprise escapes it for them. Other chats may act on a
# mention or a Markdown link in a product's name.
SHOW_PLAIN_TEXT = {"E-Mail", "JSON", "XML", "Form", "ntfy", "Slack"}
INVISIBLE = "\N{ZERO WIDTH SPACE}"


class Notification(NamedTuple):
    kind: str  # `failure`, `success` or `info`, which receivers show as a colour or an icon
    title: str  # it never holds a shop's text
    body: str


class Receiver:
    def __init__(self, url: str) -> None:
        """Raises InputError if Apprise cannot use the address."""
        import apprise  # slow, and only sending needs it

        for name in ("apprise", "urllib3"):  # their lines quote parts of the address
            logging.getLogger(name).propagate = False
        asset = apprise.AppriseAsset(
            app_id="trueup",
            app_desc="trueup",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
            service_timeout=0,  # its timer's threads would keep the process from ending
            http_redirects=False,  # a redirected POST becomes a GET, which passes for delivered
        )
        if not (service := apprise.Apprise.instantiate(url, asset)):
            raise InputError("it is not an address that Apprise can use")
        service.socket_read_timeout = max(service.socket_read_timeout, READ_SECONDS)
        if service.overflow_mode == apprise.OverflowMode.UPSTREAM:  # which would refuse it for good
            service.overflow_mode = apprise.OverflowMode.SPLIT
        self.kind = str(service.service_name)
        self._apprise = apprise.Apprise(service, asset=asset)

    def send(self, message: Notification) -> None:
        """Raises ProviderError unless the receiver took it in time."""
        outcome: Future[str | None] = Future()
        Thread(target=lambda: outcome.set_result(self._refusal(message)), daemon=True).start()
        try:
            refusal = outcome.result(DEADLINE.total_seconds())
        except TimeoutError:
            refusal = "did not answer in time"
        if refusal:
            raise ProviderError(f"the {self.kind} service {refusal}")

    def _refusal(self, message: Notification) -> str | None:
        body = message.body
        if self.kind not in SHOW_PLAIN_TEXT:
            body = re.sub(r"[@<]|\](?=[(\[:])", rf"\g<0>{INVISIBLE}", body)
        if result := self._apprise.notify(body, message.title, message.kind, body_format="text"):
            return None
        status = re.search(r"error=(\d{3})\b", " ".join(each.message for each in result.logs()))
        return f"answered {status[1]}" if status else "could not be reached, or refused the message"


class Monitor(Client):
    """A service that raises the alarm when its address is no longer called."""

    deadline = timedelta(seconds=20)

    def __init__(self, url: str) -> None:
        """Raises InputError unless it is a web address."""
        variable = "TRUEUP_HEARTBEAT_URL"
        super().__init__(Account("the heartbeat's monitor", variable, variable, "", url))

    def ping(self) -> None:
        if not (reply := self.send("GET", self.account.url)).ok:
            raise ProviderError(f"{self.account.provider} answered {reply.status}")
