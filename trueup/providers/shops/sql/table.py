"""A table or view of the shop's, as its database describes it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import sqlalchemy as sql
from sqlalchemy import BindParameter, ColumnElement, Connection, Integer, String, Text, Uuid
from sqlalchemy.dialects.mysql import CHAR
from sqlalchemy.exc import NoSuchTableError
from sqlalchemy.types import BINARY, JSON, VARBINARY, LargeBinary, NullType

from domain.errors import InputError
from domain.shop.capacity import Capacity

BYTES = (BINARY, VARBINARY, LargeBinary)  # such a key or constant is written in hex
_PARSERS = ((BYTES, bytes.fromhex), ((Integer,), int), ((Uuid,), UUID))
NARROW_CHARSETS = ("latin1", "utf8", "utf8mb3")
_MYSQL_SIZES = sql.text(
    "SELECT column_name, character_set_name, character_octet_length "
    "FROM information_schema.columns "
    "WHERE table_schema = COALESCE(:schema, DATABASE()) AND table_name = :name"
)


class Untyped(NullType):
    """Values pass as they are, and the database reads each as its column's type."""

    def coerce_compared_value(self, op: Any, value: Any) -> "Untyped":
        return self


def bound(value: object) -> BindParameter[Any]:
    return sql.bindparam(None, value, Untyped())


def name_of(value: object) -> str:
    """Spell a key or a language's id as text."""
    return value.hex() if isinstance(value, bytes) else str(value)


class ShopTable:
    def __init__(self, connection: Connection, name: str, needed: Sequence[str] = ()) -> None:
        schema, _, bare = name.rpartition(".")
        self.name, self.dialect = name, connection.dialect.name
        self.location = (bare, schema or None)
        try:
            found = sql.inspect(connection).get_columns(*self.location)
        except NoSuchTableError:
            raise InputError(f"the shop's database has no table or view {name!r}") from None
        self.columns = {each["name"]: each for each in found}
        self.require(needed)
        columns = (sql.column(each, Untyped()) for each in self.columns)
        self.table = sql.table(bare, *columns, schema=schema or None)
        self.c = self.table.c
        self._sizes: dict[str, tuple[str, int]] = {}
        if self.dialect == "mysql":
            rows = connection.execute(_MYSQL_SIZES, {"schema": schema or None, "name": bare})
            self._sizes = {column: (charset, octets) for column, charset, octets in rows}

    def is_a(self, name: str, *types: type) -> bool:
        return isinstance(self.columns[name]["type"], types)

    def require(self, names: Iterable[str]) -> None:
        if lacking := [each for each in names if each not in self.columns]:
            raise InputError(
                f"{self.name} has no column {lacking[0]!r}, only {', '.join(self.columns)}"
            )

    def require_text(self, name: str, *, or_json: bool = False) -> None:
        self.require([name])
        if not (self.is_a(name, String, NullType) or (or_json and self.is_a(name, JSON))):
            raise InputError(f"{self.name}.{name} is not a text column")

    def cell(self, name: str) -> ColumnElement[Any]:
        """Select a column, with JSON as text, which the driver would otherwise parse."""
        if self.is_a(name, JSON):
            return sql.cast(self.c[name], Text).label(None)
        return self.c[name]

    def key(self, name: str) -> ColumnElement[Any]:
        """Select a key column, as text if it is of a type that `value` does not make."""
        comparable = self.is_a(name, Integer, String, Uuid, *BYTES)
        return self.c[name] if comparable else sql.cast(self.c[name], Text)

    def _parser(self, name: str) -> Callable[[str], object] | None:
        return next((parse for types, parse in _PARSERS if self.is_a(name, *types)), None)

    def value(self, name: str, spelled: object) -> object:
        """Make a key or a constant the type of its column. Raises ValueError if it cannot be."""
        return parse(str(spelled)) if (parse := self._parser(name)) else spelled

    def values(self, spelled: Mapping[str, object]) -> dict[str, object]:
        values = {}
        for name, each in spelled.items():
            try:
                values[name] = self.value(name, each)
            except ValueError:
                raise InputError(f"{self.name}.{name} cannot hold {each!r}") from None
        return values

    def among(self, name: str, keys: Iterable[str]) -> ColumnElement[bool]:
        values, parse = [], self._parser(name) or str
        for key in keys:
            with suppress(ValueError):  # a key from an earlier configuration, which is not here
                values.append(parse(key))
        if self.dialect == "postgresql":  # with one parameter, the statement is parsed only once
            return self.key(name) == sql.any_(bound(values))
        return self.key(name).in_(bound(values))

    def matching(self, values: Mapping[str, object]) -> list[ColumnElement[bool]]:
        return [self.c[name] == bound(value) for name, value in values.items()]

    def fills_itself(self, name: str) -> bool:
        """Say whether a new row may leave this column out."""
        column = self.columns[name]
        rowid = self.dialect == "sqlite" and str(column["type"]) == "INTEGER"
        keys = [each for each in self.columns if self.columns[each].get("primary_key")]
        numbered = (rowid and keys == [name]) or any(map(column.get, ("identity", "autoincrement")))
        return bool(column["nullable"] or column["default"] or numbered or "computed" in column)

    def unique_sets(self, connection: Connection) -> list[set[str | None]]:
        indexes = sql.inspect(connection).get_indexes(*self.location, include_auto_indexes=True)
        return [{*each["column_names"]} for each in indexes if each["unique"]]

    def denied_sequences(self, connection: Connection) -> Iterator[str]:
        """Yield the sequences that a new row draws on in PostgreSQL, and that we may not use."""
        for column in self.columns.values():
            found = re.match(r"nextval\('(.+)'::regclass\)", column["default"] or "")
            if found and not connection.scalar(
                sql.func.has_sequence_privilege(found[1], "USAGE, UPDATE")
            ):
                yield found[1]

    def capacity(self, name: str) -> Capacity:
        if self.dialect == "sqlite":  # it holds any text, whatever is declared
            return Capacity()
        characters = getattr(self.columns[name]["type"], "length", None) or 0
        charset, octets = self._sizes.get(name, ("", 0))
        in_bytes = not characters and (charset or "").startswith("utf8") and octets < 2**24 - 1
        narrow = charset if charset in NARROW_CHARSETS else ""
        return Capacity(characters, octets if in_bytes else 0, narrow)


def holds(connection: Connection, column: ColumnElement[str], text: object) -> ColumnElement[bool]:
    """Test that the column holds just this text, or NULL if `text` is None.

    MySQL's `=` finds Größe equal to größe and to Große, which would hide a person's edit.
    """
    if text is None:
        return column.is_(None)
    if connection.dialect.name == "mysql":
        in_utf8 = sql.cast(column, CHAR(charset="utf8mb4"))
        return sql.cast(in_utf8, LargeBinary) == sql.cast(sql.literal(text), LargeBinary)
    if connection.dialect.name == "sqlite":
        return column.collate("BINARY") == sql.literal(text)
    return sql.cast(column, Text) == sql.literal(text)
