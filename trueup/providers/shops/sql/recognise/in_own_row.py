"""Recognises translations that share the source's row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import String

from domain.errors import InputError, Refused
from trueup.providers.shops.sql.cells import json_object
from trueup.providers.shops.sql.config import LOCALE, Translations
from trueup.providers.shops.sql.recognise import frameworks, languages
from trueup.providers.shops.sql.recognise.survey import (
    Subject,
    TranslationLayout,
    fields_named,
)
from trueup.providers.shops.sql.store import SUFFIX

# Codes of languages that more often end a column's name as a word, as in `order_no`.
ALSO_WORDS = ("id", "no", "to", "as", "is", "or", "am", "be", "my", "so", "ml", "kw", "ip")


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
