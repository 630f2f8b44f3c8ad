"""The stored exchange rates, and how the last try to fetch them went. Write under `Topic.SPEND`."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from domain.spend.rates import LONGEST_BREAK_DAYS, PublishedRates
from domain.spend.values import DAY, Span
from trueup.ledger.spend.tables import exchange_rates, rate_fetches
from trueup.ledger.upsert import upsert

_c = exchange_rates.c


def read(connection: Connection, span: Span) -> PublishedRates:
    """Return the rates that the days of `span` can need."""
    among = _c.day.between(span.first - LONGEST_BREAK_DAYS * DAY, span.last)
    rows = connection.execute(select(exchange_rates).where(among)).all()
    fetch = last_fetch(connection)
    return PublishedRates(
        {day: rates for _, day, rates in rows},
        (fetch and fetch.final) or date.min,
        any(simulated for simulated, _, _ in rows),
        fetch.problem if fetch else "",
    )


def last_fetch(connection: Connection) -> Row[Any] | None:
    return connection.execute(select(rate_fetches)).first()


def add(connection: Connection, fetched: PublishedRates, now: datetime) -> None:
    """Store the days that are new."""
    stored = set(connection.scalars(select(_c.day)))
    new = [
        {"day": day, "rates": rates, "simulated": fetched.simulated}
        for day, rates in fetched.days.items()
        if day not in stored
    ]
    if new:
        connection.execute(exchange_rates.insert(), new)
    note_try(connection, now, problem="", final=fetched.final)


def note_try(connection: Connection, now: datetime, **outcome: object) -> None:
    upsert(connection, rate_fetches, [{"id": 1, "tried_at": now, **outcome}])
