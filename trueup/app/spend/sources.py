"""The loop's line to each network: one source a process, and a record of how each call went."""

from collections.abc import Sequence
from datetime import datetime

import structlog
from sqlalchemy import Connection

from domain.backoff import Cause, Cooldown
from domain.errors import InputError, NeedsPerson, ProviderError, Throttled, Unavailable
from domain.spend.pacing import COOLDOWN
from domain.spend.source import AccountThrottled, AdSource
from trueup.app.services import Services
from trueup.ledger import cooldowns, counters
from trueup.ledger.spend import networks
from trueup.ledger.spend.overview import account_key
from trueup.ledger.spend.tokens import StoredToken
from trueup.providers.ads import NETWORKS as NETWORKS

log = structlog.get_logger()

NOT_CONFIGURED = "Ad spend is not configured: set " + "; or ".join(
    ", ".join(network.needs) for network in NETWORKS.values()
)


def source(services: Services, network: str) -> AdSource:
    """Raises InputError for a variable that cannot be used."""
    if network not in services.ad_sources:
        tokens = StoredToken(services.database, network)
        connected = NETWORKS[network].source(services.environment, services.now, tokens)
        services.ad_sources.setdefault(network, connected)
    return services.ad_sources[network]


def require_configured(services: Services) -> list[str]:
    """Return the networks that this process or the workers have credentials for, or raise."""
    with services.database.read() as connection:
        workers = [name for name, its in networks.read_all(connection).items() if its.configured]
    if names := sorted({*services.ad_networks, *workers}):
        return names
    raise InputError(NOT_CONFIGURED)


def cooldown_over(
    connection: Connection, network: str, account_ids: Sequence[str], now: datetime
) -> Cooldown | None:
    """Return the cooldown that forbids a call for these accounts: the network's, or one's own."""
    keys = (network, *(account_key(network, id) for id in account_ids))
    return next(filter(None, (cooldowns.active(connection, key, now) for key in keys)), None)


def note_call(
    connection: Connection,
    network: str,
    account_ids: Sequence[str],
    error: ProviderError | None,
    now: datetime,
) -> Cooldown | None:
    """Count a call. Return the cooldown that it starts, unless the fault was the request's."""
    accounts = [account_key(network, id) for id in account_ids]
    if not isinstance(error, Throttled | Unavailable | NeedsPerson):
        result = "refused" if error else "ok"
        counters.add(connection, "provider_calls", provider=network, result=result)
        for key in (network, *accounts):
            cooldowns.note_success(connection, key, now)
        return None
    counters.add(connection, "provider_calls", provider=network, result=Cause.of(error))
    key = accounts[0] if isinstance(error, AccountThrottled) and len(accounts) == 1 else network
    cooldown = cooldowns.extend(connection, key, error, COOLDOWN, now)
    until = cooldown.until.isoformat()
    log.warning(
        "spend.cooldown", provider=key, cause=cooldown.cause.value, until=until, error=str(error)
    )
    return cooldown
