"""A shop's own SQL database. Only the places that hold translations are ever written to."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from domain.catalog.resources import Kind, Origin, Resource, fingerprint
from domain.catalog.shops import MAIN, bare, in_shop
from domain.errors import InputError, Refused
from domain.settings import SweepSettings
from domain.shop.interface import ChangedKeys, HasChecksums, Listed, ShopList, Write, Written
from trueup.providers.registry import Variables
from trueup.providers.shops.sql import checksums
from trueup.providers.shops.sql.cells import decoded
from trueup.providers.shops.sql.config import Config, Section, read_config
from trueup.providers.shops.sql.content import Original, SectionTables
from trueup.providers.shops.sql.database import ShopDatabase
from trueup.providers.shops.sql.table import name_of

POLL_EVERY = timedelta(seconds=2)
PRODUCTS_A_MINUTE, OTHERS_A_MINUTE = 100, 20


class SqlShop(HasChecksums):
    origin = Origin.SQL
    batch = 250

    def __init__(self, variables: Variables, name: str = MAIN, config: Config | None = None):
        self._config = config or read_config(variables)
        super().__init__(name, map(_listing, self._config.sections))
        self._database = ShopDatabase(variables, self.calls)
        self._sections = {
            each.name: each._replace(prefix=in_shop(name, each.prefix))
            for each in self._config.sections
        }
        self._contents: dict[str, SectionTables] = {}
        self.identity = fingerprint(f"{self._database.address} {self._config}")
        self.holds_copies = not self._config.copies_untranslated

    def check(self, settings: SweepSettings | None = None) -> str:
        if settings:
            self._check_languages(settings)
            self._contents.clear()  # a column may have been widened
        languages, faults = settings.targets if settings else (), []
        self._check_rights(Kind.PRODUCT, languages)
        for name, kind, *_ in self._sections.values():
            if name != Kind.PRODUCT and settings and kind in settings.content:
                try:
                    self._check_rights(name, languages)
                except InputError as error:
                    faults.append(str(error))
        self.faults = faults
        return "; ".join(
            f"reads {source.table} and may write "
            + ", ".join(each.table or " and ".join(each.written) for each in source.stores)
            for *_, source in self._sections.values()
        )

    def changes(
        self, listing: ShopList, since: str | None, languages: Sequence[str], pending: str = ""
    ) -> ChangedKeys:
        with self._open(listing.name) as (connection, content):
            mark = self._database.write_mark(connection)
            watched = content.watched(languages)
            found = checksums.changes(connection, watched, mark, since, glance=bool(languages))
        return found._replace(keys=[listing.prefix + key for key in found.keys])

    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        absent = set(keys)
        for section, own in self._own_keys(kind, keys):
            with self._open(section.name) as (connection, content):
                absent -= {section.prefix + key for key in content.present(connection, own)}
        return absent

    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        found: list[Resource] = []
        for section, own in self._own_keys(kind, keys):
            with self._open(section.name) as (connection, content):
                originals = content.originals(connection, own)
                resources = content.resources(connection, originals, languages)
            categories = self._categories(section, originals.values())
            found += (
                replace(each, category=category) if category else each
                for each, category in zip(resources, categories, strict=True)
            )
        return found

    def write(self, writes: Sequence[Write]) -> list[Written]:
        lists = self.by_list(writes[0].kind, {write.key for write in writes}).items()
        groups = ((it.name, [each for each in writes if each.key in keys]) for it, keys in lists)
        return [written for name, its in groups for written in self._write(name, its)]

    def _write(self, name: str, writes: Sequence[Write]) -> list[Written]:
        rows = [list(writes)]
        try:
            with self._open(name, writing=True) as (connection, content):
                rows = content.rows_of(writes)
                written = content.write(connection, writes)
                connection.commit()
                return written
        except Refused as error:
            if len({write.key for write in writes}) > 1:
                raise
            if len(rows) == 1:
                return [Written(write, error=str(error)) for write in writes]
        # A French title that is refused must not keep the German out.
        return [written for row in rows for written in self._write(name, row)]

    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]:
        with self._open(listing.name) as (connection, content):
            return content.listed(connection, after, most, by_update, reverse)

    def _categories(self, section: Section, originals: Collection[Original]) -> list[str]:
        """Return the title of each one's category, or nothing while that cannot be read."""
        column, config, titles = section.source.category_key, self._config.categories, {}
        keys = [name_of(each.row.get(column or "")) for each in originals]
        if column and config:
            with suppress(InputError, Refused), self._open(Kind.CATEGORY) as (connection, content):
                for key, found in content.originals(connection, [*{*keys}]).items():
                    titles[key] = decoded(config, "title", found.texts.get("title"))
        return [titles.get(key, "") for key in keys]

    def _own_keys(self, kind: Kind, keys: Iterable[str]) -> Iterator[tuple[Section, list[str]]]:
        """Yield each section that has some of these keys, and the keys as its table has them."""
        for listing, its in self.by_list(kind, keys).items():
            own = [key.removeprefix(listing.prefix) for key in its]
            yield self._sections[bare(listing.name)], own

    def _check_languages(self, settings: SweepSettings) -> None:
        for *_, source in self._sections.values():
            for store in source.stores:
                if store.source not in (None, settings.source_language):
                    raise InputError(
                        f"the source of {source.table} is configured as {store.source}, "
                        f"but `source_language` is {settings.source_language}"
                    )
        source_locale = self._config.locales.get(settings.source_language, settings.source_language)
        named = {str(source_locale).casefold(): settings.source_language}
        for language in settings.targets:
            locale = str(self._config.locale(language))
            if (other := named.setdefault(locale.casefold(), language)) != language:
                raise InputError(f"`locales` makes both {other} and {language} {locale!r}")

    def _check_rights(self, name: str, languages: Sequence[str]) -> None:
        with self._open(name) as (connection, content):
            trials = list(content.trials(languages))
            tables = (store.table for store in content.stores if store.config.table)
            denied = [name for table in tables for name in table.denied_sequences(connection)]
        for right, table, trial in trials:
            try:
                with self._open(name) as (connection, _):
                    connection.execute(trial)
            except InputError as error:
                raise InputError(f"trueup needs {right} on {table}, but {error}") from None
        if denied:
            raise InputError(f"trueup needs USAGE on the sequence {denied[0]}")

    @contextmanager
    def _open(
        self, name: str, *, writing: bool = False
    ) -> Iterator[tuple[Connection, SectionTables]]:
        name = bare(name)
        try:
            with self._database.transaction(writing=writing) as connection:
                if not (content := self._contents.get(name)):
                    content = SectionTables(connection, self._sections[name], self._config)
                    self._contents[name] = content
                yield connection, content
        except InputError:
            self._contents.pop(name, None)  # the shop's schema may have changed
            raise


def _listing(section: Section) -> ShopList:
    name, kind, prefix, source = section
    pace = PRODUCTS_A_MINUTE if kind is Kind.PRODUCT else OTHERS_A_MINUTE
    return ShopList(
        name, kind, prefix, POLL_EVERY, pace, by_checksum=not source.updated_at, is_scanned=True
    )
