"""The sweep's one control row: when it next ticks, and how the last tick ended."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from domain.sweep.tick import Outcome
from trueup.ledger import counters
from trueup.ledger.tables import Moment
from trueup.ledger.translation.tables import sweep

# Built once, since every tick runs them.
READ = select(sweep)
UPDATE = sweep.update()
_NEXT_TICK = select(sweep.c.next_tick_at)
_MOVE_TICK = UPDATE.where(sweep.c.next_tick_at.is_not_distinct_from(bindparam("was", type_=Moment)))
_MOVE_DUE_TICK = UPDATE.where(sweep.c.next_tick_at <= bindparam("now"))
_NOTE_UNJUDGED = UPDATE.where(~sweep.c.unjudged).values(unjudged=True)


def read(connection: Connection) -> Row[Any]:
    return connection.execute(READ).one()


def update(connection: Connection, **values: object) -> None:
    connection.execute(UPDATE, values)


def next_tick_at(connection: Connection) -> datetime | None:
    due: datetime | None = connection.scalar(_NEXT_TICK)
    return due


def move_tick(connection: Connection, was: datetime | None, due: datetime) -> bool:
    """Move the next tick, unless it is no longer due when it `was`."""
    return connection.execute(_MOVE_TICK, {"was": was, "next_tick_at": due}).rowcount == 1


def last_run(connection: Connection) -> dict[str, Any] | None:
    record: dict[str, Any] | None = read(connection).last_run
    return record


def reschedule(connection: Connection, due: datetime, now: datetime) -> None:
    """Move a tick that is waiting. One that is already due is left to run."""
    waiting = sweep.c.next_tick_at.is_(None) | (sweep.c.next_tick_at > now)
    connection.execute(sweep.update().where(waiting).values(next_tick_at=due))


def schedule_successor(connection: Connection, due: datetime, now: datetime) -> bool:
    """Set the next due time. Return False if no tick was due, so the caller must not run one."""
    return connection.execute(_MOVE_DUE_TICK, {"now": now, "next_tick_at": due}).rowcount == 1


def note_unjudged(connection: Connection) -> None:
    connection.execute(_NOTE_UNJUDGED)


def set_recheck(connection: Connection, language: str, *, wanted: bool) -> None:
    others = [code for code in read(connection).recheck if code != language]
    update(connection, recheck=[*others, language] if wanted else others)


def store_outcome(connection: Connection, outcome: Outcome, now: datetime) -> None:
    update(connection, last_run=outcome.record(now))
    counters.add(connection, "sweep_ticks", reason=outcome.reason)
