"""Finds what a shop calls its languages, and which of them is its default."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from sqlalchemy import select

from domain.errors import InputError
from domain.languages import language_code
from trueup.providers.shops.sql.config import Locale
from trueup.providers.shops.sql.recognise import frameworks
from trueup.providers.shops.sql.recognise.frameworks import Framework
from trueup.providers.shops.sql.recognise.survey import SurveyedTable
from trueup.providers.shops.sql.table import name_of

# Their regions are written so differently that the bare code would mislead.
KEEPS_REGION = ("pt", "zh")
_CODES = ("locale_id", "code", "locale", "iso_code")  # columns of a table of languages


def code_of(spelled: object) -> str | None:
    """Return trueup's spelling of a language, or None if this names none."""
    with suppress(InputError):
        return language_code(str(spelled))
    return None


def by_code(spellings: Iterable[str]) -> dict[str, Locale]:
    return {code: each for each in spellings if (code := code_of(each))}


def listed(table: SurveyedTable, column: str) -> dict[str, Locale]:
    """Read the table of languages whose ids are in this column."""
    languages = _neighbour(table, ["languages", "language", "lang"], _CODES)
    code = languages and languages.first_of(*_CODES)
    if not (languages and code):
        raise InputError(
            f"{table.name}.{column} holds ids, and no table of languages says whose they are"
        )
    key = languages.first_of(column, "id") or languages.primary_key[0]
    codes = languages.pairs(key, code)
    if code == "locale_id" and (locales := _neighbour(table, ["locale"], ["code"])):
        spelled = locales.pairs("id", "code")
        codes = {id_: spelled.get(locale) for id_, locale in codes.items()}
    # Of two languages with one locale, the system's is taken, and else the older.
    ids = sorted(codes, key=lambda id_: (name_of(id_) != frameworks.SHOPWARE_SYSTEM_LANGUAGE, id_))
    return {
        language: id_ if isinstance(id_, int) else name_of(id_)
        for id_ in reversed(ids)
        if (language := code_of(codes[id_]))
    }


def installed_in_odoo(table: SurveyedTable) -> dict[str, Locale]:
    active = SurveyedTable(table.connection, "res_lang").pairs("code", "active")
    return by_code(["en_US", *(code for code, is_active in active.items() if is_active)])


def default_of(
    table: SurveyedTable, framework: Framework, spoken: Mapping[str, Locale]
) -> str | None:
    """Return the language that the others are copies of, if the framework makes copies."""
    if not framework.copies_from:
        return None
    name, column, *keys = framework.copies_from
    if settings := _neighbour(table, [name], ["value"]):
        for key in keys:
            query = select(settings.c.value).where(settings.c[column] == key)
            for value in table.connection.scalars(query).all():
                ids = {str(locale): code for code, locale in spoken.items()}
                return ids.get(str(value)) or code_of(value)
    return None


def shortened(spoken: Mapping[str, Locale], wanted: Sequence[str]) -> dict[str, Locale]:
    """Name each of the shop's languages as trueup's settings would: `de` for its only German."""

    def name(code: str) -> str:
        base = code.partition("-")[0]
        siblings = [each for each in spoken if each.partition("-")[0] == base]
        home = "en-us" if base == "en" else f"{base}-{base}"
        main = next((each for each in siblings if each.lower() == home), None)
        stands_for_base = code == main or siblings == [code]
        keeps_region = code in wanted or (base in KEEPS_REGION and base not in wanted)
        return base if stands_for_base and not keeps_region and base not in spoken else code

    return {name(code): spoken[code] for code in sorted(spoken)}


def _neighbour(
    table: SurveyedTable, endings: Sequence[str], columns: Sequence[str]
) -> SurveyedTable | None:
    """Find a table with one of these columns, named by a prefix of this one and an ending."""
    names = set(table.beside())
    prefixes = (table.name[:length] for length in reversed(range(len(table.name))))
    candidates = (prefix + ending for prefix in prefixes for ending in endings)
    found = (SurveyedTable(table.connection, name) for name in candidates if name in names)
    return next((each for each in found if each.first_of(*columns)), None)
