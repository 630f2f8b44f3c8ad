"""Translations in the source's own row: a column for each language, or a key in a JSON column."""

import json
import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Text, case, cast, false, func, select
from sqlalchemy.dialects.postgresql import JSON

from domain.errors import InputError
from domain.shop.capacity import Capacity
from trueup.providers.shops.sql.cells import json_object
from trueup.providers.shops.sql.checksums import Watched
from trueup.providers.shops.sql.config import LOCALE
from trueup.providers.shops.sql.store import CellKey, Cells, Store
from trueup.providers.shops.sql.table import name_of

SUFFIX = "[a-z]{2,3}(?:_[a-z0-9]{2,4})?"  # a language in a column's name


class LanguageColumns(Store):
    def read(self, connection: Connection, keys: Sequence[str], languages: Sequence[str]) -> Cells:
        table, key = self.table, self._source.key
        places = [(language, field) for language in languages for field in self.fields]
        cells = (table.cell(self._column(*place)).label(None) for place in places)
        query = select(table.key(key), *cells).where(table.among(key, keys), *self._rows)
        return {
            CellKey(name_of(found), *place): cell
            for found, *row in connection.execute(query).all()
            for place, cell in zip(places, row, strict=True)
        }

    def trials(self, languages: Sequence[str]) -> Iterator[tuple[str, Executable]]:
        names = {self._column(language, field) for language in languages for field in self.fields}
        if shared := names.intersection(self._source.read):
            raise InputError(f"{self.table.name}.{min(shared)} is a source, so it is never written")
        if names:
            unchanged = {name: self.table.c[name] for name in names}
            yield "UPDATE", self.table.table.update().where(false()).values(unchanged)

    def watched(self, language: str) -> Watched:
        columns = [self._text(language, field) for field in self.fields]
        return Watched(self.table.c[self._source.key], columns, self._rows)

    def capacity(self, field: str) -> Capacity:
        """Return the capacity of the narrowest of the target languages' columns."""
        pattern = re.escape(self.fields[field]).replace(re.escape(LOCALE), SUFFIX)
        source = self.config.source and self._column(self.config.source, field)
        names = (name for name in self.table.columns if re.fullmatch(pattern, name))
        found = (self.table.capacity(name) for name in names if name != source)
        return min(found, key=lambda its: its.characters or its.octets or inf, default=Capacity())

    @property
    def _rows(self) -> list[ColumnElement[bool]]:
        return self.table.matching(self.table.values(self._source.where))

    def _address(self, place: CellKey) -> dict[str, object]:
        return self.table.values({self._source.key: place.key, **self._source.where})

    def _column(self, language: str, field: str) -> str:
        suffix = str(self._shop.locale(language)).lower().replace("-", "_")
        name = self.fields[field].replace(LOCALE, suffix)
        # Django keeps `_id` for foreign keys, so there Indonesian is `_ind`.
        if suffix == "id" and (other := self.fields[field].replace(LOCALE, "ind")) in self.table.c:
            name = other
        self.table.require_text(name, or_json=self.config.json or field in self._source.editorjs)
        return name

    def _text(self, language: str, field: str) -> ColumnElement[Any]:
        return self.table.c[self._column(language, field)]


class JsonColumns(LanguageColumns):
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

    def _text(self, language: str, field: str) -> ColumnElement[Any]:
        column, locale = super()._text(language, field), str(self._shop.locale(language))
        if self.table.dialect == "postgresql":
            return cast(func.nullif(cast(column, Text), ""), JSON)[locale].as_string()  # type: ignore[no-any-return]
        return case((func.json_valid(column) == 1, func.json_extract(column, f'$."{locale}"')))
