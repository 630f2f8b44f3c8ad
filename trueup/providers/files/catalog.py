"""Reads a catalog file or a review sheet, and tells which kind it is by its header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from sys import intern
from typing import Self

from domain.catalog.item import FieldFilter
from domain.catalog.resources import MAX_KEY_CHARACTERS, Kind, Origin, Resource
from domain.catalog.shops import MAIN
from domain.errors import InputError
from trueup.providers.files import review_sheet, shopify_translations
from trueup.providers.files.bigcommerce import BigCommerceReader
from trueup.providers.files.layout import OTHER_KEY, ColumnChoice, Numbered, ProductReader
from trueup.providers.files.magento import MagentoReader
from trueup.providers.files.opening import FileOutline, ReadOptions, open_table
from trueup.providers.files.plain_csv import PlainReader
from trueup.providers.files.prestashop import PrestaShopReader
from trueup.providers.files.review_sheet import ReviewSheet
from trueup.providers.files.shopify_products import ShopifyReader
from trueup.providers.files.spool import Spool
from trueup.providers.files.table import FileTable, column_name
from trueup.providers.files.woocommerce import WooCommerceReader

# The first that recognises a file, and finds a key and text in it, reads it.
READERS: list[type[ProductReader]] = [
    ShopifyReader,
    MagentoReader,
    PrestaShopReader,
    BigCommerceReader,
    WooCommerceReader,
    PlainReader,  # recognises any
]
_HEADINGS = [
    *review_sheet.HEADINGS,
    *shopify_translations.HEADINGS,
    *(heading for it in READERS for heading in chain(it.KEY, it.OWN, *it.TEXTS.values())),
]


@dataclass(frozen=True, slots=True)
class CatalogFile:
    name: str
    origin: Origin
    title: str  # of its format
    count: int  # of resources, categories included
    resources: Iterable[Resource]  # categories first; repeatable, even once the file has gone
    outline: FileOutline
    notices: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()  # the locales of a translation CSV
    choice: ColumnChoice = field(default_factory=ColumnChoice)  # the user's, now or earlier
    fitting_choices: tuple[ColumnChoice, ...] = ()  # the earlier ones, which `choice` supersedes
    left_out: tuple[str, ...] = ()  # the headings of columns that hold prose and were not read
    stated_language: str = ""  # of its text, if the user has said
    shop: str = MAIN

    def of_shop(self, shop: str) -> Self:
        return replace(self, resources=_Resources([self.resources], shop=shop), shop=shop)

    def replacing(self) -> Self:
        """Return the file as the whole of each product: a stored field that it lacks is gone."""
        return replace(self, resources=_Resources([self.resources], replacing=True))

    def field_filter(self) -> FieldFilter:
        """Tell the file's own fields from those that earlier files gave the same products."""
        fields = {
            hash((it.kind, it.key)): tuple(intern(text.field) for text in it.texts)
            for it in self.resources
        }
        return lambda kind, key: fields.get(hash((kind, key)), ())


@dataclass(frozen=True, slots=True)
class _Resources:
    parts: list[Iterable[Resource]]
    replacing: bool = False
    shop: str = MAIN

    def __iter__(self) -> Iterator[Resource]:
        found: Iterator[Resource] = chain(*self.parts)
        if self.shop != MAIN:
            found = (each.of_shop(self.shop) for each in found)
        return (replace(each, replaces=("",)) for each in found) if self.replacing else found


def read_catalog(
    path: Path, name: str | None = None, options: ReadOptions | None = None
) -> CatalogFile | ReviewSheet:
    """Check the whole file first, so that bad input changes nothing. Messages call it `name`."""
    name, options = name or str(path), options or ReadOptions()
    choices = [options.columns] if options.columns else options.remembered
    named = [heading for choice in choices for heading in choice.headings]

    def fits(table: FileTable) -> bool:
        is_ours = shopify_translations.recognises(table) or review_sheet.recognises(table)
        choice = _choice_for(table, options)
        return is_ours or _reader_for(table, choice).fits(table, choice)

    with open_table(path, name, options, [*_HEADINGS, *named], fits) as (table, outline):
        if shopify_translations.recognises(table):
            rows = shopify_translations.TranslationFile(table)
            origin, title = Origin.SHOPIFY_TRANSLATIONS, "Shopify translation CSV"
            file = CatalogFile(name, origin, title, *_gather(table, rows.read()), outline)
            file = replace(file, languages=tuple(rows.languages))
        elif review_sheet.recognises(table):
            return review_sheet.read(table)
        else:
            choice = _choice_for(table, options)
            reader = _reader_for(table, choice)(table, choice)
            found = _gather(table, reader.read())
            file = CatalogFile(name, reader.ORIGIN, reader.TITLE, *found, outline, choice=choice)
            settings = set(map(column_name, reader.SETTINGS))
            with_prose = (column.heading for column in table.columns() if column.has_prose)
            left_out = tuple(each for each in with_prose if column_name(each) not in settings)
            file = replace(file, left_out=left_out, fitting_choices=_fitting(table, options))
    file = replace(file, notices=(*_remarks(file, options), *table.notices))
    if not file.count:
        raise InputError("\n".join([f"{table.name} holds nothing to translate", *file.notices]))
    return file


def _reader_for(table: FileTable, choice: ColumnChoice) -> type[ProductReader]:
    """A table of the user's own may have one of a platform's headings, and lack the rest."""
    recognised = [reader for reader in READERS if reader.recognises(table)]
    return next((reader for reader in recognised if reader.fits(table, choice)), recognised[0])


def _choice_for(table: FileTable, options: ReadOptions) -> ColumnChoice:
    return options.columns or next(iter(_fitting(table, options)), ColumnChoice())


def _fitting(table: FileTable, options: ReadOptions) -> tuple[ColumnChoice, ...]:
    return tuple(each for each in options.remembered if all(map(table.has, each.headings)))


def _gather(table: FileTable, found: Iterable[Numbered]) -> tuple[int, _Resources]:
    categories, others = Spool(Resource), Spool(Resource)
    count = 0
    for number, resource in found:
        for key in (resource.key, *(text.field for text in resource.texts)):
            if len(key) > MAX_KEY_CHARACTERS:
                problem = f"the key {key[:30]!r}... is longer than {MAX_KEY_CHARACTERS} characters"
                table.problems.add(table.error(number, f"{problem}. {OTHER_KEY}"))
        (categories if resource.kind is Kind.CATEGORY else others).append(resource)
        count += 1
    return count, _Resources([categories, others])


def _remarks(file: CatalogFile, options: ReadOptions) -> Iterator[str]:
    """Say what was guessed or left out of the file as a whole."""
    if others := [sheet for sheet in file.outline.sheets if sheet != file.outline.sheet]:
        yield f"{file.name}: read the sheet {file.outline.sheet!r}, and not {_listed(others)}"
    if file.outline.code_page:
        yield f"{file.name} is not Unicode, and was read as {file.outline.code_page}"
    if file.choice.headings and not options.columns:
        yield f"{file.name}: took {_listed(file.choice.headings)}, as you chose earlier"
    if file.left_out:
        yield (
            f"{file.name}: these columns hold words and are not translated: "
            f"{_listed(file.left_out)}. To add one, name it with --text"
        )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:80]) if name else "one with no heading" for name in names)
