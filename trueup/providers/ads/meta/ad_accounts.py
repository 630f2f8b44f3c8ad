"""Lists the ad accounts that a token reaches, and what is about to end."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from hashlib import sha256

import msgspec

from domain.errors import BadCredentials, ProviderError, Refused, Throttled
from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER, AccountListing, Expiry
from domain.spend.values import DAY
from trueup.providers.ads import META
from trueup.providers.ads.meta.session import MetaSession

QUERY = {"fields": "account_id,name,currency,timezone_name,account_status", "limit": 500}
CLOSED = "101"  # a disabled or unsettled account can still be read
TOKEN_LIFE = 60 * DAY  # unless it was made to last for ever
TOKEN_REMEDY = "`trueup spend connect meta` says how to make a new META_ADS_ACCESS_TOKEN."
VERSION_REMEDY = "Upgrade trueup, or set META_ADS_API_VERSION to a later version."
SUNSETS = {
    "v25.0": ("Meta's API v25.0", date(2027, 2, 23)),
    "v27.0": ("If it lasts the usual year, Meta's API v27.0", date(2027, 11, 4)),
}


class _ListedAdAccount(msgspec.Struct):
    account_id: int | None = None
    id: str = ""
    name: str | None = None
    currency: str | None = None
    timezone_name: str | None = None
    account_status: int | str | None = None


class _TokenDetails(msgspec.Struct):
    expires_at: int  # 0: never


class _Inspected(msgspec.Struct):
    data: _TokenDetails


def listing(session: MetaSession, today: date) -> AccountListing:
    try:
        reply = session.get("me/adaccounts", QUERY)
        listed = list(session.items("me/adaccounts", QUERY, _ListedAdAccount, reply))
    except Throttled:
        raise
    except Refused as error:
        raise BadCredentials(
            f"{error}; check META_ADS_API_VERSION, and that META_ADS_ACCESS_TOKEN has ads_read"
        ) from None
    accounts = [
        AdAccount(
            META.name,
            id,
            each.name or "",
            each.currency or "",
            each.timezone_name or "",
            META.parts,
            problem="it is closed" if str(each.account_status) == CLOSED else "",
            simulated=SIMULATED_HEADER in reply.headers,
        )
        for each in listed
        if (id := str(each.account_id or each.id.removeprefix("act_"))).isdecimal()
    ]
    answered_as = reply.headers.get("facebook-api-version", session.version)
    return AccountListing(
        accounts,
        "one was listed without an id" if len(accounts) < len(listed) else "",
        [*_token_end(session, today), *_version_end(session.version, answered_as, today)],
    )


def _token_end(session: MetaSession, today: date) -> list[Expiry]:
    token = session.account.key
    with suppress(ProviderError, ValueError, OverflowError, OSError):
        # The only call with the token in its address, which `Client` never logs or quotes.
        reply = session.get("debug_token", {"input_token": token})
        seconds = session.read(reply, _Inspected).data.expires_at
        end = datetime.fromtimestamp(seconds, UTC).date()
        return [Expiry("The Meta access token", end, TOKEN_REMEDY)] if seconds else []
    what = "Meta did not say whether its access token expires. If it does, at the latest it"
    return [Expiry(what, today + TOKEN_LIFE, TOKEN_REMEDY, sha256(token.encode()).hexdigest()[:12])]


def _version_end(version: str, answered_as: str, today: date) -> Iterator[Expiry]:
    if answered_as != version:
        what = f"Meta already answers as {answered_as:.10}, so support for its API {version}"
        yield Expiry(what, today + DAY, VERSION_REMEDY)
    elif version in SUNSETS:
        yield Expiry(*SUNSETS[version], VERSION_REMEDY)
