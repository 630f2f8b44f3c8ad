"""Recognises translations that are in tables of their own."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import JSON, String

from domain.errors import InputError
from trueup.providers.shops.sql.config import Locale, Translations
from trueup.providers.shops.sql.recognise import frameworks, languages
from trueup.providers.shops.sql.recognise.frameworks import Framework
from trueup.providers.shops.sql.recognise.survey import (
    Subject,
    TranslationLayout,
    fields_named,
    first_of,
    is_prose_name,
    may_be_prose,
    singulars,
)
from trueup.providers.shops.sql.table import ShopTable, name_of

LANGUAGE_COLUMNS = ("language_code", "locale", "id_lang", "language_id", "language", "lang")
_ENDING = "_?(?:translations?|lang|description|i18n|locales?)"
_USUAL = re.compile("^name$|title$|description$|^body$|^content$|^summary$")
_SHOPWARE_UNSHOWN = ("keywords", "breadcrumb")  # for its search, and made by its indexer


def translation_tables(subject: Subject) -> Iterator[TranslationLayout]:
    survey = subject.survey
    own = re.compile(f"(?:{'|'.join(map(re.escape, singulars(subject.table)))}){_ENDING}", re.I)
    for name in survey.beside(subject.table):
        is_own = own.fullmatch(name.rpartition(".")[2])
        if name == subject.table.name or not (is_own or "translation" in name.lower()):
            continue
        table = survey.table(name)
        if not (language := first_of(table, LANGUAGE_COLUMNS)):
            continue
        if "translatable_type" in table.columns and "translatable_id" in table.columns:
            if model := _model_name(subject, table):
                yield from _layout(
                    subject, table, "translatable_id", language, {"translatable_type": model}
                )
        elif is_own:
            references = survey.references(table, subject.table)
            usual = [f"{each}_id" for each in singulars(subject.table)]
            same = subject.key if subject.key != "id" else None
            key = first_of(table, [references.get(subject.key), same, "master_id", *usual])
            if not key:
                raise InputError(
                    f"no column of {name} refers to {subject.table.name}.{subject.key}"
                )
            yield from _layout(subject, table, key, language, _constants(subject, table))


def _layout(
    subject: Subject, table: ShopTable, key: str, language: str, constants: dict[str, Any]
) -> Iterator[TranslationLayout]:
    survey, framework = subject.survey, _framework(subject, table, language)
    rows = {name_of(each): n for each, n in survey.counts(table, language, constants).items()}
    spoken = _spoken(subject, table, language, framework, rows)
    field = first_of(table, ["field", "key", "attribute"])
    text = field and first_of(table, ["value", "text", "content"])
    editorjs: list[str] = []
    if field and text:
        names = sorted(filter(is_prose_name, survey.counts(table, field, constants)))
        if not (names := names or _usual_fields(subject)):
            raise InputError(f"{table.name} is empty, so save a translation in it first")
    else:
        names, editorjs = _prose_columns(subject, table, framework, [key, language, *constants])
    if not (fields := fields_named(names)):
        return
    in_source = rows.get(str(spoken.get(subject.source_language)), 0)
    own = _own_columns(subject, fields)
    # A framework may leave the columns behind from which it once moved the text.
    has_source = not own or (framework is not frameworks.SALEOR and _mostly(subject, in_source))
    if has_source and rows and not in_source:
        raise InputError(
            f"{table.name} has no rows in {subject.source_language}, and {subject.table.name} has "
            f"no column for each of {', '.join(names)}. If the text is in another language "
            f"({', '.join(spoken)}), run `trueup settings source_language=…` first"
        )
    stamps = {name: first_of(table, [name]) for name in ("created_at", "updated_at")}
    known = {key, language, field, text, *names, *constants, *stamps.values()}
    needed = [name for name in table.columns if name not in known and not table.fills_itself(name)]
    primary = survey.primary_key(table)
    translations = Translations(
        table=table.name,
        key=key,
        language=language,
        field=field if text else None,
        text=text,
        names=fields if text else {},
        columns={} if text else fields,
        source=subject.source_language if has_source else None,
        constants=constants,
        copied=tuple(name for name in needed if has_source and not text and name not in primary),
        created_at=stamps["created_at"],
        updated_at=stamps["updated_at"],
    )
    shape = f"a row of {table.name} for each {'field and ' if text else ''}language"
    in_editorjs = tuple(field for field, name in fields.items() if name in editorjs)
    yield TranslationLayout(
        framework, shape, translations, spoken, {} if has_source else own, in_editorjs
    )


def _framework(subject: Subject, table: ShopTable, language: str) -> Framework:
    if language == "language_code":
        return frameworks.PARLER if "master_id" in table.columns else _saleor_or_unknown(table)
    if language == "id_lang":
        return frameworks.PRESTASHOP
    if language == "language_id" and table.name.endswith("_description"):
        return frameworks.OPENCART
    if language == "language_id" and not table.is_a(language, String) and _is_shopware(subject):
        return frameworks.SHOPWARE
    if "translatable_type" in table.columns:
        return frameworks.MOBILITY
    is_row_per_field = first_of(table, ["field", "key", "attribute"])
    return (
        frameworks.GLOBALIZE
        if language == "locale" and not is_row_per_field
        else frameworks.UNKNOWN
    )


def _saleor_or_unknown(table: ShopTable) -> Framework:
    is_saleors = re.search("[a-z]translation$", table.name)
    return frameworks.SALEOR if is_saleors else frameworks.UNKNOWN


def _is_shopware(subject: Subject) -> bool:
    return {"language", "locale"} <= set(subject.survey.beside(subject.table))


def _spoken(
    subject: Subject, table: ShopTable, column: str, framework: Framework, rows: Mapping[str, int]
) -> dict[str, Locale]:
    holds_codes = table.is_a(column, String)
    found = (
        languages.by_code(rows) if holds_codes else languages.listed(subject.survey, table, column)
    )
    spoken = languages.shortened(found, subject.languages)
    default = languages.default_of(subject.survey, table, framework, found)
    if default in found and found[default] != spoken.get(subject.source_language):
        # Its own text would look like copies of the source, and be written over.
        name = next(name for name, locale in spoken.items() if locale == found[default])
        raise InputError(
            f"the shop's default language is {name}, not {subject.source_language}: "
            f"run `trueup settings source_language={name}` first"
        )
    return spoken


def _constants(subject: Subject, table: ShopTable) -> dict[str, Any]:
    """Return the rest of a composite key: Shopware's version, or PrestaShop's shop."""
    if subject.where and (version := first_of(table, [f"{subject.table.name}_version_id"])):
        return {version: frameworks.SHOPWARE_LIVE_VERSION}
    if "id_shop" in table.columns:
        return {"id_shop": min(subject.survey.counts(table, "id_shop"), default=1)}
    return {}


def _model_name(subject: Subject, table: ShopTable) -> str | None:
    """Find the class that a polymorphic table has for the subject: `Spree::Product`, say."""
    names = {each.replace("_", "").lower() for each in singulars(subject.table)}
    models = [str(each) for each in subject.survey.counts(table, "translatable_type")]
    whole = (each for each in models if re.sub(r"\W", "", each).lower() in names)
    last = (each for each in models if re.split(r"\W", each)[-1].lower() in names)
    return next(whole, None) or next(last, None)


def _prose_columns(
    subject: Subject, table: ShopTable, framework: Framework, others: list[str]
) -> tuple[list[str], list[str]]:
    """Return the columns of text for visitors, and those of them that hold Editor.js blocks."""
    names, editorjs = [], []
    unshown = _SHOPWARE_UNSHOWN if framework is frameworks.SHOPWARE else ()
    for name in table.columns:
        if name in (*others, *unshown) or not may_be_prose(table, name):
            continue
        sample = subject.survey.sample(table, name)
        if name in subject.table.columns:
            sample += subject.survey.sample(subject.table, name)
        is_json = table.is_a(name, JSON) or (sample and all(map(_looks_like_json, sample)))
        has_blocks = any('"blocks"' in each for each in sample) or framework is frameworks.SALEOR
        if is_json and has_blocks:
            editorjs.append(name)
        if has_blocks or not is_json:
            names.append(name)
    return names, editorjs


def _usual_fields(subject: Subject) -> list[str]:
    table = subject.table
    return [name for name in table.columns if _USUAL.search(name) and may_be_prose(table, name)]


def _looks_like_json(text: str) -> bool:
    return bool(re.match(r'null$|\[\s*[\]\[{"]|\{\s*["}]', text))


def _own_columns(subject: Subject, fields: Mapping[str, str]) -> dict[str, str]:
    """Return the subject's column for each field, or nothing if one has none."""
    usual = {field: [name, "name" if field == "title" else None] for field, name in fields.items()}
    found = {field: first_of(subject.table, names) for field, names in usual.items()}
    return {field: name for field, name in found.items() if name} if all(found.values()) else {}


def _mostly(subject: Subject, rows: int) -> bool:
    return 2 * rows > subject.survey.count(subject.table)
