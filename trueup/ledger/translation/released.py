"""Reads what releases up to 0.2.0 stored, and takes it out of their tables as it is moved."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, column, inspect, select, table

from domain.catalog.resources import Kind
from domain.field.snapshots import Snapshot
from trueup.ledger.tables import Moment
from trueup.ledger.translation.tables import resources

Snapshots = dict[tuple[str, str], Snapshot]  # by language and field

_FIELDS = table(
    "translations", *map(column, ("resource_id", "language", "field", *Snapshot.__struct_fields__))
)
_CORRECTIONS = table(
    "corrections",
    column("at", Moment),
    *map(column, ("id", "sentence_id", "language", "source", "context", "author", "text")),
    *map(column, ("everywhere", "current", "any_context", "replaced", "replaced_author")),
    *map(column, ("resource_id", "field")),
)
_DELETED = table("shop_deleted", *map(column, ("key", "kind", "translations")))


def is_left(connection: Connection) -> bool:
    return inspect(connection).has_table(_FIELDS.name)


def take_corrections(connection: Connection, most: int) -> Sequence[Row[Any]]:
    """Take the oldest, each with the kind and key of its resource if that is still there."""
    c = _CORRECTIONS.c
    there = _CORRECTIONS.outerjoin(resources, resources.c.id == c.resource_id)
    first = select(_CORRECTIONS, resources.c.kind, resources.c.key).select_from(there)
    if rows := connection.execute(first.order_by(c.id).limit(most)).all():
        connection.execute(_CORRECTIONS.delete().where(c.id <= rows[-1].id))
    return rows


def take_fields(connection: Connection, most: int) -> dict[int, Snapshots]:
    """Take the translations of the first resources."""
    id_, found = _FIELDS.c.resource_id, defaultdict[int, Snapshots](dict)
    ids = connection.scalars(select(id_).distinct().order_by(id_).limit(most)).all()
    for row in connection.execute(_FIELDS.delete().where(id_.in_(ids)).returning(*_FIELDS.c)):
        stored = row._asdict() | {"lines": row.lines and msgspec.json.decode(row.lines)}
        found[row.resource_id][row.language, row.field] = msgspec.convert(
            stored, Snapshot, strict=False
        )
    return found


def take_deleted(connection: Connection, most: int) -> dict[tuple[Kind, str], Snapshots]:
    keys = connection.scalars(select(_DELETED.c.key).limit(most)).all()
    taken = _DELETED.delete().where(_DELETED.c.key.in_(keys)).returning(*_DELETED.c)
    kept = msgspec.json.Decoder(list[tuple[tuple[str, str], Snapshot]])
    return {
        (Kind(kind), key): dict(kept.decode(its)) for key, kind, its in connection.execute(taken)
    }


def drop(connection: Connection) -> None:
    for each in (_CORRECTIONS, _DELETED, _FIELDS):
        connection.exec_driver_sql(f"DROP TABLE {each.name}")
