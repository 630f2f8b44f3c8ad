"""Lists and reads the table or view that has a row for each resource."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, Executable, Text, bindparam, cast, select, tuple_

from domain.errors import InputError
from domain.shop.interface import Listed
from trueup.providers.shops.sql.checksums import Watched
from trueup.providers.shops.sql.config import Source
from trueup.providers.shops.sql.table import BYTES, ShopTable, Untyped, name_of


class SourceTable:
    def __init__(self, connection: Connection, config: Source) -> None:
        needed = [*config.read, *config.where, *filter(None, [config.updated_at])]
        self.table, self._config = ShopTable(connection, config.table, needed), config
        for field, name in config.fields.items():
            self.table.require_text(name, or_json=field in config.editorjs)
        self._key = self.table.key(config.key)
        self._rows = self.table.matching(self.table.values(config.where))
        self._listing = cache(self._build_listing)  # building it costs more than an idle poll

    def listed(
        self, connection: Connection, after: str | None, most: int, by_update: bool, from_end: bool
    ) -> list[Listed]:
        place = msgspec.json.decode(after) if after else []
        if place and self.table.is_a(self._config.key, *BYTES):
            place[-1] = msgspec.convert(place[-1], bytes)
        query = self._listing(by_update, from_end, bool(place))
        values = {"most": most} | {f"after_{n}": value for n, value in enumerate(place)}
        return [
            Listed(name_of(row[-1]), msgspec.json.encode(tuple(row)).decode(), str(row[0]))
            for row in connection.execute(query, values).all()
        ]

    def read(self, connection: Connection, keys: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Return each resource's cells, by their column."""
        table, config = self.table, self._config
        query = select(self._key.label("trueup_key"), *map(table.cell, config.read))
        query = query.where(table.among(config.key, keys), *self._rows).order_by(self._key)
        found: dict[str, dict[str, Any]] = {}
        for key, *cells in connection.execute(query).all():
            row = dict(zip(config.read, cells, strict=True))
            if found.setdefault(name_of(key), row) != row:
                raise InputError(
                    f"{table.name} has different rows whose {config.key} is {name_of(key)[:80]!r}: "
                    "`key` must name a unique column"
                )
        return found

    def present(self, connection: Connection, keys: Sequence[str]) -> set[str]:
        query = select(self._key).where(self.table.among(self._config.key, keys), *self._rows)
        return set(map(name_of, connection.scalars(query).all()))

    def watched(self) -> Watched:
        return Watched(self._key, [self.table.c[name] for name in self._config.read], self._rows)

    def _build_listing(self, by_update: bool, from_end: bool, resumed: bool) -> Executable:
        order, shown = [self._key], [self._key]
        if by_update and self._config.updated_at:
            updated = self.table.c[self._config.updated_at]
            # A server reads its own text back exactly, and has times that Python lacks.
            as_text = updated if self.table.dialect == "sqlite" else cast(updated, Text).label(None)
            order, shown = [updated, *order], [as_text, *shown]
        query = select(*shown).where(*self._rows, *(each.is_not(None) for each in order))
        if resumed:
            place = [bindparam(f"after_{n}", type_=Untyped()) for n in range(len(order))]
            query = query.where(tuple_(*order) > tuple_(*place))
            if self.table.dialect == "mysql":  # it uses no index for a comparison of rows
                same = order[0] == place[0]
                query = query.where((order[0] > place[0]) | same & (order[-1] > place[-1]))
        query = query.order_by(*(each.desc() if from_end else each for each in order))
        return query.limit(bindparam("most"))
