"""The reports that were asked for, and how each went. Write under `Topic.SPEND`."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, select

from domain.spend.source import ReportRequest
from domain.spend.values import DAY, ReportState, Span, SpendReport, Trigger
from trueup.ledger import claims, counters
from trueup.ledger.spend import store
from trueup.ledger.spend.tables import spend_reports

_c = spend_reports.c
_OPEN = _c.send_at.is_not(None)
_ITS, _OF_NETWORK = _c.id == bindparam("its_id"), _c.network == bindparam("network")
_OVERLAP = _c.last_day >= bindparam("first"), _c.first_day <= bindparam("last")
EVERY, UPDATE = select(spend_reports), spend_reports.update().where(_ITS)
INSERT = spend_reports.insert().returning(_c.id)
STILL_OPEN, OVERLAPPING = EVERY.where(_OPEN), EVERY.where(*_OVERLAP)
TROUBLED = OVERLAPPING.where(_OF_NETWORK, _OPEN | (_c.state == ReportState.FAILED))
UNASKED = STILL_OPEN.where(_OF_NETWORK, _c.state == ReportState.WAITING, _c.token.is_(None))
FREE = select(_c.id).where(_ITS, _OPEN, _c.token.is_(None), _c.not_before <= bindparam("now"))


def for_day(connection: Connection, day: date) -> list[SpendReport]:
    """Return every report that covers `day`, oldest first."""
    return _read(connection, OVERLAPPING, first=day, last=day)


def open_or_failed(connection: Connection, network: str, span: Span) -> list[SpendReport]:
    return _read(connection, TROUBLED, network=network, **vars(span))


def still_open(connection: Connection) -> list[SpendReport]:
    return _read(connection, STILL_OPEN)


def latest_backfill(connection: Connection) -> list[SpendReport]:
    """Return the reports of the last backfill, and of all since the oldest that is unfinished."""
    backfill = _c.trigger == Trigger.BACKFILL
    since = connection.scalar(select(func.min(_c.created_at)).where(backfill, _OPEN))
    last = select(_c.created_at).where(backfill).order_by(_c.id.desc()).limit(1)
    since = since or connection.scalar(last)
    return _read(connection, EVERY.where(backfill, _c.created_at >= since)) if since else []


def among(ids: Collection[int]) -> ColumnElement[bool]:
    """Select these reports, and those that were split from them."""
    return _c.id.in_(ids) | _c.split_from.in_(ids)


def by_id(connection: Connection, ids: Collection[int]) -> list[SpendReport]:
    return _read(connection, EVERY.where(among(ids)))


def is_free(connection: Connection, id: int, now: datetime) -> bool:
    """Whether a claim could succeed. It takes no lock."""
    return bool(connection.scalar(FREE, {"its_id": id, "now": now}))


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
            new = _waiting(request, now) | {"trigger": trigger, "created_at": now}
            ids[request.parts, request.span] = connection.execute(INSERT, new).scalar_one()
    return [ids[request.parts, request.span] for request in requests]


def split(
    connection: Connection, report: SpendReport, halves: Sequence[ReportRequest], now: datetime
) -> None:
    """Start the report again as its first half, and add one for the other."""
    first, second = (_waiting(half, now) for half in halves)
    origin = select(func.coalesce(_c.split_from, _c.id)).where(_c.id == report.id)
    second |= {"trigger": report.trigger, "created_at": report.created_at}
    connection.scalar(INSERT, second | {"split_from": connection.scalar(origin)})
    update(connection, report.id, **first, remote_id=None, attempts=0, setbacks=0, error=None)


def claim(connection: Connection, id: int, token: str, now: datetime) -> SpendReport | None:
    return next(map(_report, claims.claim(connection, spend_reports, [id], token, now)), None)


def update(connection: Connection, id: int, **values: object) -> None:
    connection.execute(UPDATE, {"its_id": id, **values})


def finish(
    connection: Connection, id: int, state: ReportState, now: datetime, error: str | None = None
) -> None:
    update(connection, id, state=state, finished_at=now, error=error, **claims.finished())
    counters.add(connection, "spend_reports", outcome=state)


def drop_stale(connection: Connection, network: str, now: datetime) -> None:
    """Fail the reports that have waited a day, or an outage would end with all fired at once."""
    for each in _read(connection, UNASKED, network=network):
        if each.created_at <= now - DAY:
            finish(connection, each.id, ReportState.FAILED, now, "it waited a day to be requested")


def _waiting(request: ReportRequest, now: datetime) -> dict[str, Any]:
    return {
        "network": request.part.network,
        "parts": [[part.account_id, part.name] for part in request.parts],
        "first_day": request.span.first,
        "last_day": request.span.last,
        "state": ReportState.WAITING,
        **claims.waiting(max(now, request.ended_at)),
    }


def _read(connection: Connection, query: Select[Any], **values: object) -> list[SpendReport]:
    rows = connection.execute(query, values)
    return sorted(map(_report, rows), key=lambda report: report.id)


def _report(row: Row[Any]) -> SpendReport:
    columns = {str(name): value for name, value in row._asdict().items()}
    parts = [(row.network, *pair) for pair in row.parts]
    span = {"first": row.first_day, "last": row.last_day}
    return msgspec.convert(columns | {"parts": parts, "span": span}, SpendReport)
