"""The months that are closed or being closed. Write under `Topic.SPEND`."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from domain.spend.statement import ClosedMonth
from domain.spend.values import Span
from trueup.ledger.spend.tables import spend_closings, spend_reopened
from trueup.ledger.upsert import upsert

_c = spend_closings.c
_OPEN = _c.statement.is_(None)
_decoded = msgspec.json.Decoder(ClosedMonth).decode

Sheets = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class CloseAttempt:
    month: date
    currency: str
    report_ids: list[int]
    problem: str | None = None  # None: it waits for its reports
    by: str = ""


@dataclass(frozen=True)
class Reopened:
    id: int
    at: datetime
    by: str
    statement: ClosedMonth


def closed(connection: Connection, span: Span) -> list[ClosedMonth]:
    """Return the recorded statements of the months that lie wholly in `span`."""
    before = (span.last + date.resolution).replace(day=1)
    query = select(_c.statement).where(~_OPEN, _c.month >= span.first, _c.month < before)
    return list(map(_decoded, connection.scalars(query.order_by(_c.month))))


def sheets(connection: Connection, month: date, reopened_id: int = 0) -> Sheets | None:
    """Return the tables of the month's statement, or of an earlier one."""
    earlier = select(spend_reopened.c.sheets).filter_by(month=month, id=reopened_id)
    text = connection.scalar(earlier if reopened_id else select(_c.sheets).filter_by(month=month))
    return msgspec.json.decode(text, type=Sheets) if text else None


def attempt(connection: Connection, month: date) -> CloseAttempt | None:
    return next(iter(_attempts(connection, _c.month == month)), None)


def waiting(connection: Connection) -> list[CloseAttempt]:
    return _attempts(connection, _c.problem.is_(None))


def save(connection: Connection, attempt: CloseAttempt) -> None:
    upsert(connection, spend_closings, [vars(attempt)])


def record(connection: Connection, statement: ClosedMonth, its_sheets: Sheets) -> None:
    closed_text, sheets_text = (msgspec.json.encode(it).decode() for it in (statement, its_sheets))
    update = spend_closings.update().where(_c.month == statement.month, _OPEN)
    connection.execute(update.values(statement=closed_text, sheets=sheets_text))


def reopen(connection: Connection, month: date, now: datetime, by: str) -> bool:
    """Move the month's statement to the earlier ones. Return whether it had one."""
    its = spend_closings.delete().where(_c.month == month, ~_OPEN)
    if row := connection.execute(its.returning(_c.month, _c.statement, _c.sheets)).first():
        connection.execute(spend_reopened.insert().values(**row._asdict(), at=now, by=by))
    return row is not None


def reopened(connection: Connection, month: date) -> list[Reopened]:
    c = spend_reopened.c
    query = select(c.id, c.at, c.by, c.statement).filter_by(month=month).order_by(c.id)
    return [Reopened(id, at, by, _decoded(it)) for id, at, by, it in connection.execute(query)]


def _attempts(connection: Connection, which: ColumnElement[bool]) -> list[CloseAttempt]:
    query = select(_c.month, _c.currency, _c.report_ids, _c.problem, _c.by).where(_OPEN, which)
    return [CloseAttempt(*row) for row in connection.execute(query)]
