"""Signed-in calls to Google Ads. A query's reply goes to disk, and is read back row by row."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from io import BufferedIOBase
from tempfile import TemporaryFile
from typing import Any

import msgspec

from domain.backoff import LONGEST_RETRY_AFTER
from domain.errors import BadCredentials, InputError, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import AccountRefused, AccountThrottled, StartTooOld, TooLarge
from trueup.providers.account import Account
from trueup.providers.ads import replies
from trueup.providers.http import Reply, Shape
from trueup.providers.oauth import Grant, OAuthClient
from trueup.providers.registry import Variables

ERROR_KEY = b'"error"'
VERSION_REMEDY = "set GOOGLE_ADS_API_VERSION to a current version"
# These would refuse any account.
NEED_A_PERSON = {
    "UNSUPPORTED_VERSION": f"this API version has ended: {VERSION_REMEDY}",
    "CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION": (
        "apply for Explorer access for the Cloud project of GOOGLE_ADS_CLIENT_ID"
    ),
    "NOT_ADS_USER": "make GOOGLE_ADS_REFRESH_TOKEN as a user of the Ads accounts",
}
# One account's administrator asks these of its users.
ACCOUNT_REQUIRES = {
    "TWO_STEP_VERIFICATION_NOT_ENROLLED": "2-step verification",
    "ADVANCED_PROTECTION_NOT_ENROLLED": "Advanced Protection",
}


class _QuotaDetails(msgspec.Struct, rename="camel"):
    rate_scope: str = ""
    retry_delay: str = ""


class _ErrorDetails(msgspec.Struct, rename="camel"):
    quota_error_details: _QuotaDetails = msgspec.field(default_factory=_QuotaDetails)


class _AdsError(msgspec.Struct, rename="camel"):
    error_code: dict[str, str] = {}  # one entry: its kind, and its name
    message: str = ""
    details: _ErrorDetails = msgspec.field(default_factory=_ErrorDetails)


class _AdsFailure(msgspec.Struct):
    errors: list[_AdsError] = []


class _GoogleError(msgspec.Struct):
    code: int = 0
    message: str = ""
    details: list[_AdsFailure] = []


class _GoogleReply(msgspec.Struct):
    error: _GoogleError | None = None


class GoogleSession(OAuthClient):
    longest_retry_after = LONGEST_RETRY_AFTER

    def __init__(self, variables: Variables, now: Callable[[], datetime]) -> None:
        self.version = "v" + variables["GOOGLE_ADS_API_VERSION"].lower().removeprefix("v")
        if not re.fullmatch(r"v\d+", self.version):
            raise InputError("GOOGLE_ADS_API_VERSION must be a version such as v26")
        url = variables["GOOGLE_ADS_API_URL"].rstrip("/")
        self.root = f"{url}/{self.version}"
        account = Account("Google Ads", "GOOGLE_ADS_REFRESH_TOKEN", "GOOGLE_ADS_API_URL", "", url)
        super().__init__(account, Grant.of_refresh_token(variables, "google"), now)

    def search(
        self, customer: str, manager: str, query: str, shape: type[Shape]
    ) -> Iterator[Shape]:
        """Yield a query's rows. `manager` is the account through which `customer` is reached."""
        url = f"{self.root}/customers/{customer}/googleAds:searchStream"
        # Google compresses a reply only for an agent with "gzip" in its name.
        headers = {"User-Agent": "trueup (gzip)"}
        if manager:
            headers["login-customer-id"] = manager
        with TemporaryFile() as file:
            reply = self.send("POST", url, json={"query": query}, headers=headers, into=file)
            if not reply.ok:
                raise self.failure(reply)
            yield from replies.shaped(self._results(file), shape, strict=False)

    def failure(self, reply: Reply) -> ProviderError:
        error = _error_in(reply.content)
        if reply.status in (404, 501) and not (error and error.details):
            return BadCredentials(
                f"Google Ads answered {reply.status}, as it does once an API version has ended:"
                f" {VERSION_REMEDY} in place of {self.version}, or check GOOGLE_ADS_API_URL"
            )
        if error:
            return _meaning(error, reply.status, self.account, self.retry_after(reply))
        return super().failure(reply)

    def _results(self, file: BufferedIOBase) -> Iterator[Any]:
        """A stream that began with a 200 can still end in an error."""
        if not _has(file, ERROR_KEY):
            yield from replies.json_items(file, "item.results.item")
            return
        for item in replies.json_items(file, "item.results.item", "item.error"):
            if isinstance(item, dict) and item.keys().isdisjoint({"code", "message", "status"}):
                yield item
            else:
                error = replies.parsed(msgspec.json.encode(item), _GoogleError) or _GoogleError()
                raise _meaning(error, error.code or 500, self.account)


def _has(file: BufferedIOBase, text: bytes) -> bool:
    """Search a file from its start, and rewind it."""
    file.seek(0)
    seen = b""
    while text not in seen and (chunk := file.read(2**20)):
        seen = seen[-len(text) :] + chunk
    file.seek(0)
    return text in seen


def _error_in(content: bytes) -> _GoogleError | None:
    """Return the error of a reply in Google's form. A streamed one comes inside an array."""
    streamed = replies.parsed(content, list[_GoogleReply]) or ()
    wrapped = [replies.parsed(content, _GoogleReply), *streamed]
    return next((each.error for each in wrapped if each and each.error), None)


def _meaning(
    error: _GoogleError, status: int, account: Account, retry_after: timedelta | None = None
) -> ProviderError:
    reason = next((each for failure in error.details for each in failure.errors), _AdsError())
    kind, name = next(iter(reason.error_code.items()), ("", ""))
    said = account.said(status, f"{name} {reason.message or error.message}")
    if name in NEED_A_PERSON:
        return BadCredentials(f"{said}; {NEED_A_PERSON[name]}")
    if name in ACCOUNT_REQUIRES:
        remedy = f"turn on {ACCOUNT_REQUIRES[name]} for the user of GOOGLE_ADS_REFRESH_TOKEN"
        return AccountRefused(f"{said}; {remedy}")
    if kind == "quotaError" or status == 429:
        quota = reason.details.quota_error_details
        throttled = AccountThrottled if quota.rate_scope == "ACCOUNT" else Throttled
        return throttled(said, _duration(quota.retry_delay) or retry_after)
    if kind == "authorizationError" or name == "CUSTOMER_NOT_FOUND":
        return AccountRefused(said)
    if name == "REQUESTED_DATE_GRANULARITY_NOT_SUPPORTED":
        return StartTooOld(said)
    if name == "RESPONSE_SIZE_LIMIT_EXCEEDED":
        return TooLarge(said)
    if status in (401, 403):
        return BadCredentials(
            f"{said}; check that the Cloud project has the Google Ads API enabled,"
            " or run `trueup spend connect google` for a new GOOGLE_ADS_REFRESH_TOKEN"
        )
    return Refused(said) if 400 <= status < 500 else ServerError(said)


def _duration(seconds: str) -> timedelta | None:
    with suppress(ValueError, OverflowError):
        return timedelta(seconds=max(float(seconds.removesuffix("s")), 0))
    return None
