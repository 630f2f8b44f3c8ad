"""Totals that outlive workers. Each is written under one topic only, so writers never deadlock."""

import json
from collections import defaultdict

from sqlalchemy import Connection, select

from trueup.ledger.tables import counters
from trueup.ledger.upsert import upsert

Labels = frozenset[tuple[str, str]]
DURATION_BUCKETS = (0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600, 10800)


def add(connection: Connection, name: str, amount: float = 1, /, **labels: str) -> None:
    if amount:
        upsert(connection, counters, [_row(name, amount, **labels)], add=True)


def observe(connection: Connection, name: str, seconds: float, times: int = 1) -> None:
    """Count a duration in the one bucket that it falls in, and add it to the sum."""
    bound = next((bound for bound in DURATION_BUCKETS if seconds <= bound), "+Inf")
    rows = [_row(f"{name}_bucket", times, le=str(bound)), _row(f"{name}_sum", seconds * times)]
    upsert(connection, counters, rows, add=True)


def _row(name: str, amount: float, /, **labels: str) -> dict[str, object]:
    return {"name": name, "labels": json.dumps(labels, sort_keys=True), "value": amount}


def totals(connection: Connection) -> dict[str, dict[Labels, float]]:
    by_name: dict[str, dict[Labels, float]] = defaultdict(dict)
    for name, labels, value in connection.execute(select(counters)):
        by_name[name][frozenset(json.loads(labels).items())] = value
    return by_name
