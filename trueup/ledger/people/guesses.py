"""The limit on wrong passwords, which every process shares. Each one is forgiven in its turn."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from trueup.ledger.people.tables import guesses
from trueup.ledger.tables import is_waiting
from trueup.ledger.upsert import upsert

FREE_GUESSES = 10
ONE_MORE_GUESS_EVERY = timedelta(seconds=6)
LONGEST_DEBT = timedelta(hours=1)  # more than guesses made at the same moment can run up


def wait(connection: Connection, target: str, now: datetime) -> timedelta:
    """Return how long it is until the next guess is heard: zero if it is heard now."""
    debt = _forgiven_at(connection, target, now) - now
    return max(debt - (FREE_GUESSES - 1) * ONE_MORE_GUESS_EVERY, timedelta())


def count(connection: Connection, target: str, now: datetime) -> None:
    connection.execute(guesses.delete().where(guesses.c.forgiven_at <= now))
    forgiven_at = _forgiven_at(connection, target, now) + ONE_MORE_GUESS_EVERY
    upsert(connection, guesses, [{"target": target, "forgiven_at": forgiven_at}])


def _forgiven_at(connection: Connection, target: str, now: datetime) -> datetime:
    at = guesses.c.forgiven_at
    query = select(at).where(guesses.c.target == target, is_waiting(at, now, LONGEST_DEBT))
    return connection.scalar(query) or now
