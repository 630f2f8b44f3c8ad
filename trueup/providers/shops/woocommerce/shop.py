"""A live WooCommerce shop. It writes only to TranslatePress's tables, so no product can change."""

import html
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from sqlalchemy import Connection, TableClause, false, select

from domain.catalog.resources import (
    Format,
    Kind,
    Origin,
    Resource,
    ShopText,
    SourceText,
    fingerprint,
)
from domain.errors import InputError, Refused
from domain.settings import SweepSettings
from domain.shop.interface import (
    CHANGED_MEANWHILE,
    Listed,
    SharedString,
    Shop,
    ShopList,
    Write,
    Written,
)
from trueup.providers.registry import Variables
from trueup.providers.shops.sql.database import ShopDatabase
from trueup.providers.shops.woocommerce.dictionary import BlockIndex, Dictionary
from trueup.providers.shops.woocommerce.originals import Originals
from trueup.providers.shops.woocommerce.rest import Rest, Showing
from trueup.providers.shops.woocommerce.site import (
    POSTS,
    STRINGS,
    TERMS,
    VARIABLE,
    Ids,
    Site,
    find_site,
    id_of,
    is_locale_of,
)
from trueup.providers.shops.woocommerce.site_strings import PublicText, site_strings
from trueup.providers.shops.woocommerce.variants import Variant, variants_of

ORIGINALS_TABLES = ("trp_original_strings", "trp_original_meta")

FieldVariants = dict[tuple[str, SourceText], list[Variant]]  # by a resource's key and a field


class WooCommerce(Shop):
    origin = Origin.TRANSLATEPRESS
    listings = (*TERMS, *POSTS, STRINGS)
    batch = 50
    marks_outdated = True  # a translation is found by its source, so none is ever outdated
    leaves_out = (
        "menus and categories' descriptions that nobody has opened in that language",
        "the theme's and plugins' own wording",
        "reviews and whatever else customers wrote",
        "SEO text and alt text",
        "variations' descriptions",
    )

    def __init__(self, variables: Variables) -> None:
        if not variables[VARIABLE].startswith(("mysql", "mariadb")):
            example = "mysql://user:password@host/wordpress"
            raise InputError(f"{variables.spelled(VARIABLE)} must be like {example}")
        self.calls, self._variables = Counter(), variables
        self._rest = Rest(variables, self.calls)
        self._database = ShopDatabase(variables, self.calls, VARIABLE)
        url = variables["WOOCOMMERCE_URL"].rstrip("/")
        self.identity = fingerprint(f"{url} {self._database.address}")
        self._site: Site | None = None
        self._public = PublicText()
        self._indexes: dict[str, BlockIndex] = defaultdict(BlockIndex)

    def check(self, settings: SweepSettings | None = None) -> str:
        self._rest.check()
        self._site = None
        with self._opened() as (connection, site):
            source = settings and settings.source_language.partition("-")[0]
            if source and not is_locale_of(site.default_locale, source):
                raise InputError(
                    f"TranslatePress translates from {site.default_locale}, "
                    f"but source_language is {source}"
                )
            dictionaries = list(map(site.dictionary, settings.targets if settings else ()))
            for table in dictionaries:
                connection.execute(select(table).where(false()))
        if settings:
            self.faults = self._faults_in_writing(site, dictionaries)
        return f"WooCommerce, with TranslatePress from {site.default_locale} into " + ", ".join(
            site.locales
        )

    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]:
        with self._opened() as opened:
            return Ids(*opened, listing).page(after, most, by_time=by_update, last=reverse)

    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        with self._opened() as opened:
            lists = self.by_list(kind, keys).items()
            return {key for listing, its in lists for key in Ids(*opened, listing).absent(its)}

    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        found, held = self._sources(kind, keys), defaultdict(list)
        variants = _variants(found)
        with self._opened() as opened:
            for language, dictionary in self._dictionaries(*opened, languages, variants).items():
                for (key, source), its in variants.items():
                    shown = _shown(dictionary, source, language)
                    # Ours is written again if it lacks a variant, since a visitor would miss it.
                    if shown and not (shown.by_machine and dictionary.lacks(its)):
                        held[key].append(shown)
        return [replace(each, translations=tuple(held[each.key])) for each, _ in found]

    def write(self, writes: Sequence[Write]) -> list[Written]:
        found = self._sources(writes[0].kind, list({write.key for write in writes}))
        current = {(each.key, text) for each, _ in found for text in each.texts}
        variants, languages = _variants(found), {write.language for write in writes}
        with self._opened() as (connection, site):
            originals = Originals(connection, site)
            dictionaries = self._dictionaries(connection, site, languages, variants)
            written = [
                _write(write, variants, dictionaries[write.language], originals)
                if (write.key, write.source) in current
                else Written(write, error=CHANGED_MEANWHILE)
                for write in writes
            ]
            connection.commit()
        return written

    def shared_strings(self, writes: Sequence[Write]) -> list[Sequence[SharedString]]:
        sources: FieldVariants = {(write.key, write.source): [] for write in writes}
        languages = {write.language for write in writes}
        with self._opened() as (connection, site):
            originals = Originals(connection, site)
            dictionaries = self._dictionaries(connection, site, languages, sources)
            return [_shared(write, dictionaries[write.language], originals) for write in writes]

    def _faults_in_writing(self, site: Site, dictionaries: list[TableClause]) -> list[str]:
        """Try each kind of write on no row. A missing right does not stop the reading."""
        try:
            with self._database.transaction() as connection:
                for table in (*dictionaries, *map(site.table, ORIGINALS_TABLES)):
                    nothing = select(table).where(false())
                    connection.execute(table.insert().from_select(table.c.keys(), nothing))
                for table in dictionaries:
                    connection.execute(table.update().where(false()).values(status=0))
        except InputError as error:
            return [str(error)]
        return []

    def _sources(self, kind: Kind, keys: Sequence[str]) -> list[Showing]:
        if kind is Kind.SHOP:
            with self._opened() as opened:
                return list(map(Showing, site_strings(*opened, self._public, [*map(id_of, keys)])))
        return [
            each
            for listing, its in self.by_list(kind, keys).items()
            for start in range(0, len(its), self.batch)
            for each in self._rest.resources(
                listing, [*map(id_of, its[start : start + self.batch])]
            )
        ]

    def _dictionaries(
        self, connection: Connection, site: Site, languages: Iterable[str], fields: FieldVariants
    ) -> dict[str, Dictionary]:
        dictionaries = {}
        for language in languages:
            table = site.dictionary(language)
            its = dictionaries[language] = Dictionary(connection, table, self._indexes[table.name])
            its.load((_markup(source) for _, source in fields), chain(*fields.values()))
        return dictionaries

    @contextmanager
    def _opened(self) -> Iterator[tuple[Connection, Site]]:
        with self._database.transaction() as connection:
            self._site = self._site or find_site(connection, self._variables)
            yield connection, self._site


def _variants(found: Sequence[Showing]) -> FieldVariants:
    return {
        (resource.key, source): variants_of(resource.kind, source, lists)
        for resource, lists in found
        for source in resource.texts
        if source.text.strip()
    }


def _write(
    write: Write, variants: FieldVariants, dictionary: Dictionary, originals: Originals
) -> Written:
    source = write.source
    if (
        not source.text.strip()
    ):  # with its source gone a row shows nowhere, unless another page needs it
        return Written(write, "")
    post = id_of(write.key) if write.kind not in (Kind.CATEGORY, Kind.SHOP) else None
    its = variants[write.key, source]
    if not write.new:
        dictionary.remove(_markup(source), its)
        return Written(write, "")
    try:
        dictionary.write(_markup(source), _new_markup(write), its, originals, post)
    except Refused as error:
        return Written(write, error=str(error))
    shown = _shown(dictionary, source, write.language)
    return Written(write, shown.text) if shown else Written(write, error=CHANGED_MEANWHILE)


def _shared(write: Write, dictionary: Dictionary, originals: Originals) -> list[SharedString]:
    try:
        planned = list(dictionary.planned(_markup(write.source), _new_markup(write)))
    except Refused:  # as the write will be
        return []
    shared = []
    for original, new, shown in planned:
        posts = originals.posts_with(original) if shown not in (None, new) else ()
        holders = [(each.kind, f"{each.prefix}{id_}") for id_ in posts for each in POSTS]
        shared.append(SharedString(original, new, shown, holders))
    return shared


def _new_markup(write: Write) -> str:
    return write.new if write.source.format is Format.HTML else html.escape(write.new, quote=False)


def _shown(dictionary: Dictionary, source: SourceText, language: str) -> ShopText | None:
    if not (shown := dictionary.shown(_markup(source))):
        return None
    text = shown.markup if source.format is Format.HTML else html.unescape(shown.markup)
    return ShopText(source.field, language, text, by_machine=not shown.is_persons)


def _markup(source: SourceText) -> str:
    return source.reference or source.text
