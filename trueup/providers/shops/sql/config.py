"""The TOML file that says where a shop's database keeps its text and its translations."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from domain.catalog.resources import MAX_KEY_CHARACTERS, Kind
from domain.errors import InputError
from domain.languages import language_code
from trueup.providers.registry import Variables

LARGEST_FILE = 1_000_000
LOCALE = "{locale}"  # in the name of a column for each language

Name = Annotated[str, Meta(min_length=1, max_length=MAX_KEY_CHARACTERS)]
Locale = str | int  # what the shop calls a language
# How the shop spells a language that `locales` lacks, or "listed" if it has no other.
LocaleStyle = Literal["pt-BR", "pt-br", "pt_BR", "listed"]


class Translations(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    table: Name | None = None  # None: they are in the source's own row
    key: Name | None = None
    language: Name | None = None
    field: Name | None = None  # with `text`: a row for each field and language
    text: Name | None = None
    names: dict[Name, Name] = {}  # field -> what the `field` column calls it
    columns: dict[Name, Name] = {}  # or a column for each field: field -> column
    json: bool = False  # each column holds an object, with a key for each language
    source: Name | None = None  # the source's language, if its text is kept here too
    constants: dict[Name, str | int] = {}
    copied: tuple[Name, ...] = ()  # from the source's row into a new one
    created_at: Name | None = None
    updated_at: Name | None = None

    def __post_init__(self) -> None:
        if not bool(self.field) == bool(self.text) != bool(self.columns):
            raise ValueError("give either `field` and `text`, or `columns`")
        if len(set(self.written)) < len(self.written):
            raise ValueError("a column is named twice")
        if self.names and not self.field:
            raise ValueError("`names` needs `field`")
        if self.copied and not (self.source and self.columns):
            raise ValueError("`copied` needs `source` and `columns`")
        if self.table and (self.json or not (self.key and self.language)):
            raise ValueError("a `table` needs `key` and `language`, and cannot be `json`")
        if not self.table and self.written != list(self.columns.values()):
            raise ValueError("without a `table`, give only `columns`, `json` and `source`")
        if not self.table and any((LOCALE in each) == self.json for each in self.written):
            raise ValueError(f"without a `table`, set `json` or put {LOCALE} in each column")

    @property
    def written(self) -> list[str]:
        named = (self.key, self.language, self.field, self.text, self.created_at, self.updated_at)
        return [*filter(None, named), *self.columns.values(), *self.constants, *self.copied]


class Source(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    table: Name
    key: Name
    translations: Translations | tuple[Translations, ...]
    kind: Kind | None = None  # under `tables`
    where: dict[Name, str | int] = {}
    fields: dict[Name, Name] = {}  # field -> column, of those whose source is in this table
    html: tuple[Name, ...] | None = None
    editorjs: tuple[Name, ...] = ()
    escaped: bool = False
    forbidden: dict[Name, str] = {}  # field -> characters that the shop's software refuses
    updated_at: Name | None = None
    status: Name | None = None
    vendor: Name | None = None
    category: Name | None = None
    category_key: Name | None = None
    picture: Name | None = None
    tags: Name | None = None

    def __post_init__(self) -> None:
        stored = [name for each in self.stores for name in self.fields_in(each)]
        beside = [name for each in self.stores if each.source for name in self.fields_in(each)]
        if not stored or not sorted([*self.fields, *beside]) == sorted(stored) == sorted({*stored}):
            raise ValueError(
                "`translations` must name the same fields as `fields`, each once. "
                "Leave out of `fields` only those whose `translations` have a `source`"
            )
        for key in ("html", "editorjs", "forbidden"):
            if unknown := set(getattr(self, key) or ()) - set(stored):
                raise ValueError(f"`{key}` names {min(unknown)!r}, which is not in `fields`")

    @property
    def stores(self) -> tuple[Translations, ...]:
        return self.translations if isinstance(self.translations, tuple) else (self.translations,)

    def fields_in(self, store: Translations) -> dict[str, str]:
        """Map each field that `store` keeps to its column, or to its name in the field column."""
        return store.columns or store.names or {name: name for name in self.fields}

    @property
    def read(self) -> list[str]:
        """The columns of its own table that a resource is made from."""
        named = (self.key, self.status, self.vendor, self.category, self.category_key, self.picture)
        return list(dict.fromkeys([*filter(None, (*named, self.tags)), *self.fields.values()]))


class Section(NamedTuple):
    name: str
    kind: Kind
    prefix: str  # of its keys in trueup
    source: Source


class Config(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    products: Source
    categories: Source | None = None
    tables: dict[Annotated[str, Meta(pattern=r"^[\w.-]{1,100}\Z")], Source] = {}
    copies_untranslated: bool = False
    locale_style: LocaleStyle = "pt-BR"
    locales: dict[Name, Locale] = {}

    def __post_init__(self) -> None:
        for name, source in self.tables.items():
            if not source.kind or name in (Kind.PRODUCT, Kind.CATEGORY):
                raise ValueError(
                    f"`tables.{name}` needs a `kind`, and a name other than product or category"
                )
        sources = [each.source for each in self.sections]
        homes = [(each.table, each.constants) for s in sources for each in s.stores if each.table]
        for table, constants in homes:
            if table.casefold() in {each.table.casefold() for each in sources}:
                raise ValueError(f"{table!r} is a source, and trueup never writes rows to one")
            if homes.count((table, constants)) > 1:
                raise ValueError(f"{table!r} is named twice: tell its rows apart with `constants`")
        if any(each.category_key for each in sources) and not self.categories:
            raise ValueError("`category_key` needs `[categories]`")
        if len(set(self.locales.values())) < len(self.locales):
            raise ValueError("`locales` gives two languages the same name")

    @property
    def sections(self) -> list[Section]:
        plain = ((Kind.CATEGORY, self.categories), (Kind.PRODUCT, self.products))
        return [
            *(Section(str(kind), kind, "", source) for kind, source in plain if source),
            *(Section(name, s.kind, f"{name}/", s) for name, s in self.tables.items() if s.kind),
        ]

    def locale(self, language: str) -> Locale:
        if language in self.locales:
            return self.locales[language]
        if self.locale_style == "listed":
            raise InputError(
                f"the shop has no language {language}, only {', '.join(self.locales)}: "
                "add it in the shop and under `[locales]`, or take it out of `languages`"
            )
        return spelled(language, self.locale_style)


def spelled(language: str, style: LocaleStyle) -> str:
    return {"pt-br": language.lower(), "pt_BR": language.replace("-", "_")}.get(style, language)


def read_config(variables: Variables) -> Config:
    path, prefix = Path(variables["TRUEUP_CATALOG_CONFIG"]), variables.prefix
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError("it is too large to be a configuration")
        config = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Config)
        locales = {language_code(code): name for code, name in config.locales.items()}
    except OSError as error:
        named = prefix and f" --shop {prefix[:-1].lower()}"
        raise InputError(
            f"cannot read {path} ({error.strerror}). {prefix}TRUEUP_CATALOG_URL needs that file to "
            f"name the shop's tables: run `trueup shop init{named} TABLE`, "
            f"or set {prefix}TRUEUP_CATALOG_CONFIG"
        ) from None
    except UnicodeError:
        raise InputError(f"{path}: save it as UTF-8, as TOML requires") from None
    except (ValueError, msgspec.ValidationError, InputError, RecursionError) as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}") from None
    return msgspec.structs.replace(config, locales=locales)
