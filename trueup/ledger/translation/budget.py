"""`daily_characters`, counted by UTC day. Characters are reserved before they are sent."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from domain.clock import SKEW, Uptime
from domain.sweep.engine import Segment
from trueup.ledger.translation.tables import budget_days, usage
from trueup.ledger.upsert import upsert

DAY_SECONDS = 86_400

# Built once, since each call to a paid engine runs them.
_USAGE = select(usage).where(usage.c.day == bindparam("day"))
_LAST_DAY = select(budget_days).where(budget_days.c.boot == bindparam("boot"))
_TAKE_LATER_DAYS = (
    usage.delete().where(usage.c.day > bindparam("last"), usage.c.characters > 0).returning(usage)
)


class _Usage(NamedTuple):
    characters: int = 0
    wanted: int = 0
    moved: int = 0


def used(connection: Connection, now: datetime) -> int:
    today = _usage(connection, _day(now))
    return today.characters + today.moved


def sent(connection: Connection, first: date, last: date) -> int:
    total = select(func.sum(usage.c.characters)).where(usage.c.day.between(first, last))
    return int(connection.scalar(total) or 0)


def is_spent(connection: Connection, limit: int, now: datetime) -> bool:
    """Whether today has too few characters left for the next segment."""
    today = _usage(connection, _day(now))
    return today.characters + today.moved + max(today.wanted, 1) > limit


def reserve(
    connection: Connection,
    segments: Sequence[Segment],
    limit: int,
    now: datetime,
    uptime: Uptime | None = None,
) -> Sequence[Segment]:
    """Count as many of the first segments as fit today, and return them."""
    _bring_back_future_days(connection, now)
    if uptime:
        _carry_unfinished_day(connection, now, uptime)
    characters, wanted, moved = _usage(connection, _day(now))
    fitting = 0
    for segment in segments:
        if characters + moved + len(segment.text) > limit:
            wanted = len(segment.text)
            break
        characters += len(segment.text)
        fitting += 1
    upsert(connection, usage, [{"day": _day(now), "characters": characters, "wanted": wanted}])
    return segments[:fitting]


def refund(connection: Connection, characters: int, reserved_at: datetime) -> None:
    that_day = usage.update().where(usage.c.day == _day(reserved_at))
    connection.execute(that_day.values(characters=usage.c.characters - characters))


def _bring_back_future_days(connection: Connection, now: datetime) -> None:
    """Count against today what was sent under a later date.

    That date stays as spent too: it may be today's clock that is wrong.
    """
    if days := connection.execute(_TAKE_LATER_DAYS, {"last": _day(now + SKEW)}).all():
        emptied = [
            each._asdict() | {"characters": 0, "moved": each.moved + each.characters}
            for each in days
        ]
        upsert(connection, usage, emptied)
        today = {"day": _day(now), "characters": sum(each.characters for each in days), "wanted": 0}
        upsert(connection, usage, [today], add=True)


def _carry_unfinished_day(connection: Connection, now: datetime, uptime: Uptime) -> None:
    """Count against today what was sent on a day that, by the machine's uptime, is not over."""
    last = connection.execute(_LAST_DAY, {"boot": uptime.boot}).first()
    if last is None or uptime.seconds >= last.ends_at_uptime - SKEW.total_seconds():
        ends = uptime.seconds + DAY_SECONDS - int(now.timestamp()) % DAY_SECONDS
        day = {"boot": uptime.boot, "day": _day(now), "ends_at_uptime": ends}
        upsert(connection, budget_days, [day])
    elif last.day != _day(now):
        upsert(connection, budget_days, [last._asdict() | {"day": _day(now)}])
        if last.day < _day(now):
            today, before = _usage(connection, _day(now)), _usage(connection, last.day)
            moved = max(today.moved, before.characters + before.moved)
            upsert(connection, usage, [today._asdict() | {"day": _day(now), "moved": moved}])


def _usage(connection: Connection, day: date) -> _Usage:
    row = connection.execute(_USAGE, {"day": day}).first()
    return _Usage(row.characters, row.wanted, row.moved) if row else _Usage()


def _day(now: datetime) -> date:
    return now.astimezone(UTC).date()
