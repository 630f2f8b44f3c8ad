"""The months that are closed or being closed. Write under `Topic.SPEND`."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from domain.spend.statement import ClosedMonth
from domain.spend.values import Span
from trueup.ledger.spend.tables import spend_closings
from trueup.ledger.upsert import upsert

_c = spend_closings.c
_OPEN = _c.statement.is_(None)

Sheets = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class CloseAttempt:
    month: date
    currency: str
    report_ids: list[int]
    problem: str | None = None  # None: it waits for its reports
    by: str = ""


def closed(connection: Connection, span: Span) -> list[ClosedMonth]:
    """Return the recorded statements of the months that lie wholly in `span`."""
    before = (span.last + date.resolution).replace(day=1)
    query = select(_c.statement).where(~_OPEN, _c.month >= span.first, _c.month < before)
    found = connection.scalars(query.order_by(_c.month))
    return [msgspec.json.decode(text, type=ClosedMonth) for text in found]


def sheets(connection: Connection, month: date) -> Sheets | None:
    text = connection.scalar(select(_c.sheets).where(_c.month == month))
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


def _attempts(connection: Connection, which: ColumnElement[bool]) -> list[CloseAttempt]:
    query = select(_c.month, _c.currency, _c.report_ids, _c.problem, _c.by).where(_OPEN, which)
    return [CloseAttempt(*row) for row in connection.execute(query)]
