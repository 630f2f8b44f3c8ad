"""One section of the configuration: lists and reads its tables, and writes to them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Executable, Text, bindparam, cast, select, tuple_

from domain.catalog.resources import Format, Kind, Resource, ShopText, SourceText
from domain.errors import InputError
from domain.shop.interface import CHANGED_MEANWHILE, EVERY_FIELD, Listed, Write, Written
from trueup.providers.files import products
from trueup.providers.shops.sql.cells import decoded, encoded, text_of
from trueup.providers.shops.sql.checksums import Watched
from trueup.providers.shops.sql.config import Config, Section, Translations
from trueup.providers.shops.sql.copies import possible_copies
from trueup.providers.shops.sql.store import CellKey, Cells, JsonColumns, Row, Store
from trueup.providers.shops.sql.table import BYTES, ShopTable, Untyped, name_of
from trueup.providers.shops.sql.translations_table import TranslationsTable


class Original(NamedTuple):
    """A resource in the source language, as it is stored."""

    row: Row  # by column
    texts: dict[str, Any]  # by field


class SectionTables:
    """Its methods take keys as the table has them, without the section's prefix."""

    def __init__(self, connection: Connection, section: Section, shop: Config) -> None:
        self._section, self._config, self._shop = section, (config := section.source), shop
        needed = [*config.read, *config.where, *filter(None, [config.updated_at])]
        self.table = table = ShopTable(connection, config.table, needed)
        for field, name in config.fields.items():
            table.require_text(name, or_json=field in config.editorjs)
        self._key, self._rows = table.key(config.key), table.matching(table.values(config.where))
        self._listing = cache(self._build_listing)  # building it costs more than an idle poll
        self.stores = [self._open_store(connection, each) for each in config.stores]
        self._store_of = {field: store for store in self.stores for field in store.fields}
        self._blanks = {field: self._blank(field) for field in [*config.fields, *self._store_of]}

    def listed(
        self, connection: Connection, after: str | None, most: int, by_update: bool, from_end: bool
    ) -> list[Listed]:
        place = msgspec.json.decode(after) if after else []
        if place and self.table.is_a(self._config.key, *BYTES):
            place[-1] = msgspec.convert(place[-1], bytes)
        query, prefix = self._listing(by_update, from_end, bool(place)), self._section.prefix
        values = {"most": most} | {f"after_{n}": value for n, value in enumerate(place)}
        return [
            Listed(prefix + name_of(row[-1]), msgspec.json.encode(tuple(row)).decode(), str(row[0]))
            for row in connection.execute(query, values).all()
        ]

    def originals(self, connection: Connection, keys: Sequence[str]) -> dict[str, Original]:
        """Read the source text. A resource with no row in the source language is left out.

        It is not read as cleared, since some shops delete and insert those rows at each save.
        """
        table, config, names = self.table, self._config, self._config.read
        found: dict[str, Original] = {}
        for key, *cells in connection.execute(self._reading(keys)).all():
            row = dict(zip(names, cells, strict=True))
            original = Original(row, {field: row[name] for field, name in config.fields.items()})
            if found.setdefault(name_of(key), original) != original:
                raise InputError(
                    f"{table.name} has different rows whose {config.key} is {name_of(key)[:80]!r}: "
                    "`key` must name a unique column"
                )
        for store in self.stores:
            if language := store.config.source:
                for place, cell in store.read(connection, keys, [language]).items():
                    if place.key in found:
                        found[place.key].texts[place.field] = store.stored(cell, language)
        return {key: original for key, original in found.items() if original.texts}

    def present(self, connection: Connection, keys: Sequence[str]) -> set[str]:
        if not self._config.fields and all(store.config.table for store in self.stores):
            return set(self.originals(connection, keys))
        query = select(self._key).where(self.table.among(self._config.key, keys), *self._rows)
        return set(map(name_of, connection.scalars(query).all()))

    def watched(self, languages: Sequence[str]) -> list[Watched]:
        beside = (
            store.watched(name)
            for store in self.stores
            for name in filter(None, [store.config.source, *languages])
        )
        own = [self.table.c[name] for name in self._config.read]
        return [Watched(self._key, own, self._rows), *beside]

    def trials(self, languages: Sequence[str]) -> Iterator[tuple[str, str, Executable]]:
        """Yield each right that is needed, its table, and a use of it that touches no row."""
        yield "SELECT", self.table.name, self._reading([])
        for store in self.stores:
            yield from ((right, store.table.name, use) for right, use in store.trials(languages))

    def resources(
        self, connection: Connection, originals: Mapping[str, Original], languages: Sequence[str]
    ) -> list[Resource]:
        """Make resources, with their translations."""
        held: dict[str, Cells] = defaultdict(dict)
        for store in self.stores:
            for place, cell in sorted(store.read(connection, list(originals), languages).items()):
                if text := self._text(place, cell):
                    held[place.key][place] = text
        return [self._resource(key, original, held[key]) for key, original in originals.items()]

    def rows_of(self, writes: Iterable[Write]) -> list[list[Write]]:
        """Group writes by the row and language that they go to."""
        rows = defaultdict(list)
        for write in writes:
            store = self._store_of.get(write.source.field)
            field = write.source.field if store and store.config.field else ""
            rows[write.key, write.language, store, field].append(write)
        return list(rows.values())

    def write(self, connection: Connection, writes: Sequence[Write]) -> list[Written]:
        """Write each text whose source and earlier translation are still as they were read."""
        originals = self.originals(connection, list({self._place(each).key for each in writes}))
        writes = list(map(self._with_stand_in, writes))
        # A language at a time, since two may share a cell.
        groups = defaultdict(list)
        for write in writes:
            key, language, field = self._place(write)
            is_known = key in originals and field in self._store_of
            if is_known and self._source_text(field, originals[key]) == write.source:
                groups[self._store_of[field], language].append(write)
        stored: dict[CellKey, str] = {}
        for group in groups.values():
            stored |= self._write_group(connection, group, originals)
        return [
            Written(write, text)
            if (text := stored.get(self._place(write))) is not None
            and bool(text) == bool(write.new)
            else Written(write, error=CHANGED_MEANWHILE)
            for write in writes
        ]

    def _with_stand_in(self, write: Write) -> Write:
        """Where the shop would show a removed translation as blank, the source takes its place."""
        field, store = write.source.field, self._store_of.get(write.source.field)
        if write.new or not (store and write.source.text.strip()):
            return write
        if store.can_be_empty(write.language, field) and not self._shop.copies_untranslated:
            return write
        return dataclasses.replace(write, new=write.source.text)

    def _write_group(
        self, connection: Connection, writes: Sequence[Write], originals: Mapping[str, Original]
    ) -> dict[CellKey, str]:
        store = self._store_of[writes[0].source.field]
        keys, languages = list({self._place(each).key for each in writes}), [writes[0].language]
        held = store.read(connection, keys, languages)

        def is_as_read(write: Write) -> bool:
            text = self._text(self._place(write), held.get(self._place(write)))
            return ("" if self._is_copy(text, write.source.text) else text) == (write.old or "")

        done: list[CellKey] = []
        for row in self.rows_of(filter(is_as_read, writes)):
            sources = originals[self._place(row[0]).key].texts
            texts = {
                at: encoded(self._config, at.field, write.new, sources.get(at.field))
                for write in row
                for at in [self._place(write)]
            }
            if store.write(connection, texts, held, sources):
                done += texts
        after = store.read(connection, keys, languages)
        return {place: self._text(place, after.get(place)) for place in done}

    def _resource(self, key: str, original: Original, held: Mapping[CellKey, str]) -> Resource:
        config, row, copies = self._config, original.row, set[CellKey]()
        texts = {field: self._source_text(field, original) for field in self._blanks}
        if self._shop.copies_untranslated:
            language = next(filter(None, (store.config.source for store in self.stores)), None)
            copies = possible_copies(held, {it.field: it.text for it in texts.values()}, language)
        translations = tuple(
            ShopText(at.field, at.language, text, may_be_copy=at in copies)
            for at, text in held.items()
            if not self._is_copy(text, texts[at.field].text)
        )
        status = "active"
        if config.status:
            status = products.status_named(text_of(row[config.status]).strip()) or "draft"
        return Resource(
            self._section.kind,
            self._section.prefix + key,
            tuple(texts.values()),
            status,
            text_of(row.get(config.vendor or "")).strip(),
            translations,
            replaces=EVERY_FIELD,
            category=text_of(row.get(config.category or "")),
            picture=text_of(row.get(config.picture or "")),
            tags=tuple(text_of(row[config.tags]).split(",")) if config.tags else None,
        )

    def _source_text(self, field: str, original: Original) -> SourceText:
        text = decoded(self._config, field, original.texts.get(field))
        if self._config.html is None and field != "title" and products.has_markup(text):
            return replace(self._blanks[field], text=text, format=Format.HTML)
        return replace(self._blanks[field], text=text)

    def _text(self, place: CellKey, cell: Any) -> str:
        stored = self._store_of[place.field].stored(cell, place.language)
        return decoded(self._config, place.field, stored)

    def _is_copy(self, text: str, source: str) -> bool:
        return self._shop.copies_untranslated and text.strip() == source.strip()

    def _place(self, write: Write) -> CellKey:
        key = write.key.removeprefix(self._section.prefix)
        return CellKey(key, write.language, write.source.field)

    def _blank(self, field: str) -> SourceText:
        """Return all that a field has besides its text, which is the same in every resource."""
        config, capacity = self._config, self._store_of[field].capacity(field)
        forbidden = config.forbidden.get(field, "")
        is_html = config.html is not None and field in (*config.html, *config.editorjs)
        names_category = self._section.kind is Kind.CATEGORY and field == "title"
        return SourceText(
            field,
            "",
            Format.HTML if is_html else Format.PLAIN,
            products.CATEGORY_CONTEXT if names_category else "",
            replace(capacity, escaped=config.escaped, forbidden=forbidden).reference,
        )

    def _reading(self, keys: Sequence[str]) -> Executable:
        query = select(self._key.label("trueup_key"), *map(self.table.cell, self._config.read))
        query = query.where(self.table.among(self._config.key, keys), *self._rows)
        return query.order_by(self._key)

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

    def _open_store(self, connection: Connection, config: Translations) -> Store:
        if config.table:
            return TranslationsTable(connection, config, self._config, self._shop)
        own_row = JsonColumns if config.json else Store
        return own_row(self.table, config, self._config, self._shop)
