"""Recognises where a table's translations are: in its own rows, or in tables of their own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import JSON, Integer, String, Uuid

from domain.errors import InputError, Refused
from trueup.providers.shops.sql.cells import json_object
from trueup.providers.shops.sql.config import LOCALE, Locale, Translations
from trueup.providers.shops.sql.recognise import frameworks, languages
from trueup.providers.shops.sql.recognise.frameworks import Framework
from trueup.providers.shops.sql.recognise.survey import (
    Subject,
    SurveyedTable,
    TranslationLayout,
    fields_named,
    is_prose_name,
)
from trueup.providers.shops.sql.store import SUFFIX
from trueup.providers.shops.sql.table import name_of

# Codes of languages that more often end a column's name as a word, as in `order_no`.
ALSO_WORDS = ("id", "no", "to", "as", "is", "or", "am", "be", "my", "so", "ml", "kw", "ip")
LANGUAGE_COLUMNS = ("language_code", "locale", "id_lang", "language_id", "language", "lang")
FIELD_COLUMNS = ("field", "key", "attribute")
_KEY_TYPES = {Integer: "bigint", Uuid: "uuid"}
_ENDING = "_?(?:translations?|lang|description|i18n|locales?)"
_USUAL = re.compile("^name$|title$|description$|^body$|^content$|^summary$")
_JSON = re.compile(r'null$|\[\s*[\]\[{"]|\{\s*["}]')
_SHOPWARE_UNSHOWN = ("keywords", "breadcrumb")  # for its search, and made by its indexer


def layouts_of(subject: Subject) -> list[TranslationLayout]:
    if found := [*language_columns(subject), *json_columns(subject), *translation_tables(subject)]:
        return found
    name, (_, without_s, _, with_y) = subject.name, subject.singulars
    singular = with_y if name.endswith("ies") else without_s
    types = (it for its, it in _KEY_TYPES.items() if subject.is_a(subject.key_column, its))
    raise InputError(
        f"found no place for the translations of {name}: no columns such as name_de, no JSON "
        f"column with a key for each language, and no table such as {singular}_translations "
        "with a column for the language. If it has one, save a row in it first. "
        f"If not, create one: CREATE TABLE {singular}_translations ({singular}_id "
        f"{next(types, 'varchar(255)')}, locale varchar(15), field varchar(60), value text, "
        f"PRIMARY KEY ({singular}_id, locale, field));"
    )


def language_columns(table: Subject) -> Iterator[TranslationLayout]:
    source = table.source_language
    suffixed: dict[str, dict[str, str]] = defaultdict(dict)  # name -> language -> column
    for column in table.columns:
        for name, language in _as_name_and_language(column):
            if table.is_a(column, String) and table.may_be_prose(column, name):
                suffixed[name][language] = column
            break
    with_source, beside_source = [], []
    for name, columns in suffixed.items():
        has_own = name in table.columns and table.is_a(name, String)
        if source in columns and (has_own or len(columns) > 1):
            # The plain column holds whichever language was saved last.
            if has_own and table.sample(name) and not table.sample(columns[source]):
                raise InputError(
                    f"{table.name}.{columns[source]} is empty, though {name} is not. Fill it "
                    "(in Django: manage.py update_translation_fields), or set `source_language`"
                )
            with_source.append(name)
        elif has_own and any(each[len(name) + 1 :] not in ALSO_WORDS for each in columns.values()):
            beside_source.append(name)
    for names, its_source in ((with_source, source), (beside_source, None)):
        if fields := fields_named(names):
            patterns = {field: f"{name}_{LOCALE}" for field, name in fields.items()}
            yield TranslationLayout(
                frameworks.MODELTRANSLATION,
                "a column for each language",
                Translations(columns=patterns, source=its_source),
                {code: code.lower() for code in suffixed[names[0]]},
                {} if its_source else fields,
            )


def json_columns(table: Subject) -> Iterator[TranslationLayout]:
    prose = [column for column in table.columns if table.may_be_prose(column)]
    samples = {column: table.sample(column) for column in prose}
    keys = {column: found for column in prose if (found := _languages_in(samples[column]))}
    if not keys:
        return
    framework, spoken = frameworks.SPATIE, languages.by_code(sorted(set().union(*keys.values())))
    if "res_lang" in table.beside():
        framework, spoken = frameworks.ODOO, languages.installed_in_odoo(table)
    spoken = languages.shortened(spoken, table.languages)
    if table.source_language not in spoken:
        raise InputError(
            f"{table.name} has no text in {table.source_language}, only in {', '.join(spoken)}: "
            "run `trueup settings source_language=…` first"
        )
    # A description that nobody has filled in yet is told by its type.
    types = {str(table.columns[column]["type"]) for column in keys} & {"JSON", "JSONB"}
    unfilled = [
        column
        for column in prose
        if "description" in column and not samples[column]
        if str(table.columns[column]["type"]) in types
    ]
    columns = fields_named([*keys, *unfilled])
    translations = Translations(columns=columns, json=True, source=table.source_language)
    yield TranslationLayout(framework, "JSON with a key for each language", translations, spoken)


def _as_name_and_language(column: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a column's name, such as name and pt-BR, the shortest name first."""
    for cut in re.finditer(f"_(?=({SUFFIX})$)", column):
        code = languages.code_of("id" if cut[1] == "ind" else cut[1])
        if code and len(code.partition("-")[0]) == 2:
            yield column[: cut.start()], code


def _languages_in(cells: list[str]) -> set[str]:
    """Return the keys of these JSON objects, if most of them map languages to text."""
    objects = []
    for cell in cells:
        with suppress(Refused):
            objects.append(json_object(cell))
    # Odoo keeps a draft under `_de_DE`.
    keys = {key for each in objects for key in each if not key.startswith("_")}
    are_text = all(isinstance(text, str | None) for each in objects for text in each.values())
    are_languages = all(languages.code_of(key.partition("@")[0]) for key in keys)
    return keys if are_text and are_languages and 2 * len(objects) >= len(cells) else set()


def translation_tables(subject: Subject) -> Iterator[TranslationLayout]:
    own = re.compile(f"(?:{'|'.join(map(re.escape, subject.singulars))}){_ENDING}", re.I)
    for name in subject.beside():
        is_own = own.fullmatch(name.rpartition(".")[2])
        if not (is_own or "translation" in name.lower()):
            continue
        table = SurveyedTable(subject.connection, name)
        if not (language := table.first_of(*LANGUAGE_COLUMNS)):
            continue
        if "translatable_type" in table.columns and "translatable_id" in table.columns:
            if model := _model_name(subject, table):
                constants = {"translatable_type": model}
                yield from _layout(subject, table, "translatable_id", language, constants)
        elif is_own:
            usual = [f"{each}_id" for each in subject.singulars]
            same = subject.key_column if subject.key_column != "id" else None
            key = table.first_of(table.referring_to(subject), same, "master_id", *usual)
            if not key:
                raise InputError(
                    f"no column of {name} refers to {subject.name}.{subject.key_column}"
                )
            yield from _layout(subject, table, key, language, _constants(subject, table))


def _layout(
    subject: Subject, table: SurveyedTable, key: str, language: str, constants: dict[str, Any]
) -> Iterator[TranslationLayout]:
    framework = _framework(subject, table, language)
    rows = {name_of(each): n for each, n in table.counts(language, constants).items()}
    spoken = _spoken(subject, table, language, framework, rows)
    field = table.first_of(*FIELD_COLUMNS)
    text = field and table.first_of("value", "text", "content")
    editorjs: list[str] = []
    if field and text:
        names = sorted(filter(is_prose_name, table.counts(field, constants)))
        usual = (name for name in subject.columns if _USUAL.search(name))
        if not (names := names or list(filter(subject.may_be_prose, usual))):
            raise InputError(f"{table.name} is empty, so save a translation in it first")
    else:
        names, editorjs = _prose_columns(subject, table, framework, [key, language, *constants])
    if not (fields := fields_named(names)):
        return
    in_source = rows.get(str(spoken.get(subject.source_language)), 0)
    own = _own_columns(subject, fields)
    # A framework may leave the columns behind from which it once moved the text.
    has_source = not own or (framework is not frameworks.SALEOR and 2 * in_source > subject.count())
    if has_source and rows and not in_source:
        raise InputError(
            f"{table.name} has no rows in {subject.source_language}, and {subject.name} has "
            f"no column for each of {', '.join(names)}. If the text is in another language "
            f"({', '.join(spoken)}), run `trueup settings source_language=…` first"
        )
    stamps = {name: table.first_of(name) for name in ("created_at", "updated_at")}
    known = {key, language, field, text, *names, *constants, *stamps.values(), *table.primary_key}
    needed = [name for name in table.columns if name not in known and not table.fills_itself(name)]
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
        copied=tuple(needed) if has_source and not text else (),
        created_at=stamps["created_at"],
        updated_at=stamps["updated_at"],
    )
    shape = f"a row of {table.name} for each {'field and ' if text else ''}language"
    in_editorjs = tuple(field for field, name in fields.items() if name in editorjs)
    yield TranslationLayout(
        framework, shape, translations, spoken, {} if has_source else own, in_editorjs
    )


def _framework(subject: Subject, table: SurveyedTable, language: str) -> Framework:
    has_shopwares_tables = {"language", "locale"} <= set(subject.beside())
    match language:
        case "language_code" if "master_id" in table.columns:
            return frameworks.PARLER
        case "language_code" if re.search("[a-z]translation$", table.name):
            return frameworks.SALEOR
        case "id_lang":
            return frameworks.PRESTASHOP
        case "language_id" if table.name.endswith("_description"):
            return frameworks.OPENCART
        case "language_id" if has_shopwares_tables and not table.is_a(language, String):
            return frameworks.SHOPWARE
        case _ if "translatable_type" in table.columns:
            return frameworks.MOBILITY
        case "locale" if not table.first_of(*FIELD_COLUMNS):
            return frameworks.GLOBALIZE
    return frameworks.UNKNOWN


def _spoken(
    subject: Subject,
    table: SurveyedTable,
    column: str,
    framework: Framework,
    rows: Mapping[str, int],
) -> dict[str, Locale]:
    holds_codes = table.is_a(column, String)
    found = languages.by_code(rows) if holds_codes else languages.listed(table, column)
    spoken = languages.shortened(found, subject.languages)
    default = languages.default_of(table, framework, found)
    if default in found and found[default] != spoken.get(subject.source_language):
        # Its own text would look like copies of the source, and be written over.
        name = next(name for name, locale in spoken.items() if locale == found[default])
        raise InputError(
            f"the shop's default language is {name}, not {subject.source_language}: "
            f"run `trueup settings source_language={name}` first"
        )
    return spoken


def _constants(subject: Subject, table: SurveyedTable) -> dict[str, Any]:
    """Return the rest of a composite key: Shopware's version, or PrestaShop's shop."""
    if subject.where and (version := table.first_of(f"{subject.name}_version_id")):
        return {version: frameworks.SHOPWARE_LIVE_VERSION}
    if "id_shop" in table.columns:
        return {"id_shop": min(table.counts("id_shop"), default=1)}
    return {}


def _model_name(subject: Subject, table: SurveyedTable) -> str | None:
    """Find the class that a polymorphic table has for the subject: `Spree::Product`, say."""
    names = {each.replace("_", "").lower() for each in subject.singulars}
    models = [str(each) for each in table.counts("translatable_type")]
    whole = (each for each in models if re.sub(r"\W", "", each).lower() in names)
    last = (each for each in models if re.split(r"\W", each)[-1].lower() in names)
    return next(whole, None) or next(last, None)


def _prose_columns(
    subject: Subject, table: SurveyedTable, framework: Framework, others: list[str]
) -> tuple[list[str], list[str]]:
    """Return the columns of text for visitors, and those of them that hold Editor.js blocks."""
    names, editorjs = [], []
    unshown = _SHOPWARE_UNSHOWN if framework is frameworks.SHOPWARE else ()
    for name in table.columns:
        if name in (*others, *unshown) or not table.may_be_prose(name):
            continue
        sample = table.sample(name)
        if name in subject.columns:
            sample += subject.sample(name)
        is_json = table.is_a(name, JSON) or (sample and all(map(_JSON.match, sample)))
        has_blocks = any('"blocks"' in each for each in sample) or framework is frameworks.SALEOR
        if is_json and has_blocks:
            editorjs.append(name)
        if has_blocks or not is_json:
            names.append(name)
    return names, editorjs


def _own_columns(subject: Subject, fields: Mapping[str, str]) -> dict[str, str]:
    """Return the subject's column for each field, or nothing if one has none."""
    usual = {field: [name, "name" if field == "title" else None] for field, name in fields.items()}
    found = {field: subject.first_of(*names) for field, names in usual.items()}
    return {field: name for field, name in found.items() if name} if all(found.values()) else {}
