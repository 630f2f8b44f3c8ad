"""Translations in a table of their own, with a row for each language or for each field in it."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Executable, exists, false, select
from sqlalchemy.types import NullType

from domain.errors import InputError, Refused
from domain.shop.capacity import Capacity
from trueup.providers.shops.sql.cells import text_of
from trueup.providers.shops.sql.config import Config, Source, Translations
from trueup.providers.shops.sql.store import CellKey, Row, Store, now
from trueup.providers.shops.sql.table import ShopTable, bound


class TranslationsTable(Store):
    def __init__(self, connection: Connection, config: Translations, source: Source, shop: Config):
        assert config.table and config.language  # noqa: PT018
        table = ShopTable(connection, config.table, config.written)
        super().__init__(table, config, source, shop)
        self._language, self._constants = config.language, table.values(config.constants)
        for field in self.fields:
            table.require_text(self._column("", field), or_json=field in source.editorjs)
        # SQLite would store the key 7 as text, unseen by the shop.
        if table.dialect == "sqlite" and table.is_a(self._key, NullType):
            raise InputError(f"{table.name}.{self._key} has no type: declare it as INTEGER or TEXT")
        for name in table.columns:
            if name not in config.written and not table.fills_itself(name):
                raise InputError(
                    f"{table.name}.{name} needs a value that trueup does not have: give the column "
                    "a default, or name it in `constants`, `copied`, `created_at` or `updated_at`"
                )
        unique = table.unique_sets(connection) if config.copied else []
        self._unique = {name for each in unique if self._language not in each for name in each}

    def trials(self, languages: Sequence[str]) -> Iterator[tuple[str, Executable]]:
        table, written = self.table.table, self.config.written
        spoken = table.c[self._language].in_([self._rows(it)[self._language] for it in languages])
        nothing = select(*(table.c[name] for name in written)).where(false(), spoken)
        changed = [
            *(self._column("", field) for field in self.fields),
            *now(self.config.updated_at),
        ]
        yield "SELECT", nothing
        yield "INSERT", table.insert().from_select(written, nothing)
        yield "UPDATE", table.update().where(false()).values({n: table.c[n] for n in changed})

    def capacity(self, field: str) -> Capacity:
        return self.table.capacity(self._column("", field))

    def _rows(self, language: str) -> dict[str, object]:
        try:
            locale = self.table.value(self._language, self._shop.locale(language))
        except ValueError:
            raise InputError(
                f"{self.table.name}.{self._language} holds ids: give {language}'s under `[locales]`"
            ) from None
        return {self._language: locale, **self._constants}

    def _column(self, language: str, field: str) -> str:
        return self.config.text or self.fields[field]

    def _insertion(
        self, connection: Connection, place: CellKey, values: Row, originals: Row
    ) -> Executable:
        table, config, address = self.table, self.config, self._address(place)
        others = self._untranslated(values, originals) | self._copied(connection, place)
        new = {name: bound(value) for name, value in {**address, **others, **values}.items()}
        cells = {**new, **now(config.created_at, config.updated_at)}
        unless_there = select(*cells.values()).where(~exists().where(*table.matching(address)))
        return table.table.insert().from_select(list(cells), unless_there)

    def _untranslated(self, values: Row, originals: Row) -> dict[str, object]:
        """Return what a new row holds for the fields that have no translation yet."""
        filled: dict[str, object] = {}
        for field, name in self.config.columns.items():
            original = text_of(originals.get(field))
            if name in values:
                continue
            if self._shop.copies_untranslated and original:
                filled[name] = original
            elif not self.table.fills_itself(name):
                if original.strip():  # with an empty text, the shop would show none at all
                    raise Refused(
                        f"{self.table.name}.{name} is NOT NULL, so a new row waits until "
                        f"{field} is translated and out of review too. If it is in `skip_fields`, "
                        "take it out, or give the column a default"
                    )
                filled[name] = ""
        return filled

    def _copied(self, connection: Connection, place: CellKey) -> dict[str, object]:
        """Read the `copied` columns. A unique one, such as a slug, gets the language added."""
        table, config = self.table, self.config
        if not (config.copied and config.source):
            return {}
        address = self._address(place._replace(language=config.source))
        query = select(*map(table.cell, config.copied)).where(*table.matching(address))
        row = connection.execute(query).first()
        if row is None:
            raise Refused(f"{table.name} has no row in {config.source} to copy from")
        suffix = place.language.lower()
        return {
            name: f"{value}-{suffix}" if name in self._unique and value is not None else value
            for name, value in zip(config.copied, row, strict=True)
        }
