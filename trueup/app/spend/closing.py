"""Closes a month: fetches it again, checks that every day is whole, and records its statement."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from sqlalchemy import Connection

from domain.errors import InputError
from domain.people.users import COMMAND_LINE
from domain.spend.periods import is_month, month_of, period_name
from domain.spend.statement import Adjustment, ClosedMonth
from domain.spend.values import ReportState, Span
from trueup.app.services import Services
from trueup.app.spend import backfill, rates, records, statements
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.spend import closings, reports, totals
from trueup.ledger.spend.closings import CloseAttempt, Reopened, Sheets


@dataclass(frozen=True)
class Closing:
    """A month is closed, or is being fetched for it, or has `problems`, or was never asked for."""

    closed: ClosedMonth | None = None
    adjustments: tuple[Adjustment, ...] = ()
    adjusted_by: dict[str, Decimal] = field(default_factory=dict)
    waiting: bool = False
    problems: tuple[str, ...] = ()  # of the last try, beyond the statement's own `obstacles`
    reopened: tuple[Reopened, ...] = ()  # its earlier statements


def of_month(connection: Connection, month: Span) -> Closing:
    earlier = tuple(closings.reopened(connection, month.first))
    for closed in closings.closed(connection, month):
        lines = totals.by_account(connection, month)
        adjustments = tuple(closed.adjustments(lines))
        return Closing(closed, adjustments, closed.adjusted_by(lines), reopened=earlier)
    attempt = closings.attempt(connection, month.first)
    problems = tuple(((attempt and attempt.problem) or "").splitlines())
    waiting = attempt is not None and attempt.problem is None
    return Closing(waiting=waiting, problems=problems, reopened=earlier)


def read(services: Services, month: Span) -> Closing:
    """A period that is not one month is never closed."""
    with services.database.snapshot() as connection:
        return of_month(connection, month) if is_month(month) else Closing()


def recorded(services: Services, month: Span, reopened_id: int = 0) -> Sheets:
    """Return a closed month's tables as they were when it was closed, and what has moved since."""
    with services.database.snapshot() as connection:
        found = closings.sheets(connection, month.first, reopened_id)
        its = of_month(connection, month)
    if not found:
        raise InputError(f"{period_name(month)} has not been closed")
    if reopened_id:
        found["notes"].insert(0, {"note": "The month was reopened after this statement"})
    elif its.closed and its.adjustments:
        found["adjustments"] = list(map(vars, its.adjustments))
        found["notes"].insert(1, {"note": its.closed.described(its.adjusted_by)})
    return found


def obstacles(services: Services, month: Span) -> list[str]:
    with services.database.snapshot() as connection:
        attempt = closings.attempt(connection, month.first)
        currency = attempt.currency if attempt else ""
        return statements.read(connection, services, month, currency).obstacles


def begin(
    services: Services, month: Span, currency: str | None, by: str = COMMAND_LINE
) -> backfill.Queued:
    """Ask for the month again, as far as the networks keep it. `finish` then records it."""
    with services.database.read() as connection:
        calendars = statements.setup(connection, services).in_use
    if any(month.last >= calendar.clock.today for calendar in calendars):
        raise InputError(f"{period_name(month)} has not ended on the ad accounts' clock")
    into = rates.prepare(services, month, currency)
    connected = [each for each in calendars if not each.imported]
    kept = [each.first_kept for each in connected if each.terms]
    if not connected or (kept and month.last < min(kept)):
        queued = backfill.Queued(report_ids=[], lost={}, account_problems=[])
    else:
        queued = backfill.queue(services, month)
    problem = "\n".join(map(str, queued.account_problems)) if queued.lacks_accounts else None
    with services.database.write(Topic.SPEND) as connection:
        closings.save(connection, CloseAttempt(month.first, into, queued.report_ids, problem, by))
    return queued


def finish(services: Services, month: Span, *, give_up: bool = False) -> None:
    """Record the statement, or why not, once its reports have ended or one is to `give_up`."""
    with services.database.write(Topic.SPEND) as connection:
        attempt = closings.attempt(connection, month.first)
        if attempt is None or attempt.problem is not None:
            return
        fetched = reports.by_id(connection, attempt.report_ids)
        if not give_up and any(report.state.open for report in fetched):
            return
        statement = statements.read(connection, services, month, attempt.currency)
        failures = [
            f"{each.subject} was not fetched again: {each.error or 'it is queued'}"
            for each in fetched
            if each.state.open or each.state is ReportState.FAILED
        ]
        if failures or statement.obstacles:
            closings.save(connection, replace(attempt, problem="\n".join(dict.fromkeys(failures))))
            return
        closed = ClosedMonth.of(statement, services.now(), attempt.by)
        sheets = records.sheets(connection, statement)
        when = f"{closed.closed_at:%Y-%m-%d %H:%M} UTC"
        sheets["notes"].insert(0, {"note": f"Recorded at {when} by {attempt.by or 'trueup'}"})
        closings.record(connection, closed, sheets)
        audit_log.add(connection, closed.closed_at, attempt.by, f"Closed {period_name(month)}")


def finish_waiting(services: Services) -> None:
    """Finish each close whose reports have ended. Workers do this for the page."""
    with services.database.read() as connection:
        ready = [
            attempt.month
            for attempt in closings.waiting(connection)
            if not any(each.state.open for each in reports.by_id(connection, attempt.report_ids))
        ]
    for first in ready:
        finish(services, month_of(first))


def reopen(services: Services, month: Span, by: str = COMMAND_LINE) -> str:
    """Let the month be closed again, and say so."""
    with services.database.write(Topic.SPEND) as connection:
        if not closings.reopen(connection, month.first, services.now(), by):
            raise InputError(f"{period_name(month)} is not closed")
        audit_log.add(connection, services.now(), by, f"Reopened {period_name(month)}")
    return f"{period_name(month)} is open again. Its earlier statement stays on record."
