"""Shopify's translation CSV, in and out. Each row is one field of one resource in one locale."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

import msgspec

from domain.catalog.resources import (
    Format,
    Origin,
    Resource,
    ShopText,
    SourceText,
    fingerprint,
    with_line_feeds,
)
from domain.errors import InputError
from domain.field.states import Entry, State
from trueup.providers.files import products
from trueup.providers.files.layout import Numbered
from trueup.providers.files.shopify_values import (
    CONTEXTS,
    FEED_VALUES,
    field_name,
    format_of,
    kind_of,
)
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import FileRow, FileTable

HEADINGS = (
    "Type",
    "Identification",
    "Field",
    "Locale",
    "Market",
    "Status",
    "Default content",
    "Translated content",
)
_FORMATTED_NUMBER = re.compile(r"\d+[.,\s][\d.,\s]+")


class _Original(msgspec.Struct, array_like=True):
    """An imported row, kept for the export. A field's `reference` is a JSON map of these."""

    address: list[str]  # the cells from Type to Status
    default_content: str | None  # None when it is the source text exactly
    translation: str  # a fingerprint


_REFERENCE = msgspec.json.Decoder(dict[str, _Original])


def recognises(table: FileTable) -> bool:
    return table.has("Default content", "Translated content") or (
        table.has("Identification") and table.has("Locale")
    )


class TranslationFile:
    def __init__(self, table: FileTable) -> None:
        self._table = table
        self._columns = [
            table.column(heading) if heading in ("Market", "Status") else table.require(heading)
            for heading in HEADINGS
        ]
        self._type, self._id, self._field, self._locale, self._market = self._columns[:5]
        self._status, self._default, self._translated = self._columns[5:]
        self.languages: dict[str, None] = {}  # in the file's order; filled in by `read`

    def read(self) -> Iterator[Numbered]:
        for key, rows in grouped(self._table, self._table.rows(), self._key):
            with self._table.problems:
                if (resource := self._resource(key, rows)).texts:
                    yield rows[0].number, resource

    def _key(self, row: FileRow) -> str | None:
        """Return the key of the row's resource, or None if the row is to be skipped."""
        if row[self._market]:
            return None
        if not row[self._type] or not row[self._field]:
            raise self._table.error(row.number, "'Type' or 'Field' is empty")
        self.languages[self._table.language(row, self._locale)] = None
        identifier = row[self._id].removeprefix("'")
        if not identifier:
            self._table.notice(row.number, "skipped: 'Identification' is empty")
        elif products.is_rounded(identifier) or _FORMATTED_NUMBER.fullmatch(identifier):
            self._table.notice(
                row.number,
                f"skipped: a spreadsheet has ruined the id {identifier[:40]}. "
                "Export the file from Shopify again, and do not save it from a spreadsheet",
            )
        else:
            return f"{row[self._type].upper()}/{identifier}"
        return None

    def _resource(self, key: str, rows: list[FileRow]) -> Resource:
        resource_type = rows[0][self._type].upper()
        fields = self._by_field_and_language(key, rows)
        texts, translations = [], []
        for field, by_language in fields.items():
            text = with_line_feeds(next(iter(by_language.values())).raw(self._default))
            text_format = _format(resource_type, field, text)
            if text_format is None:
                continue
            name = field_name(field, fields)
            context = CONTEXTS.get((resource_type, field), "")
            originals = {
                language: self._original(row, text) for language, row in by_language.items()
            }
            reference = msgspec.json.encode(originals).decode()
            texts.append(SourceText(name, text, text_format, context, reference))
            translations += [
                ShopText(name, language, found, row[self._status].lower() == "outdated")
                for language, row in by_language.items()
                if text.strip() and (found := row[self._translated])
            ]
        kind = kind_of(resource_type)
        return Resource(kind, key, tuple(texts), "active", translations=tuple(translations))

    def _by_field_and_language(
        self, key: str, rows: list[FileRow]
    ) -> dict[str, dict[str, FileRow]]:
        fields: dict[str, dict[str, FileRow]] = {}
        for row in rows:
            by_language = fields.setdefault(row[self._field], {})
            twin = by_language.setdefault(self._table.language(row, self._locale), row)
            if twin is not row:
                problem = f"duplicate of row {twin.number}: the same field of {key[:80]} and locale"
                raise self._table.error(row.number, problem)
            first = next(iter(by_language.values()))
            if row[self._default] != first[self._default]:
                problem = f"'Default content' differs from row {first.number}, for the same field"
                raise self._table.error(row.number, problem)
        return fields

    def _original(self, row: FileRow, text: str) -> _Original:
        default = row.raw(self._default)
        return _Original(
            [row.raw(column) for column in self._columns[:6]],
            None if default == text else default,
            fingerprint(row[self._translated]),
        )


def _format(resource_type: str, field: str, text: str) -> Format | None:
    is_for_a_feed = resource_type == "METAFIELD" and text.strip() in FEED_VALUES
    return None if is_for_a_feed else format_of(resource_type, field, text)


def write(entries: Iterable[Entry], file: TextIO) -> int:
    """Write the changed rows. Formulas are not escaped, as the escapes would show in the shop."""
    writer = csv.writer(file)
    writer.writerow(HEADINGS)
    count = 0
    for row in filter(None, map(_changed_row, entries)):
        writer.writerow(row)
        count += 1
    return count


def _changed_row(entry: Entry) -> list[str] | None:
    if entry.origin is not Origin.SHOPIFY_TRANSLATIONS:
        raise InputError(
            f"{entry.key!r} did not come from Shopify's translation CSV. A product export cannot "
            "become a translation import, because it lacks Shopify's ids. In Shopify, choose "
            "Settings > Languages > Export and translate that file, or export as csv or jsonl"
        )
    original = _REFERENCE.decode(entry.reference).get(entry.language)
    text = entry.translation or ""
    if original is None or entry.state is not State.FRESH or not text.strip():
        return None
    resource_type, _, field = (cell.strip() for cell in original.address[:3])
    if not _format(resource_type.upper(), field, entry.source):  # an earlier release took it
        return None
    # Where it has no translation, the shop shows the source.
    had_none = original.translation == fingerprint("")
    shown = fingerprint(entry.source) if had_none else original.translation
    if fingerprint(with_line_feeds(text)) == shown:
        return None
    return [*original.address, original.default_content or entry.source, text]
