"""Rows of work that one worker at a time may hold. Call these inside `Database.write`.

A row is due, then sent, then claimed under a lease, then released or finished. A message that is
lost and a worker that dies look the same: `send_at` passes, and the row is sent again.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from uuid import uuid4

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Row,
    Select,
    Table,
    bindparam,
    exists,
    select,
)

from trueup.ledger.chunks import among
from trueup.ledger.tables import is_waiting

# Each is what a killed worker can cost, so both stay well under half a minute.
RESEND_AFTER = timedelta(seconds=15)
LEASE = timedelta(seconds=20)
RENEW_EVERY = LEASE / 4


def new_token() -> str:
    return uuid4().hex


def waiting(at: datetime) -> dict[str, Any]:
    """The claim columns of a row that is to be sent at `at`."""
    return {"not_before": at, "send_at": at, "token": None}


def finished() -> dict[str, Any]:
    """The claim columns of a row that is kept, but never sent again."""
    return {"send_at": None, "token": None}


def is_leased(table: Table, now: datetime) -> ColumnElement[bool]:
    return table.c.token.is_not(None) & is_waiting(table.c.send_at, now, LEASE)


def is_due(table: Table, now: datetime) -> ColumnElement[bool]:
    """Whether a row's wait or lease is over, or was set by a clock that ran ahead."""
    waits = table.c.token.is_(None) & is_waiting(table.c.send_at, now, _longest_wait(table))
    return table.c.send_at.is_not(None) & ~waits & ~is_leased(table, now)


def any_due(connection: Connection, table: Table, now: datetime) -> bool:
    """Whether any row needs a message. It takes no lock, so the watchdog can ask often."""
    return bool(connection.scalar(select(exists().where(is_due(table, now)))))


def take_due(
    connection: Connection, table: Table, now: datetime, *only: ColumnElement[bool]
) -> list[Row[Any]]:
    """Return the rows that need a message, in id order. Send it after the commit."""
    taken = (
        table.update()
        .where(is_due(table, now), *only)
        .values(not_before=now, send_at=now + RESEND_AFTER, token=None)
    )
    return sorted(connection.execute(taken.returning(table)), key=lambda row: row.id)


def claim(
    connection: Connection, table: Table, ids: Collection[int], token: str, now: datetime
) -> list[Row[Any]]:
    """Take those rows that are free. The attempt counts now, in case it kills the worker."""
    values = {"ids": list(ids), "now": now, "token": token, "send_at": now + LEASE}
    return sorted(connection.execute(_claim(table), values), key=lambda row: row.id)


def renew(
    connection: Connection, table: Table, ids: Collection[int], token: str, now: datetime
) -> None:
    mine = table.update().where(table.c.id.in_(ids), table.c.token == token)
    connection.execute(mine.values(send_at=now + LEASE))


def held(connection: Connection, table: Table, ids: Collection[int], token: str) -> Sequence[int]:
    """Return those of `ids` that were neither taken over nor cancelled."""
    return connection.scalars(_held(table), {"ids": list(ids), "token": token}).all()


@cache  # building a statement takes longer than running it, and every write under a lease asks
def _held(table: Table) -> Select[int]:
    mine = among(table.c.id, "ids"), table.c.token == bindparam("token")
    return select(table.c.id).where(*mine)


def release(
    connection: Connection,
    table: Table,
    ids: Collection[int],
    token: str,
    until: datetime,
    *,
    failed: bool,
) -> None:
    """Hand rows back, to be sent at `until`. Unless it `failed`, the attempt does not count."""
    mine = table.update().where(table.c.id.in_(ids), table.c.token == token)
    connection.execute(mine.values(attempts=table.c.attempts - int(not failed), **waiting(until)))


@cache
def _claim(table: Table) -> Executable:
    c = table.c
    free = c.token.is_(None), c.send_at.is_not(None), c.not_before <= bindparam("now")
    claimed = table.update().where(among(c.id, "ids"), *free)
    return claimed.values(attempts=c.attempts + 1).returning(table)


def _longest_wait(table: Table) -> timedelta:
    longest: timedelta = table.c.not_before.info["longest_wait"]
    return longest
