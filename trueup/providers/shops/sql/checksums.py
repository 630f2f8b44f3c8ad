"""Finds edits that no updated-at column shows, without reading the rows out.

The database sums a hash of the text for each of `BUCKETS` groups of keys. Only the
resources in a group whose sum has changed are read.
"""

from array import array
from collections.abc import Iterator, Sequence
from operator import lt
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sql
from sqlalchemy import ColumnElement, Connection, Integer, func, select
from sqlalchemy import literal_column as literal

from domain.shop.interface import ChangedKeys
from trueup.providers.shops.sql.table import name_of

BUCKETS = 1024
BUCKETS_AT_ONCE = 64


class Watched(NamedTuple):
    key: ColumnElement[Any]
    columns: Sequence[ColumnElement[Any]]
    rows: Sequence[ColumnElement[bool]]


class _Seen(msgspec.Struct):
    sums: bytes
    counts: bytes = b""  # of the resources in each group
    # The database's write mark at the last two scans. One is not enough, since it may move just
    # before the write shows.
    marks: tuple[str, str] = ("", "")


def changes(
    connection: Connection,
    watched: Sequence[Watched],
    mark: str,
    since: str | None,
    *,
    glance: bool,
) -> ChangedKeys:
    """Return the keys of the first of `watched` that may have changed. `mark` was taken first.

    With `glance`, one total is compared first. That is cheaper with no change, and slower with one.
    """
    seen = msgspec.json.decode(since, type=_Seen) if since else None
    if since and seen and seen.marks == (mark, mark):
        return ChangedKeys([], since)
    if glance and seen and _total(connection, watched) == sum(array("I", seen.sums)) % 2**32:
        seen.marks = seen.marks[1], mark
        return ChangedKeys([], msgspec.json.encode(seen).decode())
    sums, counts = _sums(connection, watched)
    seen = seen or _Seen(sums.tobytes())
    fewer = any(map(lt, counts, array("H", seen.counts)))
    known = array("I", seen.sums)
    changed = [bucket for bucket in range(BUCKETS) if known[bucket] != sums[bucket]]
    taken, behind = changed[:BUCKETS_AT_ONCE], len(changed) > BUCKETS_AT_ONCE
    for bucket in taken:
        known[bucket] = sums[bucket]
    key, _, rows = watched[0]
    in_taken = select(key).where(*rows, key.is_not(None), _bucket(connection, key).in_(taken))
    keys = [name_of(each) for each in connection.scalars(in_taken)] if taken else []
    seen = _Seen(known.tobytes(), counts.tobytes(), ("", "") if behind else (seen.marks[1], mark))
    return ChangedKeys(keys, msgspec.json.encode(seen).decode(), behind, fewer)


def _sums(connection: Connection, watched: Sequence[Watched]) -> "tuple[array[int], array[int]]":
    sums, counts = array("I", [0] * BUCKETS), array("H", [0] * BUCKETS)
    for weight, its in _weighed(watched):
        group = _bucket(connection, its.key).label("trueup_bucket")
        query = _sum(connection, its).add_columns(func.count(), group).group_by(literal("3"))
        for part, count, bucket in connection.execute(query).all():
            sums[bucket] = (sums[bucket] + weight * int(part)) % 2**32
            counts[bucket] += count % 2**16 if its is watched[0] else 0
    return sums, counts


def _total(connection: Connection, watched: Sequence[Watched]) -> int:
    parts = (n * int(connection.scalar(_sum(connection, its)) or 0) for n, its in _weighed(watched))
    return sum(parts) % 2**32


def _weighed(watched: Sequence[Watched]) -> Iterator[tuple[int, Watched]]:
    """Give each a weight of its own, so that text which moves to another language is a change."""
    return ((2 * n + 1, its) for n, its in enumerate(watched))


def _sum(connection: Connection, its: Watched) -> sql.Select[Any]:
    total = func.sum(_hash(connection, its.key, *its.columns))
    return select(total).where(*its.rows, its.key.is_not(None))


def _bucket(connection: Connection, key: ColumnElement[Any]) -> ColumnElement[int]:
    return _hash(connection, key).bitwise_and(BUCKETS - 1)


def _hash(connection: Connection, *columns: ColumnElement[Any]) -> ColumnElement[int]:
    if connection.dialect.name == "sqlite":
        return func.trueup_hash(*columns, type_=Integer)
    postgresql = connection.dialect.name == "postgresql"
    cells = (sql.cast(each, sql.Text if postgresql else sql.LargeBinary) for each in columns)
    joined = func.concat_ws(literal("'|'"), *(func.coalesce(c, literal("''")) for c in cells))
    return (func.hashtext if postgresql else func.crc32)(joined, type_=Integer)
