"""The places that keep translations: how they are read, and the conditional write.

These two are in the source's own row: a column for each language, or a key in a JSON column.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, Text, case, cast, false, func, select
from sqlalchemy.dialects.postgresql import JSON

from domain.errors import InputError, Refused
from domain.shop.capacity import Capacity
from trueup.providers.shops.sql.cells import json_object
from trueup.providers.shops.sql.checksums import Watched
from trueup.providers.shops.sql.config import LOCALE, Config, Source, Translations
from trueup.providers.shops.sql.table import ShopTable, bound, holds, name_of

SUFFIX = "[a-z]{2,3}(?:_[a-z0-9]{2,4})?"  # a language in a column's name


class CellKey(NamedTuple):
    key: str
    language: str
    field: str


Cells = dict[CellKey, Any]  # as the database has them. A place with no row is left out.
Row = Mapping[str, Any]  # cells by their column or their field


class Store:
    """A column for each language. Other layouts say which rows and columns they have instead."""

    def __init__(self, table: ShopTable, config: Translations, source: Source, shop: Config):
        self.table, self.config, self.fields = table, config, source.fields_in(config)
        self._source, self._shop, self._key = source, shop, config.key or source.key

    def read(self, connection: Connection, keys: Sequence[str], languages: Sequence[str]) -> Cells:
        """Read the cells that hold these resources' text in these languages."""
        table, among, cells = self.table, self.table.among(self._key, keys), {}
        by_name = {name: field for field, name in self.fields.items()}
        for language in languages:
            columns = (table.cell(name).label(None) for name in self._columns(language))
            query = select(table.key(self._key).label("trueup_key"), *columns)
            query = query.where(among, *table.matching(self._rows(language)))
            for key, *row in connection.execute(query).all():
                for name, cell in [row] if self.config.field else zip(by_name, row, strict=True):
                    if name in by_name:
                        cells[CellKey(name_of(key), language, by_name[name])] = cell
        return cells

    def watched(self, language: str) -> Watched:
        """Return the rows and columns that hold the text in one language."""
        columns = [self._text(name, language) for name in self._columns(language)]
        return Watched(self.table.c[self._key], columns, self.table.matching(self._rows(language)))

    def trials(self, languages: Sequence[str]) -> Iterator[tuple[str, Executable]]:
        """Yield, for each right that writing needs, a statement that uses it and touches no row."""
        names = {name for language in languages for name in self._columns(language)}
        if shared := names.intersection(self._source.read):
            raise InputError(f"{self.table.name}.{min(shared)} is a source, so it is never written")
        if names:
            unchanged = {name: self.table.c[name] for name in names}
            yield "UPDATE", self.table.table.update().where(false()).values(unchanged)

    def capacity(self, field: str) -> Capacity:
        """Return the capacity of the narrowest of the target languages' columns."""
        pattern = re.escape(self.fields[field]).replace(re.escape(LOCALE), SUFFIX)
        source = self.config.source and self._column(self.config.source, field)
        names = (name for name in self.table.columns if re.fullmatch(pattern, name))
        found = (self.table.capacity(name) for name in names if name != source)
        return min(found, key=lambda its: its.characters or its.octets or inf, default=Capacity())

    def stored(self, cell: Any, language: str) -> Any:
        """Return the part of a cell that holds this language's text."""
        return cell

    def can_be_empty(self, language: str, field: str) -> bool:
        return self.config.json or self.table.columns[self._column(language, field)]["nullable"]

    def write(self, connection: Connection, row: Cells, held: Cells, originals: Row) -> bool:
        """Write the texts of one row, unless someone has changed it since it was read as `held`.

        `originals` has each field's source, as it is stored.
        """
        table, first = self.table, next(iter(row))
        columns = {place: self._column(place.language, place.field) for place in row}
        values = {columns[at]: self._cell_with(held.get(at), at, text) for at, text in row.items()}
        if first in held:
            changes = {name: bound(value) for name, value in values.items()}
            statement: Executable = (
                table.table.update()
                .where(*table.matching(self._address(first)))
                .where(*(holds(connection, table.c[columns[at]], held[at]) for at in row))
                .values({**changes, **now(self.config.updated_at)})
            )
        else:
            statement = self._insertion(connection, first, values, originals)
        return connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount > 0

    def _rows(self, language: str) -> dict[str, object]:
        """Return the values that select the rows with this language's text."""
        return self.table.values(self._source.where)

    def _address(self, place: CellKey) -> dict[str, object]:
        """Return the values that select a place's row."""
        try:
            key = self.table.value(self._key, place.key)
        except ValueError:
            raise Refused(
                f"{self.table.name}.{self._key} is of a type that cannot hold this key"
            ) from None
        field = {self.config.field: self.fields[place.field]} if self.config.field else {}
        return {self._key: key, **field, **self._rows(place.language)}

    def _columns(self, language: str) -> list[str]:
        if self.config.field and self.config.text:
            return [self.config.field, self.config.text]
        return [self._column(language, field) for field in self.fields]

    def _column(self, language: str, field: str) -> str:
        suffix = str(self._shop.locale(language)).lower().replace("-", "_")
        name = self.fields[field].replace(LOCALE, suffix)
        # Django keeps `_id` for foreign keys, so there Indonesian is `_ind`.
        if suffix == "id" and (other := self.fields[field].replace(LOCALE, "ind")) in self.table.c:
            name = other
        self.table.require_text(name, or_json=self.config.json or field in self._source.editorjs)
        return name

    def _text(self, column: str, language: str) -> ColumnElement[Any]:
        return self.table.c[column]

    def _cell_with(self, cell: Any, place: CellKey, text: str) -> str | None:
        return text or (None if self.can_be_empty(place.language, place.field) else "")

    def _insertion(
        self, connection: Connection, place: CellKey, values: Row, originals: Row
    ) -> Executable:
        raise Refused(f"{self.table.name} no longer has that row")


class JsonColumns(Store):
    """A write changes one key, and is conditional on the whole object, so it loses no other."""

    def stored(self, cell: Any, language: str) -> Any:
        text = json_object(cell).get(str(self._shop.locale(language)))
        return text if isinstance(text, str) else None

    def capacity(self, field: str) -> Capacity:
        return Capacity(charset=self.table.capacity(self.fields[field]).charset)

    def _cell_with(self, cell: Any, place: CellKey, text: str) -> str | None:
        locale = str(self._shop.locale(place.language))
        texts = json_object(cell) | {locale: text}
        if not text:
            del texts[locale]
        return json.dumps(texts, ensure_ascii=False)

    def _text(self, column: str, language: str) -> ColumnElement[Any]:
        cell, locale = self.table.c[column], str(self._shop.locale(language))
        if self.table.dialect == "postgresql":
            return cast(func.nullif(cast(cell, Text), ""), JSON)[locale].as_string()  # type: ignore[no-any-return]
        return case((func.json_valid(cell) == 1, func.json_extract(cell, f'$."{locale}"')))


def now(*names: str | None) -> dict[str, ColumnElement[Any]]:
    return {name: func.current_timestamp() for name in names if name}
