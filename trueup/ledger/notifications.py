"""The attention list's incidents, and the messages that wait for each receiver."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Date,
    Index,
    Integer,
    Row,
    Table,
    Text,
    exists,
    func,
    select,
)

from domain.incidents import Incident
from trueup.ledger import claims
from trueup.ledger.tables import Id, Moment, claim_columns, metadata

INCIDENTS_KEPT = 2_000
MESSAGES_KEPT = 30  # for each receiver. The daily reminder repeats whatever still matters.

incidents = Table(
    "incidents",
    metadata,
    Column("id", Id, primary_key=True),
    Column("code", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("since", Moment, nullable=False),
    Column("until", Moment),
    Column("announced", Boolean, nullable=False),
    Column("told_at", Moment),
    Column("returns", Integer, nullable=False),
    Index(None, "code", "subject", "id"),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    # Its place in TRUEUP_NOTIFY_URLS, from 1. So no secret is stored, and an address that is
    # corrected gets the messages that waited for it.
    Column("receiver", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("error", Text),
    *claim_columns(timedelta(hours=1)),
)

digests = Table("digests", metadata, Column("day", Date, primary_key=True))

_NEWEST = select(func.max(incidents.c.id)).group_by(incidents.c.code, incidents.c.subject)
_LATEST = select(incidents).where(incidents.c.id.in_(_NEWEST)).order_by(incidents.c.id)


def latest(connection: Connection) -> list[Incident]:
    """Return each cause's latest incident."""
    return [Incident(**row._mapping) for row in connection.execute(_LATEST)]


def history(connection: Connection) -> list[Incident]:
    """Return every incident that is kept, the newest first."""
    newest_first = select(incidents).order_by(incidents.c.id.desc())
    return [Incident(**row._mapping) for row in connection.execute(newest_first)]


def store(connection: Connection, changed: Iterable[Incident]) -> None:
    c = incidents.c
    for each in changed:
        row = asdict(each)
        if id_ := row.pop("id"):
            connection.execute(incidents.update().where(c.id == id_).values(row))
        else:
            id_ = connection.execute(incidents.insert().values(row).returning(c.id)).scalar_one()
            done = c.until.is_not(None) & ~c.announced
            connection.execute(incidents.delete().where(c.id <= id_ - INCIDENTS_KEPT, done))


def queue(
    connection: Connection, receivers: Iterable[int], message: dict[str, str], now: datetime
) -> None:
    for receiver in receivers:
        connection.execute(
            outbox.insert().values(receiver=receiver, **message, **claims.waiting(now))
        )
        its = select(outbox.c.id).where(outbox.c.receiver == receiver)
        too_old = its.order_by(outbox.c.id.desc()).offset(MESSAGES_KEPT)
        connection.execute(outbox.delete().where(outbox.c.id.in_(too_old)))


def waits(connection: Connection, receiver: int) -> bool:
    return bool(connection.scalar(select(exists().where(outbox.c.receiver == receiver))))


def is_due(connection: Connection, receiver: int, now: datetime) -> bool:
    """Whether a message is due for this receiver, and no process is sending it any."""
    its = exists().where(outbox.c.receiver == receiver)
    due, leased = its.where(claims.is_due(outbox, now)), its.where(claims.is_leased(outbox, now))
    return bool(connection.scalar(select(due & ~leased)))


def claim(connection: Connection, receiver: int, token: str, now: datetime) -> list[Row[Any]]:
    """Take all of a receiver's messages or none, so that they arrive in order."""
    if not is_due(connection, receiver, now):
        return []
    freed = outbox.update().where(outbox.c.receiver == receiver).values(claims.waiting(now))
    ids = connection.scalars(freed.returning(outbox.c.id)).all()
    return claims.claim(connection, outbox, ids, token, now)


def delivered(connection: Connection, id_: int) -> None:
    connection.execute(outbox.delete().where(outbox.c.id == id_))


def failed(
    connection: Connection, ids: Sequence[int], token: str, error: str, retry_at: datetime
) -> None:
    connection.execute(outbox.update().where(outbox.c.id.in_(ids)).values(error=error))
    claims.release(connection, outbox, ids, token, retry_at, failed=True)


def failing(connection: Connection) -> dict[int, str]:
    """Return the error of each receiver whose last try failed."""
    errors = select(outbox.c.receiver, outbox.c.error).where(outbox.c.error.is_not(None))
    return dict(connection.execute(errors.order_by(outbox.c.receiver, outbox.c.id)).all())


def try_again(connection: Connection, now: datetime) -> None:
    connection.execute(outbox.update().where(outbox.c.token.is_(None)).values(claims.waiting(now)))


def keep_receivers(connection: Connection, count: int) -> None:
    connection.execute(outbox.delete().where(outbox.c.receiver > count))


def last_digest(connection: Connection, today: date) -> date | None:
    return max(connection.scalars(select(digests).where(digests.c.day <= today)), default=None)


def note_digest(connection: Connection, day: date) -> None:
    connection.execute(digests.insert().values(day=day))
