"""INSERT … ON CONFLICT for many rows, in the form that each database takes quickest."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Executable,
    Table,
    Text,
    column,
    null,
    select,
    text,
)
from sqlalchemy.dialects import sqlite

_BITS = {False: 0, True: 1}


def upsert(
    connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], *, add: bool = False
) -> None:
    """Insert rows with distinct keys. Where one exists, replace it or `add` to its numbers."""
    if rows:
        columns = {name: list(map(itemgetter(name), rows)) for name in rows[0]}
        upsert_columns(connection, table, columns, add=add)


def upsert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]], *, add: bool = False
) -> None:
    """Like `upsert`, given each column's values, which spares a dictionary for each row."""
    names = tuple(columns)
    # Preparing and binding each value takes longer than the database takes to store it.
    nulls = tuple(name for name, values in columns.items() if values.count(None) == len(values))
    if connection.dialect.name == "postgresql":
        given = {name: values for name, values in columns.items() if name not in nulls}
        rows = [dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True)]
        as_json = {"rows": msgspec.json.encode(rows).decode()}
        connection.execute(_for_postgresql(table, names, add), as_json)
        return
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
    rows = text(f"json_populate_recordset(NULL::{table.name}, CAST(:rows AS json))")
    listed: Any = select(*map(column, names)).select_from(rows)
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
