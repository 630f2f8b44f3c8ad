"""Signed calls to Meta's Graph API, and its paging."""

import hmac
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import chain
from typing import Any
from urllib.parse import parse_qs

import msgspec

from domain.backoff import LONGEST_RETRY_AFTER
from domain.errors import BadCredentials, InputError, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import (
    AccountRefused,
    AccountThrottled,
    StartTooOld,
    ThrottledPartWay,
    TooLarge,
)
from trueup.providers.account import Account
from trueup.providers.ads import replies
from trueup.providers.http import Client, Reply, Shape
from trueup.providers.registry import Variables

MOST_PAGES = 10_000
APP_THROTTLED = (4, 32, 341)
ACCOUNT_THROTTLED = (17, 613, *range(80000, 80015))
DEAD_TOKEN = (102, 190)
NO_PERMISSION = (10, *range(200, 300))
PASSING = (-2, 1, 2, 2601)
ENDED_VERSION, PAST_RETENTION = 2635, 3018
# Subcodes.
TOO_LARGE = (1487534, 1504018, 1504038)
BAD_QUERY = (1504041, 1504042)
NO_SUCH_OBJECT = 33


class MetaError(msgspec.Struct):
    code: int
    error_subcode: int | None = None
    message: str | None = None
    is_transient: bool | None = None


class _MetaReply(msgspec.Struct):
    error: MetaError


class _RateUsage(msgspec.Struct):
    reset_time_duration: float = 0  # seconds
    estimated_time_to_regain_access: float = 0  # minutes


class _Cursors(msgspec.Struct):
    after: str | None = None


class _Paging(msgspec.Struct):
    cursors: _Cursors | None = None
    next: str | None = None


class _GraphPage(msgspec.Struct):
    data: list[msgspec.Raw]  # decoded one at a time, since objects take far more room than text
    paging: _Paging | None = None


class MetaSession(Client):
    longest_retry_after = LONGEST_RETRY_AFTER

    def __init__(self, variables: Variables) -> None:
        version = re.fullmatch(r"v?(\d+)(\.\d)?", variables["META_ADS_API_VERSION"].lower())
        if not version:
            raise InputError("META_ADS_API_VERSION must be a version such as v27.0")
        self.version = f"v{version[1]}{version[2] or '.0'}"
        token, secret = variables["META_ADS_ACCESS_TOKEN"], variables["META_ADS_APP_SECRET"]
        proof = hmac.new(secret.encode(), token.encode(), "sha256").hexdigest()
        self._proof = {"appsecret_proof": proof} if secret else {}
        url = variables["META_ADS_API_URL"].rstrip("/")
        self._root = f"{url}/{self.version}"
        names = ("META_ADS_ACCESS_TOKEN", "META_ADS_API_URL")
        super().__init__(Account("Meta Ads", *names, token, url, (secret, proof)))

    def get(self, path: str, query: Mapping[str, Any]) -> Reply:
        url = f"{self._root}/{path}"
        return self._checked(self.send("GET", url, params={**query, **self._proof}))

    def post(self, path: str, form: Mapping[str, Any]) -> Reply:
        url = f"{self._root}/{path}"
        return self._checked(self.send("POST", url, data={**form, **self._proof}))

    def items(
        self, path: str, query: Mapping[str, Any], shape: type[Shape], reply: Reply
    ) -> Iterator[Shape]:
        """Yield what is on the first page, which `reply` holds, and on each that follows it."""
        cursors = set[str]()
        while True:
            page = self.read(reply, _GraphPage)
            yield from (_decoded(item, shape) for item in page.data)
            if not (page.paging and page.paging.next):
                return
            after = _cursor(page.paging)
            if not after or after in cursors or len(cursors) >= MOST_PAGES:
                raise ProviderError("Meta Ads' pages break off, or never end")
            cursors.add(after)
            del page, reply  # megabytes, which need not stay while the next arrives
            try:
                reply = self.get(path, {**query, "after": after})
            except AccountThrottled as error:
                raise ThrottledPartWay(str(error), error.retry_after) from None

    def read(self, reply: Reply, shape: type[Shape]) -> Shape:
        return _decoded(reply.content, shape)

    def failure(self, reply: Reply) -> ProviderError:
        if error := _error_in(reply.content):
            wait = _wait_asked(reply.headers) or self.retry_after(reply)
            return meaning(error, self.account, wait)
        return super().failure(reply)

    def _checked(self, reply: Reply) -> Reply:
        """Raise the reply's error, which may come with any status."""
        if not reply.ok or _error_in(reply.content):
            raise self.failure(reply)
        return reply


def _decoded(json: bytes | msgspec.Raw, shape: type[Shape]) -> Shape:
    """Numbers may come as strings."""
    try:
        return msgspec.json.decode(json, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise ProviderError(f"the answer is not in Meta's form: {error}") from None
    except (ValueError, RecursionError):
        raise ProviderError("the answer is cut off, or is not JSON") from None


def _cursor(paging: _Paging) -> str:
    """The `next` link holds the token and names a host, so it is never followed or quoted."""
    in_link = parse_qs((paging.next or "").partition("?")[2]).get("after", [""])[0]
    return (paging.cursors and paging.cursors.after) or in_link


def _error_in(content: bytes) -> MetaError | None:
    refusal = replies.parsed(content, _MetaReply)
    return refusal.error if refusal else None


def meaning(error: MetaError, account: Account, wait: timedelta | None = None) -> ProviderError:
    """Only the code tells what an error means: the status is mostly 400."""
    code, subcode, message = error.code, error.error_subcode, error.message or ""
    number = f"{code}/{subcode}" if subcode else code
    said = f"Meta Ads answered error {number}: {account.quoted(message)}".rstrip(": .")
    if code in APP_THROTTLED:
        return Throttled(said, wait)
    if code in ACCOUNT_THROTTLED:
        return AccountThrottled(said, wait)
    if "appsecret_proof" in message:
        return BadCredentials(f"{said}; set META_ADS_APP_SECRET to the secret of the token's app")
    if code in DEAD_TOKEN:
        return BadCredentials(
            f"{said}; `trueup spend connect meta` says how to make a new META_ADS_ACCESS_TOKEN"
        )
    if code == ENDED_VERSION:
        return BadCredentials(f"{said}; set META_ADS_API_VERSION to a current version")
    if code in NO_PERMISSION or subcode == NO_SUCH_OBJECT:
        return AccountRefused(said)
    if subcode in TOO_LARGE or "reduce the amount of data" in message:
        return TooLarge(said)
    if code == PAST_RETENTION:
        return StartTooOld(said)
    passing = (code in PASSING or error.is_transient) and subcode not in BAD_QUERY
    return ServerError(said) if passing else Refused(said)


def _wait_asked(headers: Mapping[str, str]) -> timedelta | None:
    """Return the longest wait that the usage headers name."""
    own = replies.parsed(headers.get("x-ad-account-usage", ""), _RateUsage)
    shared = headers.get("x-business-use-case-usage", "")
    by_business = replies.parsed(shared, dict[str, list[_RateUsage]]) or {}
    usages = filter(None, chain([own], *by_business.values()))
    waits = (max(u.reset_time_duration, 60 * u.estimated_time_to_regain_access) for u in usages)
    with suppress(ValueError, OverflowError):
        return timedelta(seconds=max([0, *waits])) or None
    return None
