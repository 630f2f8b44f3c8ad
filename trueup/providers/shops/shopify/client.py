"""Calls to Shopify's Admin GraphQL API: the token, the cost throttle, and what failures mean."""

import ipaddress
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

import httpx
import msgspec

from domain.errors import InputError, NeedsPerson, ProviderError, Refused, Throttled, Unavailable
from domain.shop.interface import Denied, Shop
from trueup.providers.account import Account
from trueup.providers.http import Reply
from trueup.providers.oauth import Grant, OAuthClient
from trueup.providers.registry import Variables
from trueup.providers.shops.shopify.queries import ACCESS, Fragment, Installation

API_VERSION = "2026-10"
TOKEN_PATH = "/admin/oauth/access_token"
THROTTLED_TRIES = 4
LONGEST_WAIT_SECONDS = 25
SHARE = 0.48  # of the rate limit, which leaves room for `SAVED_SECONDS` within a half
SAVED_SECONDS = 10  # how much of an unused share may be spent at once

T = TypeVar("T")


class _Bucket(Fragment):
    currently_available: float
    restore_rate: float


class _Cost(Fragment):
    throttle_status: _Bucket
    requested_query_cost: float = 0
    actual_query_cost: float | None = None


class _Extensions(Fragment):
    cost: _Cost | None = None
    code: str = ""


class _QueryError(Fragment):
    message: str = ""
    extensions: _Extensions = msgspec.field(default_factory=_Extensions)


class _Answer(Fragment):
    data: Any = None
    errors: list[_QueryError] = []
    extensions: _Extensions = msgspec.field(default_factory=_Extensions)


class ShopifyClient(OAuthClient):
    deadline = timedelta(seconds=30)

    def __init__(self, variables: Variables, shop: Shop) -> None:
        names = ["SHOPIFY_" + name for name in ("ACCESS_TOKEN", "CLIENT_ID", "CLIENT_SECRET")]
        token, client_id, secret = (variables[name] for name in names)
        token_name, id_name, secret_name = map(variables.spelled, names)
        if not bool(token) != bool(client_id) == bool(secret):
            raise InputError(
                f"Shopify needs either {id_name} with {secret_name}, or {token_name} alone"
            )
        url, url_name = variables["SHOPIFY_STORE_URL"], variables.spelled("SHOPIFY_STORE_URL")
        url = url if "://" in url else f"https://{url}"
        account = Account("Shopify", token_name if token else id_name, url_name, token, url)
        self.endpoint = _endpoint(url, url_name)
        remedy = (
            f"check {id_name} and {secret_name}, "
            "and that the app is the shop's own and is installed there"
        )
        form = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret}
        token_url = str(self.endpoint.join(TOKEN_PATH))
        grant = Grant(token_url, account.url_variable, form, remedy)
        super().__init__(account, None if token else grant)
        self.use_proxy = self.endpoint.scheme == "https"  # a proxy must not see the token
        self.shop = shop
        self._scopes: set[str] | None = None

    def signature(self, key: str) -> dict[str, str]:
        return {"X-Shopify-Access-Token": key}

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status in (402, 423):
            return NeedsPerson(f"Shopify answered {reply.status}: the shop is frozen or locked")
        return super().failure(reply)

    def lacks(self, *scopes: str, afresh: bool = False) -> list[str]:
        """Return those of the access scopes that the app has not been granted."""
        if afresh or self._scopes is None:
            installation = self.ask(ACCESS, dict[str, Installation])["currentAppInstallation"]
            granted = {scope.handle for scope in installation.access_scopes}
            self._scopes = granted | {scope.replace("write_", "read_") for scope in granted}
            if "read_online_store_pages" in self._scopes:  # it opens the same pages and articles
                self._scopes.add("read_content")
        return [scope for scope in scopes if scope not in self._scopes]

    def require(self, *scopes: str) -> None:
        if lacking := self.lacks(*scopes):
            raise Denied(f"the Shopify app needs the access scope {' and '.join(lacking)}")

    def ask(self, query: str, shape: type[T], /, *tolerated: type, **variables: object) -> T:
        """Data that comes with an error is not used: its nulls would look like deletions.

        But if `Denied` is tolerated, what the app may not read is null, and fails nothing else.
        """
        answer = self._answer(query, variables)
        for error in map(self._query_failure, answer.errors):
            if not (answer.data and isinstance(error, tolerated)):
                raise error
        try:
            return msgspec.convert(answer.data, shape)
        except msgspec.ValidationError:
            raise self.account.strange_answer() from None

    def _answer(self, query: str, variables: dict[str, object]) -> _Answer:
        for _ in range(THROTTLED_TRIES):
            time.sleep(min(max(self.shop.paid_until - time.time(), 0), LONGEST_WAIT_SECONDS))
            body = {"query": query, "variables": variables}
            answer = self.call("POST", self.endpoint, _Answer, json=body)
            if cost := answer.extensions.cost:
                self._charge(cost)
            if not answer.errors:
                self.shop.calls["ok"] += 1
            if not answer.errors or answer.errors[0].extensions.code != "THROTTLED":
                return answer
            if not cost:
                break
            self.shop.calls["throttled"] += 1
        raise Throttled("Shopify is throttling requests")

    def _charge(self, cost: _Cost) -> None:
        """Put off the next call until our share has paid for this, and the bucket holds another."""
        shop, now, bucket = self.shop, time.time(), cost.throttle_status
        points, rate = cost.actual_query_cost or 0, max(bucket.restore_rate, 1)
        paid_at = min(max(shop.paid_until, now - SAVED_SECONDS), now) + points / (rate * SHARE)
        lacking = cost.requested_query_cost - bucket.currently_available
        shop.points += points
        shop.paid_until = max(paid_at, now + lacking / rate) if lacking > 0 else paid_at

    def _query_failure(self, error: _QueryError) -> Exception:
        said = f"Shopify said: {self.account.quoted(error.message)}"
        if error.extensions.code == "ACCESS_DENIED":
            return Denied(said)
        if error.extensions.code == "SHOP_INACTIVE":
            return InputError(said)
        if error.extensions.code in ("INTERNAL_SERVER_ERROR", "TIMEOUT"):
            return Unavailable(said)
        return Refused(said)


def _endpoint(store_url: str, variable: str) -> httpx.URL:
    url = None
    with suppress(httpx.InvalidURL):
        url = httpx.URL(store_url)
    if url is None or url.host == "admin.shopify.com" or url.userinfo:
        raise InputError(f"{variable} must be like https://NAME.myshopify.com")
    if url.scheme != "https" and not _is_loopback(url.host):
        raise InputError(f"{variable} must start with https://, to keep the token secret")
    return url.join(f"/admin/api/{API_VERSION}/graphql.json")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
