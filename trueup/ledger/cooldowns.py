"""Each provider's cooldown, shared by all workers. Write it under its own loop's topic."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from random import random

from sqlalchemy import Connection, select

from domain.backoff import Backoff, Cause, Cooldown, cool_down
from domain.errors import ProviderError
from trueup.ledger.database import lock_calls_too
from trueup.ledger.tables import cooldowns
from trueup.ledger.upsert import upsert

LANGUAGE = "language:"
EVERY = select(cooldowns)  # a row for each provider that is failing, so seldom any


def among(connection: Connection, providers: Sequence[str]) -> list[Cooldown]:
    """Return these providers' last cooldowns, ended or not, unless a call has worked since."""
    found = latest_of_all(connection)
    return [found[provider] for provider in providers if provider in found]


def latest(connection: Connection, provider: str) -> Cooldown | None:
    return latest_of_all(connection).get(provider)


def active(connection: Connection, provider: str, now: datetime) -> Cooldown | None:
    cooldown = latest(connection, provider)
    return cooldown if cooldown and cooldown.active(now) else None


def of_language(language: str) -> str:
    """Return the provider name under which the engine is paused for this language alone."""
    return LANGUAGE + language


def of_languages(connection: Connection) -> dict[str, Cooldown]:
    return {
        provider.removeprefix(LANGUAGE): cooldown
        for provider, cooldown in latest_of_all(connection).items()
        if provider.startswith(LANGUAGE)
    }


def extend(
    connection: Connection, provider: str, error: ProviderError, backoff: Backoff, now: datetime
) -> Cooldown:
    cooldown = cool_down(provider, latest(connection, provider), error, backoff, now, random())
    upsert(connection, cooldowns, [asdict(cooldown)])
    return cooldown


def note_success(connection: Connection, provider: str, now: datetime) -> None:
    """Forget a cooldown that is over. One that began during this call stands, but stops growing."""
    cooldown = latest(connection, provider)
    if cooldown and cooldown.active(now):
        its = cooldowns.c.provider == provider
        connection.execute(cooldowns.update().where(its).values(strikes=0, since=now))
    elif cooldown:
        end(connection, provider)


def end(connection: Connection, provider: str) -> None:
    connection.execute(cooldowns.delete().where(cooldowns.c.provider == provider))


def lift_pauses(connection: Connection, now: datetime, *also: Cause) -> None:
    """Allow one more try of keys, quotas and broken engines: someone may have fixed them."""
    lock_calls_too(connection)
    causes = [Cause.PROBE_FAILED, *also, *(cause for cause in Cause if cause.needs_person)]
    connection.execute(cooldowns.update().where(cooldowns.c.cause.in_(causes)).values(until=now))


def latest_of_all(connection: Connection) -> dict[str, Cooldown]:
    return {
        provider: Cooldown(provider, Cause(cause), *rest)
        for provider, cause, *rest in connection.execute(EVERY)
    }
