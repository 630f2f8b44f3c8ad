"""Makes one configuration of the layouts found in each table, and says what they were."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import tomli_w
from msgspec.structs import replace
from sqlalchemy import Boolean, String

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.settings import SweepSettings
from trueup.providers.files.products import status_named
from trueup.providers.registry import Variables
from trueup.providers.shops.sql.cells import text_of
from trueup.providers.shops.sql.config import Config, Locale, LocaleStyle, Source, spelled
from trueup.providers.shops.sql.database import ShopDatabase
from trueup.providers.shops.sql.recognise import frameworks
from trueup.providers.shops.sql.recognise.layouts import layouts_of
from trueup.providers.shops.sql.recognise.survey import Subject, SurveyedTable, TranslationLayout
from trueup.providers.shops.sql.shop import SqlShop

HEADING = "# Where the shop's database keeps its text. docs/catalog-toml.md explains each key.\n\n"
STATUS_COLUMNS = ("active", "is_active", "published", "is_published", "enabled", "status")
# By words in a table's name. The first table is the products', and any other holds shop text.
KINDS = {
    Kind.CATEGORY: "categor|collection|taxon",
    Kind.MENU: "menu",
    Kind.ARTICLE: "article|post|blog|news",
    Kind.PAGE: "page|cms|information",
}


class Proposal(NamedTuple):
    toml: str
    findings: list[str]  # lines for people


def propose(variables: Variables, tables: Sequence[str], settings: SweepSettings) -> Proposal:
    """Look at the tables, and return a configuration that has passed the shop's check."""
    languages = (settings.source_language, *settings.targets)
    with ShopDatabase(variables, Counter()).transaction() as connection:
        subjects = [Subject(connection, name, languages) for name in dict.fromkeys(tables)]
        found = [(subject, layouts_of(subject)) for subject in subjects]
        try:
            config = _config(found)
        except ValueError as error:
            raise InputError(f"these tables do not fit one configuration: {error}") from None
    shop = SqlShop(variables, config=config)
    shop.check(replace(settings, content=tuple(Kind)))
    if shop.faults:
        raise InputError(shop.faults[0])
    keys = msgspec.to_builtins(config)
    return Proposal(HEADING + tomli_w.dumps(keys), list(_findings(config, found)))


Surveyed = Sequence[tuple[Subject, Sequence[TranslationLayout]]]


def _config(found: Surveyed) -> Config:
    layouts = [layout for _, its in found for layout in its]
    kinds = [_kind(subject) for subject, _ in found[1:]]
    categories = found[1 + kinds.index(Kind.CATEGORY)] if Kind.CATEGORY in kinds else None
    style, locales = _locales(layouts, found[0][0].source_language)
    tables = {
        _section_name(subject): replace(_source(subject, its), kind=_kind(subject))
        for subject, its in found[1:]
        if not (categories and subject is categories[0])
    }
    products = _source(*found[0])
    if categories:
        table = found[0][0]
        usual = (table.referring_to(categories[0]), "category_id", "id_category_default")
        products = replace(products, category_key=table.first_of(*usual))
    return Config(
        products,
        _source(*categories) if categories else None,
        tables | dict(_other_shops(found)),
        any(layout.framework.copies_from for layout in layouts),
        style,
        locales,
    )


def _source(table: Subject, layouts: Sequence[TranslationLayout]) -> Source:
    framework = layouts[0].framework
    stores = tuple(layout.translations for layout in layouts)
    fields = {field: name for layout in layouts for field, name in layout.fields.items()}
    names = [name for store in stores for name in store.columns]
    strict = (name for name in names if framework.forbidden and name.startswith(("title", "meta_")))
    # Not every framework moves it when only the text changes, and a poll needs it indexed.
    updated = table.first_of("updated_at")
    is_sound = updated and table.is_indexed(updated) and table.count(updated) == table.count()
    if not is_sound or any(each.table and each.source for each in stores):
        updated = None
    vendor = table.first_of("vendor", "brand")
    return Source(
        table.name,
        table.key_column,
        stores if len(stores) > 1 else stores[0],
        where=dict(table.where),
        fields=fields,
        editorjs=tuple(field for layout in layouts for field in layout.editorjs),
        escaped=framework.escaped,
        forbidden=dict.fromkeys(strict, framework.forbidden),
        updated_at=updated,
        status=_status(table, framework),
        vendor=vendor if vendor and table.is_a(vendor, String) else None,
    )


def _status(table: Subject, framework: frameworks.Framework) -> str | None:
    """Find a column that says which rows are on sale. A number may mean anything in `status`."""
    if not (name := table.first_of(*STATUS_COLUMNS)):
        return None
    is_plain = name != "status" or table.is_a(name, String, Boolean)
    if not (is_plain or framework is frameworks.OPENCART):
        return None
    statuses = {status_named(text_of(each)) for each in table.counts(name)}
    return name if "active" in statuses and statuses <= {"active", "draft", "archived"} else None


def _kind(subject: Subject) -> Kind:
    name = subject.location[0].lower()
    return next((kind for kind, words in KINDS.items() if re.search(words, name)), Kind.SHOP)


def _section_name(subject: Subject) -> str:
    name = re.sub(r"[^\w.-]", "_", subject.name)
    return f"{name}_table" if name in (Kind.PRODUCT, Kind.CATEGORY) else name


def _other_shops(found: Surveyed) -> Iterator[tuple[str, Source]]:
    """Yield a section for each further shop of a PrestaShop multistore, which has its own text."""
    for number, (subject, layouts) in enumerate(found):
        store = layouts[0].translations
        if store.table and "id_shop" in store.constants:
            shops = SurveyedTable(subject.connection, store.table).counts("id_shop")
            source, kind = _source(subject, layouts), _kind(subject) if number else Kind.PRODUCT
            for shop in sorted(shops)[1:]:
                its = replace(store, constants={"id_shop": shop})
                name = f"{_section_name(subject)}-shop{shop}"
                yield name, replace(source, kind=kind, translations=its)


def _locales(
    layouts: Sequence[TranslationLayout], source: str
) -> tuple[LocaleStyle, dict[str, Locale]]:
    """Return how the shop spells languages, and those that it spells in another way."""
    # A column's name is in lower case whatever the style, so it shows none.
    telling = [each for each in layouts if each.framework is not frameworks.MODELTRANSLATION]
    spoken = {code: locale for layout in telling for code, locale in layout.spoken.items()}
    style = telling[0].framework.locale_style if telling else "pt-BR"
    if str(spoken.get(source, source)).lower().replace("_", "-") != source.lower():
        style = "listed"  # where English is en_GB or 1, German is not just de
    elif style == "pt-BR" and any("_" in str(each) for each in spoken.values()):
        style = "pt_BR"
    if style == "listed":
        return style, spoken
    return style, {code: each for code, each in spoken.items() if each != spelled(code, style)}


def _findings(config: Config, found: Surveyed) -> Iterator[str]:
    by_table = {subject.name: layouts for subject, layouts in found}
    for _, kind, _, source in config.sections:
        yield f"{source.table}: {kind.label}"
        for layout, store in zip(by_table[source.table], source.stores, strict=True):
            constants = "".join(f", {name} {value}" for name, value in store.constants.items())
            yield f"  layout:    {layout.shape}{constants} ({layout.framework.name})"
            yield f"  fields:    {', '.join(source.fields_in(store))}"
            yield f"  languages: {', '.join(sorted(layout.spoken)) or 'none yet'}"
        yield f"  edits:     found by {source.updated_at or 'checksums of the source text'}"
        if source.status:
            yield f"  status:    {source.status}"
    if config.copies_untranslated:
        yield "Text that equals its source counts as untranslated, and is replaced."
    yield from dict.fromkeys(each.framework.advice for its in by_table.values() for each in its)
