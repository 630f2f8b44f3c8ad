"""INSERT … ON CONFLICT for many rows, in the form that each database takes quickest."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Executable,
    Table,
    Text,
    bindparam,
    cast,
    func,
    null,
    select,
)
from sqlalchemy.dialects import sqlite

from trueup.ledger.tables import Moment

_BITS = {False: 0, True: 1}


def upsert(
    connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], *, add: bool = False
) -> None:
    """Insert rows with distinct keys. Where one exists, replace it or `add` to its numbers."""
    if rows:
        names = tuple(rows[0])
        upsert_rows(connection, table, names, [[row[it] for it in names] for row in rows], add=add)


def upsert_rows(
    connection: Connection,
    table: Table,
    names: tuple[str, ...],
    rows: Sequence[Sequence[Any]],
    *,
    add: bool = False,
) -> None:
    """Like `upsert`, given each row's values in the order of `names`, which is quicker."""
    if not rows:
        return
    columns: dict[str, Sequence[Any]] = dict(zip(names, zip(*rows, strict=True), strict=True))
    if connection.dialect.name == "postgresql":
        lists = {f"{name}_list": msgspec.json.encode(columns[name]).decode() for name in names}
        connection.execute(_for_postgresql(table, names, add), lists)
        return
    # Binding a value takes longer than SQLite takes to store it.
    nulls = tuple(name for name, values in columns.items() if values.count(None) == len(values))
    converters = _sqlite_converters(table)
    columns = {
        name: list(map(converters[name], values)) if name in converters else values
        for name, values in columns.items()
    }
    sql, order = _for_sqlite(table, names, nulls, add)
    connection.exec_driver_sql(sql, list(zip(*map(columns.__getitem__, order), strict=True)))


@cache
def _sqlite_converters(table: Table) -> dict[str, Callable[[Any], Any]]:
    dialect = sqlite.dialect()
    types = {column.name: column.type.dialect_impl(dialect) for column in table.c}
    found = {name: convert for name in types if (convert := types[name].bind_processor(dialect))}
    # Most of a batch's rows have the same time, which is slow to spell.
    found |= {
        name: lru_cache(8)(found[name]) for name in found if isinstance(table.c[name].type, Moment)
    }
    return found | {name: _BITS.get for name in types if isinstance(types[name], Boolean)}


@cache
def _for_sqlite(
    table: Table, names: tuple[str, ...], nulls: tuple[str, ...], add: bool
) -> tuple[str, Sequence[str]]:
    """Return the SQL, and the columns that are its parameters."""
    insert = _on_conflict(sqlite.insert(table).values(dict.fromkeys(nulls, null())), names, add)
    compiled = insert.compile(dialect=sqlite.dialect(), column_keys=names)
    return compiled.string, compiled.positiontup


@cache
def _for_postgresql(table: Table, names: tuple[str, ...], add: bool) -> Executable:
    insert = import_module("sqlalchemy.dialects.postgresql").insert(table)
    lists = (bindparam(f"{name}_list", type_=Text).cast(JSON) for name in names)
    values = map(func.json_array_elements_text, lists)  # side by side, they make the rows
    listed: Any = select(*map(cast, values, (table.c[name].type for name in names)))
    statement: Executable = _on_conflict(insert.from_select(names, listed), names, add)
    return statement


def _is_no_count(column: Column[Any]) -> bool:
    return isinstance(column.type, Text) or bool(column.nullable)


def _on_conflict(insert: Any, names: tuple[str, ...], add: bool) -> Any:
    columns = insert.table.c
    changes = {
        name: columns[name] + insert.excluded[name] if add else insert.excluded[name]
        for name in names
        if not (columns[name].primary_key or (add and _is_no_count(columns[name])))
    }
    return insert.on_conflict_do_update(index_elements=list(insert.table.primary_key), set_=changes)
