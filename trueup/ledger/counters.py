"""Totals that outlive workers. Each is written under one topic only, so writers never deadlock."""

import json
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Connection, select

from trueup.ledger.tables import counters
from trueup.ledger.upsert import upsert_rows

Labels = frozenset[tuple[str, str]]
DURATION_BUCKETS = (0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600, 10800)


class Increment(NamedTuple):
    name: str
    labels: str  # JSON
    value: float


def increment(name: str, amount: float = 1, /, **labels: str) -> Increment:
    return Increment(name, json.dumps(labels, sort_keys=True), amount)


def add(connection: Connection, name: str, amount: float = 1, /, **labels: str) -> None:
    add_all(connection, increment(name, amount, **labels))


def add_all(connection: Connection, *increments: Increment) -> None:
    upsert_rows(
        connection, counters, Increment._fields, [it for it in increments if it.value], add=True
    )


def observe(connection: Connection, name: str, seconds: float, times: int = 1) -> None:
    """Count a duration in the one bucket that it falls in, and add it to the sum."""
    bound = next((bound for bound in DURATION_BUCKETS if seconds <= bound), "+Inf")
    bucket = increment(f"{name}_bucket", times, le=str(bound))
    add_all(connection, bucket, increment(f"{name}_sum", seconds * times))


def totals(connection: Connection) -> dict[str, dict[Labels, float]]:
    by_name: dict[str, dict[Labels, float]] = defaultdict(dict)
    for name, labels, value in connection.execute(select(counters)):
        by_name[name][frozenset(json.loads(labels).items())] = value
    return by_name
