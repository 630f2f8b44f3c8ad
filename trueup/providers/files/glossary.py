"""A glossary file: a row for each term and language, or a column for each language."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from domain.catalog.resources import MAX_KEY_CHARACTERS
from domain.glossary.terms import Term
from trueup.providers.files.export import writing
from trueup.providers.files.formulas import escaped_throughout, unescaped_throughout
from trueup.providers.files.opening import ReadOptions, open_table
from trueup.providers.files.table import FileRow, FileTable, column_name

MAX_TERMS = 100_000

_TERM = ("term", "source term", "source")
_LANGUAGE = ("language", "target language", "locale", "lang")
_TRANSLATION = ("translation", "target term", "target")
_REMARKS = ("note", "notes", "comment", "comments", "description", "context")
_HEADINGS = frozenset(map(column_name, (*_TERM, *_LANGUAGE, *_TRANSLATION, *_REMARKS)))


def read_glossary(
    path: Path, name: str | None = None, options: ReadOptions | None = None
) -> list[Term]:
    terms: dict[tuple[str, str], tuple[int, Term]] = {}
    opened = open_table(path, name, options or ReadOptions(), _HEADINGS, lambda t: t.has(*_TERM))
    with opened as (table, _):
        by_row = table.has(*_LANGUAGE, *_TRANSLATION)
        for row, term in _terms_by_row(table) if by_row else _terms_by_column(table):
            number, first = terms.setdefault((term.term, term.language), (row.number, term))
            if len(terms) > MAX_TERMS:
                raise table.error(row.number, f"a glossary holds at most {MAX_TERMS:,} terms")
            with table.problems:
                if not term.term:
                    raise table.error(row.number, "the term is empty")
                if max(len(term.term), len(term.translation or "")) > MAX_KEY_CHARACTERS:
                    raise table.error(row.number, f"longer than {MAX_KEY_CHARACTERS} characters")
                if first != term:
                    problem = f"row {number} has another rule for {term.term!r}"
                    raise table.error(row.number, problem)
    return [term for _, term in terms.values()]


def write_glossary(terms: Iterable[Term], path: Path) -> None:
    with writing(path) as file:
        file.write("\ufeff")  # by which Excel knows UTF-8
        rows = csv.writer(file)
        rows.writerow(["term", "language", "translation"])
        for each in terms:
            rows.writerow(
                map(escaped_throughout, (each.term, each.language, each.translation or ""))
            )


def _terms_by_row(table: FileTable) -> Iterator[tuple[FileRow, Term]]:
    term, language = table.require(*_TERM), table.column(*_LANGUAGE)
    # Under a heading that we do not know, translations would pass for terms to keep.
    all_known = all(column_name(heading) in {"", *_HEADINGS} for heading in table.headings)
    translation = table.column(*_TRANSLATION) if all_known else table.require(*_TRANSLATION)
    for row in table.rows():
        with table.problems:
            if row[translation] and not row[language]:
                raise table.error(row.number, "a translation needs a 'language', such as de")
            code = row[language] and table.language(row, language)
            text, translated = (unescaped_throughout(row[at]) for at in (term, translation))
            yield row, Term(text, code, translated or None)


def _terms_by_column(table: FileTable) -> Iterator[tuple[FileRow, Term]]:
    term = table.require(*_TERM)
    languages = {
        column: table.column_language(heading, heading)
        for column, heading in enumerate(table.headings)
        if heading.strip() and column_name(heading) not in _HEADINGS
    }
    for row in table.rows():
        text = unescaped_throughout(row[term])
        translated = [
            Term(text, language, unescaped_throughout(row[column]))
            for column, language in languages.items()
            if row[column]
        ]
        for found in translated or [Term(text)]:
            yield row, found
