"""CSVs for WooCommerce's importer, whose products WPML Export and Import then links.

The importer either adds products or updates them, so there are two files. Neither can change an
original's text: the translations have no ID or SKU, and the originals have no column of text.
"""

import csv
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TextIO

from domain.catalog.resources import Kind
from domain.catalog.shops import bare
from domain.errors import InputError
from domain.field.states import Entry, State
from trueup.providers.files.formulas import escaped

_LANGUAGE = "Meta: _wpml_import_language_code"
_SOURCE_LANGUAGE = "Meta: _wpml_import_source_language_code"
_GROUP = "Meta: _wpml_import_translation_group"
_TEXTS = {"title": "Name", "short_description": "Short description", "description": "Description"}
_DRAFT = -1


def write_translations(entries: Iterable[Entry], file: TextIO, source_language: str) -> int:
    rows = csv.writer(file)
    rows.writerow(["Type", "Published", *_TEXTS.values(), _LANGUAGE, _SOURCE_LANGUAGE, _GROUP])
    count = 0
    for title, texts in _translated_products(entries):
        cells = (_cell(texts.get(field, "")) for field in _TEXTS)
        languages = title.language.lower(), source_language.lower()
        rows.writerow([escaped(title.reference), _DRAFT, *cells, *languages, _group(title)])
        count += 1
    return count


def write_originals(entries: Iterable[Entry], file: TextIO, source_language: str) -> int:
    rows = csv.writer(file)
    rows.writerow(["ID", "SKU", _LANGUAGE, _GROUP])
    titles = {bare(title.key): title for title, _ in _translated_products(entries)}
    for key, title in titles.items():
        found_by = (key.removeprefix("id:"), "") if key.startswith("id:") else ("", key)
        rows.writerow([*map(escaped, found_by), source_language.lower(), _group(title)])
    return len(titles)


def _translated_products(entries: Iterable[Entry]) -> Iterator[tuple[Entry, dict[str, str]]]:
    """Yield the title and texts of each product, in each language in which all are fresh."""
    wanted = (each for each in entries if each.kind is Kind.PRODUCT and each.field in _TEXTS)
    for _, its in groupby(wanted, lambda each: (each.key, each.language)):
        fields = {each.field: each for each in its}
        title = fields.get("title")  # its reference is the product's type
        if not title or title.reference == "variation":
            continue
        if not title.reference:
            raise InputError(
                f"the type of product {title.key} is not known: "
                "import WooCommerce's product export again, with its Type column"
            )
        if all(each.state is State.FRESH for each in fields.values()):
            yield title, {field: each.translation or "" for field, each in fields.items()}


def _group(title: Entry) -> str:
    return f"trueup:{bare(title.key)}"


def _cell(text: str) -> str:
    """The importer reads `\\n` as a line break, unless it is escaped."""
    return escaped(text.replace("\\n", "\\\\n"))
