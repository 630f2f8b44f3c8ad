"""The HTTP client of every provider. It never retries: the ledger decides that.

A provider subclasses `Client` to say how requests are signed and what its own errors mean.
"""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from io import BytesIO
from queue import Empty, LifoQueue
from typing import IO, Any, TypeVar

import httpx
import msgspec

from domain.errors import (
    BadCredentials,
    NeedsPerson,
    ProviderError,
    Refused,
    ServerError,
    Throttled,
    Unavailable,
    Unreachable,
)
from trueup.providers.account import Account
from trueup.providers.deadline import Connections

Shape = TypeVar("Shape")

NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL, UnicodeError, TimeoutError, zlib.error)
NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    content: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def complaint(self) -> str:
        """The words of a JSON error, not yet redacted. Empty for any other body."""
        with suppress(ValueError, RecursionError):
            return _words(msgspec.json.decode(self.content))
        return ""


class Client:
    """Safe to share between threads. No redirect is followed: it would carry the key elsewhere."""

    deadline = timedelta(seconds=60)  # for a whole call, from connecting to the last byte
    download_deadline = timedelta(minutes=10)
    largest_reply = 32 * 2**20  # bytes, after decompression
    largest_file = 4 * 2**30  # the same, for a reply that goes `into` a file
    longest_retry_after = timedelta(hours=1)
    use_proxy = True

    def __init__(self, account: Account) -> None:
        # At INFO, which Dramatiq's command turns on, httpx would log every signed link.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        self.account = account
        self._idle: LifoQueue[Connections] = LifoQueue()

    def signature(self, key: str) -> dict[str, str]:
        """Return the headers that sign a request."""
        return {"Authorization": f"Bearer {key}"} if key else {}

    def failure(self, reply: Reply) -> ProviderError:
        """Return the error that a failed reply means."""
        account, status, complaint = self.account, reply.status, reply.complaint
        said = account.said(status, complaint)
        match status:
            case 401 | 403 if complaint or not reply.content:
                return BadCredentials(f"{said}; check {account.key_variable}")
            case 400 | 413 | 422 if complaint:
                return Refused(said)
            case 400 | 401 | 403 | 407 | 413 | 422:
                return Unreachable(
                    f"a {status} came back that is not in {account.provider}'s form; "
                    f"check {account.url_variable} and any proxy or firewall on the way"
                )
            case 402 | 456:
                return account.quota_spent(status, complaint)
            case 429 | 529:
                return Throttled(said, self.retry_after(reply))
            case 408 | 502 | 503:
                return Unreachable(said)
            case 504 | 524:  # a gateway stopped waiting, and the provider may have gone on
                return Unavailable(said)
            case _ if status == 409 or status >= 500:
                return ServerError(said)
        return NeedsPerson(f"{said}; check {account.url_variable}")

    def retry_after(self, reply: Reply) -> timedelta | None:
        with suppress(ValueError, OverflowError):
            seconds = max(float(reply.headers.get("Retry-After", "")), 0)
            return min(timedelta(seconds=seconds), self.longest_retry_after)
        return None

    def call(self, method: str, url: httpx.URL | str, shape: type[Shape], **request: Any) -> Shape:
        """Send a request and return its JSON as `shape`, or raise a ProviderError."""
        return self.read(self.send(method, url, **request), shape)

    def send(self, method: str, url: httpx.URL | str, **request: Any) -> Reply:
        """Send a signed request, with httpx's keywords, and return the reply of any status.

        With `into=file`, a successful reply's body goes there, and has as long as a download.
        """
        return self._send(self.account.key, method, url, **request)

    def read(self, reply: Reply, shape: type[Shape]) -> Shape:
        if not reply.ok:
            raise self.failure(reply)
        try:
            return msgspec.json.decode(reply.content, type=shape)
        except (ValueError, RecursionError):
            raise self.account.strange_answer() from None

    def download(self, link: str, file: IO[bytes], *, what: str, largest: int) -> None:
        """Write a link's bytes to `file` as they are stored. The request is not signed.

        Raises `Refused` past `largest` bytes, and otherwise a plain ProviderError, since the
        link's host says nothing about the provider. Messages name `what`, never the link.
        """
        request = {"headers": {"Accept-Encoding": "identity"}, "follow_redirects": True}
        try:
            with self._stream("GET", link, self.download_deadline, **request) as response:
                if response.status_code != 200:
                    raise ProviderError(f"the link to {what} answered {response.status_code}")
                if not _copy(response, file, largest, unzip=False):
                    raise Refused(f"{what} is over {largest >> 20} MB")
        except NETWORK_ERRORS as error:
            raise ProviderError(f"the link to {what} did not answer ({_kind(error)})") from None

    def _send(
        self,
        key: str,
        method: str,
        url: httpx.URL | str,
        into: IO[bytes] | None = None,
        **request: Any,
    ) -> Reply:
        provider, body = self.account.provider, BytesIO()
        headers = {"Accept-Encoding": "gzip", **request.pop("headers", {}), **self.signature(key)}
        deadline = self.download_deadline if into else self.deadline
        try:
            with self._stream(method, url, deadline, headers=headers, **request) as response:
                zipped = "gzip" in response.headers.get("Content-Encoding", "").lower()
                file = into if response.is_success else None
                largest = self.largest_file if file else self.largest_reply
                if not _copy(response, file or body, largest, unzip=zipped):
                    raise Unavailable(f"{provider} answered with over {largest >> 20} MB")
        except NEVER_CONNECTED:
            address = f"{self.account.url_variable} and " if self.account.url else ""
            raise Unreachable(f"cannot connect to {provider}; check {address}the network") from None
        except NETWORK_ERRORS as error:
            raise Unavailable(f"{provider} did not answer ({_kind(error)})") from None
        return Reply(response.status_code, response.headers, body.getvalue())

    @contextmanager
    def _stream(
        self, method: str, url: httpx.URL | str, deadline: timedelta, **request: Any
    ) -> Iterator[httpx.Response]:
        try:
            connections = self._idle.get_nowait()
        except Empty:
            connections = Connections(use_proxy=self.use_proxy)
        try:
            with connections.stream(method, url, deadline, **request) as response:
                yield response
        finally:
            self._idle.put(connections)


def _copy(response: httpx.Response, file: IO[bytes], largest: int, *, unzip: bool) -> bool:
    """Copy the body to `file`. Stop and return False once it is over `largest` bytes."""
    gzip, room = zlib.decompressobj(zlib.MAX_WBITS | 16), largest
    for chunk in response.iter_raw():
        room -= file.write(gzip.decompress(chunk, room + 1) if unzip else chunk)
        if room < 0:
            return False
    return True


def _kind(error: Exception) -> str:
    """Name only the kind of a network error, because its text can hold a link or a header."""
    timed_out = isinstance(error, TimeoutError | httpx.TimeoutException)
    return "it took too long" if timed_out else type(error).__name__


def _words(error: object) -> str:
    """Find the message in an error's JSON, which each provider wraps in its own way."""
    if isinstance(error, list):
        return _words(error[0]) if error else ""
    if isinstance(error, dict):
        keys = ("error", "errors", "message", "msg", "detail", "details", "code", "type")
        found = (_words(error.get(key)) for key in keys)
        return " ".join(dict.fromkeys(each for each in found if each and not each.isdecimal()))
    return error if isinstance(error, str) else ""
