"""The reports that were asked for, and how each went. Write under `Topic.SPEND`."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, exists, func, select

from domain.spend.source import ReportRequest
from domain.spend.values import DAY, ReportState, Span, SpendReport, Trigger
from trueup.ledger import claims, counters
from trueup.ledger.spend import store
from trueup.ledger.spend.tables import spend_reports

_c = spend_reports.c
_OPEN = _c.send_at.is_not(None)


def for_day(connection: Connection, day: date) -> list[SpendReport]:
    """Return every report that covers `day`, oldest first."""
    return _where(connection, _c.last_day >= day, _c.first_day <= day)


def open_or_failed(connection: Connection, network: str, span: Span) -> list[SpendReport]:
    overlap = (_c.network == network, _c.last_day >= span.first, _c.first_day <= span.last)
    return _where(connection, *overlap, _OPEN | (_c.state == ReportState.FAILED))


def still_open(connection: Connection) -> list[SpendReport]:
    return _where(connection, _OPEN)


def latest_backfill(connection: Connection) -> list[SpendReport]:
    """Return the reports of the last backfill, and of all since the oldest that is unfinished."""
    backfill = _c.trigger == Trigger.BACKFILL
    since = connection.scalar(select(func.min(_c.created_at)).where(backfill, _OPEN))
    last = select(_c.created_at).where(backfill).order_by(_c.id.desc()).limit(1)
    since = since or connection.scalar(last)
    return _where(connection, backfill, _c.created_at >= since) if since else []


def among(ids: Collection[int]) -> ColumnElement[bool]:
    """Select these reports, and those that were split from them."""
    return _c.id.in_(ids) | _c.split_from.in_(ids)


def by_id(connection: Connection, ids: Collection[int]) -> list[SpendReport]:
    return _where(connection, among(ids))


def is_free(connection: Connection, id: int, now: datetime) -> bool:
    """Whether a claim could succeed. It takes no lock."""
    free = (_c.id == id, _OPEN, _c.token.is_(None), _c.not_before <= now)
    return bool(connection.scalar(select(exists().where(*free))))


def ahead_of(connection: Connection, report: SpendReport) -> tuple[list[datetime], int]:
    """Return the next steps of the network's running reports, and how many older ones wait."""
    busy = (_c.state == ReportState.GENERATING) | _c.token.is_not(None)
    query = select(_c.id, _c.not_before, busy).where(_OPEN, _c.network == report.network)
    others = connection.execute(query.where(_c.id != report.id)).all()
    waiting = sum(id < report.id for id, _, running in others if not running)
    return [at for _, at, running in others if running], waiting


def admit(
    connection: Connection, requests: Sequence[ReportRequest], trigger: Trigger, now: datetime
) -> list[int]:
    """Add a report for each request. One that an open report already fills gets that one's id."""
    ids = {(report.parts, report.span): report.id for report in still_open(connection)}
    for request in requests:
        if (request.parts, request.span) not in ids:
            store.ask_afresh(connection, request)
            insert = spend_reports.insert().values(
                **_waiting(request, now), trigger=trigger, created_at=now
            )
            ids[request.parts, request.span] = connection.execute(
                insert.returning(_c.id)
            ).scalar_one()
    return [ids[request.parts, request.span] for request in requests]


def split(
    connection: Connection, report: SpendReport, halves: Sequence[ReportRequest], now: datetime
) -> None:
    """Start the report again as its first half, and add one for the other."""
    first, second = (_waiting(half, now) for half in halves)
    origin = select(func.coalesce(_c.split_from, _c.id)).where(_c.id == report.id)
    second |= {"trigger": report.trigger, "created_at": report.created_at}
    connection.execute(
        spend_reports.insert().values(**second, split_from=connection.scalar(origin))
    )
    update(connection, report.id, **first, remote_id=None, attempts=0, setbacks=0, error=None)


def claim(connection: Connection, id: int, token: str, now: datetime) -> SpendReport | None:
    return next(map(_report, claims.claim(connection, spend_reports, [id], token, now)), None)


def update(connection: Connection, id: int, **values: object) -> None:
    connection.execute(spend_reports.update().where(_c.id == id).values(values))


def finish(
    connection: Connection, id: int, state: ReportState, now: datetime, error: str | None = None
) -> None:
    update(connection, id, state=state, finished_at=now, error=error, **claims.finished())
    counters.add(connection, "spend_reports", outcome=state)


def drop_stale(connection: Connection, network: str, now: datetime) -> None:
    """Fail the reports that have waited a day, or an outage would end with all fired at once."""
    unasked = (_OPEN, _c.network == network, _c.state == ReportState.WAITING, _c.token.is_(None))
    for report in _where(connection, *unasked, _c.created_at <= now - DAY):
        finish(connection, report.id, ReportState.FAILED, now, "it waited a day to be requested")


def _waiting(request: ReportRequest, now: datetime) -> dict[str, Any]:
    return {
        "network": request.part.network,
        "parts": [[part.account_id, part.name] for part in request.parts],
        "first_day": request.span.first,
        "last_day": request.span.last,
        "state": ReportState.WAITING,
        **claims.waiting(max(now, request.ended_at)),
    }


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[SpendReport]:
    rows = connection.execute(select(spend_reports).where(*conditions))
    return sorted(map(_report, rows), key=lambda report: report.id)


def _report(row: Row[Any]) -> SpendReport:
    columns = {str(name): value for name, value in row._asdict().items()}
    parts = [(row.network, *pair) for pair in row.parts]
    span = {"first": row.first_day, "last": row.last_day}
    return msgspec.convert(columns | {"parts": parts, "span": span}, SpendReport)
