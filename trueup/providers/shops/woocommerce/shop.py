"""A live WooCommerce shop. It writes only to TranslatePress's tables, so no product can change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from sqlalchemy import TableClause, false, select

from domain.catalog.resources import Kind, Origin, Resource, SourceText, fingerprint
from domain.catalog.shops import MAIN
from domain.errors import InputError, Refused
from domain.settings import SweepSettings
from domain.shop.interface import (
    CHANGED_MEANWHILE,
    Listed,
    SharedString,
    SharesStrings,
    ShopList,
    Write,
    Written,
)
from trueup.providers.registry import Variables
from trueup.providers.shops.sql.database import ShopDatabase
from trueup.providers.shops.woocommerce.dictionary import BlockIndex, Dictionary
from trueup.providers.shops.woocommerce.rest import Rest, Showing
from trueup.providers.shops.woocommerce.site import LISTINGS, POST_TYPES, VARIABLE, Site, id_of
from trueup.providers.shops.woocommerce.site_strings import SiteStrings
from trueup.providers.shops.woocommerce.tables import SiteTables
from trueup.providers.shops.woocommerce.variants import Variant, markup_of, variants_of

FieldVariants = dict[tuple[str, SourceText], list[Variant]]  # by a resource's key and a field


class WooCommerce(SharesStrings):
    origin = Origin.TRANSLATEPRESS
    batch = 50
    marks_outdated = True  # a translation is found by its source, so none is ever outdated
    leaves_out = (
        "menus and categories' descriptions that nobody has opened in that language",
        "the theme's and plugins' own wording",
        "reviews and whatever else customers wrote",
        "SEO text and alt text",
        "variations' descriptions",
    )

    def __init__(self, variables: Variables, name: str = MAIN) -> None:
        if not variables[VARIABLE].startswith(("mysql", "mariadb")):
            example = "mysql://user:password@host/wordpress"
            raise InputError(f"{variables.spelled(VARIABLE)} must be like {example}")
        super().__init__(name, LISTINGS)
        self._variables, self._rest = variables, Rest(variables, self.calls)
        self._database = ShopDatabase(variables, self.calls, VARIABLE)
        url = variables["WOOCOMMERCE_URL"].rstrip("/")
        self.identity = fingerprint(f"{url} {self._database.address}")
        self._site: Site | None = None
        self._strings = SiteStrings()
        self._indexes: dict[str, BlockIndex] = defaultdict(BlockIndex)

    def check(self, settings: SweepSettings | None = None) -> str:
        self._rest.check()
        self._site = None
        with self._opened() as tables:
            site, dictionaries = tables.site, []
            if settings:
                site.require_source(settings.source_language.partition("-")[0])
                dictionaries = list(map(site.dictionary, settings.targets))
            for table in dictionaries:
                tables.connection.execute(select(table).where(false()))
        if settings:
            self.faults = self._faults_in_writing(dictionaries)
        others = ", ".join(site.locales)
        return f"WooCommerce, with TranslatePress from {site.default_locale} into {others}"

    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]:
        with self._opened() as tables:
            return tables.listed(listing, after, most, by_update, reverse)

    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        with self._opened() as tables:
            return {key for its in self.by_list(kind, keys).items() for key in tables.absent(*its)}

    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        found, held = self._sources(kind, keys), defaultdict(list)
        variants, lagging = _variants(found), []
        with self._opened() as tables:
            for language, dictionary in self._dictionaries(tables, languages, variants).items():
                for (key, source), its in variants.items():
                    shown = dictionary.shown(source)
                    # Ours is written again if it lacks a variant, since a visitor would miss it.
                    if shown and not (shown.by_machine and dictionary.lacks(its)):
                        held[key].append(shown)
                    if shown and not shown.by_machine and dictionary.lags(its):
                        lagging.append(Write(kind, key, language, source, shown.text, shown.text))
        self.lagging = lagging
        return [replace(each, translations=tuple(held[each.key])) for each, _ in found]

    def write(self, writes: Sequence[Write]) -> list[Written]:
        found = self._sources(writes[0].kind, list({write.key for write in writes}))
        current = {(each.key, text) for each, _ in found for text in each.texts}
        variants, languages = _variants(found), {write.language for write in writes}
        with self._opened() as tables:
            dictionaries = self._dictionaries(tables, languages, variants)
            written = [
                _write(write, variants, dictionaries[write.language])
                if (write.key, write.source) in current
                else Written(write, error=CHANGED_MEANWHILE)
                for write in writes
            ]
            tables.connection.commit()
        return written

    def shared_strings(self, writes: Sequence[Write]) -> list[Sequence[SharedString]]:
        sources: FieldVariants = {(write.key, write.source): [] for write in writes}
        of_posts = [each for each in self.listings if each.kind in POST_TYPES]
        with self._opened() as tables:
            dictionaries = self._dictionaries(tables, {it.language for it in writes}, sources)
            return [dictionaries[write.language].planned(write, of_posts) for write in writes]

    def _faults_in_writing(self, dictionaries: list[TableClause]) -> list[str]:
        """Try each kind of write on no row. A missing right does not stop the reading."""
        try:
            with self._opened() as tables:
                for table in (*dictionaries, tables.strings, tables.meta):
                    nothing = select(table).where(false())
                    tables.connection.execute(table.insert().from_select(table.c.keys(), nothing))
                for table in dictionaries:
                    tables.connection.execute(table.update().where(false()).values(status=0))
        except InputError as error:
            return [str(error)]
        return []

    def _sources(self, kind: Kind, keys: Sequence[str]) -> list[Showing]:
        found: list[Showing] = []
        for listing, its in self.by_list(kind, keys).items():
            ids = list(map(id_of, its))
            if kind is Kind.SHOP:
                with self._opened() as tables:
                    return list(map(Showing, self._strings.read(tables, listing, ids)))
            for start in range(0, len(ids), self.batch):
                found += self._rest.resources(listing, ids[start : start + self.batch])
        return found

    def _dictionaries(
        self, tables: SiteTables, languages: Iterable[str], fields: FieldVariants
    ) -> dict[str, Dictionary]:
        dictionaries = {each: Dictionary(tables, each, self._indexes) for each in languages}
        for each in dictionaries.values():
            each.load((markup_of(source) for _, source in fields), chain(*fields.values()))
        return dictionaries

    @contextmanager
    def _opened(self) -> Iterator[SiteTables]:
        with self._database.transaction() as connection:
            self._site = self._site or Site.find(connection, self._variables)
            yield SiteTables(connection, self._site)


def _variants(found: Sequence[Showing]) -> FieldVariants:
    return {
        (resource.key, source): variants_of(resource.kind, source, lists)
        for resource, lists in found
        for source in resource.texts
        if source.text.strip()
    }


def _write(write: Write, variants: FieldVariants, dictionary: Dictionary) -> Written:
    # With its source gone a row shows nowhere, unless another page needs it.
    if (its := variants.get((write.key, write.source))) is None:
        return Written(write, "")
    if not write.new:
        dictionary.remove(write.source, its)
        return Written(write, "")
    try:
        dictionary.write(write, its, id_of(write.key) if write.kind in POST_TYPES else None)
    except Refused as error:
        return Written(write, error=str(error))
    shown = dictionary.shown(write.source)
    return Written(write, shown.text) if shown else Written(write, error=CHANGED_MEANWHILE)
