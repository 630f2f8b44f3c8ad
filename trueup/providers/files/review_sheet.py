"""The review sheet: written for a spreadsheet, and read again for what a person changed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import TextIO

from msgspec.structs import replace

from domain.catalog.resources import Kind, with_line_feeds
from domain.errors import InputError
from domain.field.states import Entry, State
from domain.field.submissions import FieldEdit
from domain.field.wordings import Place
from trueup.providers.files.formulas import escaped_throughout, unescaped_throughout
from trueup.providers.files.review_mark import (
    MAX_CELL_CHARACTERS,
    Mark,
    MarkWriter,
    content_mark,
    looks_like_a_value,
    trimmed,
)
from trueup.providers.files.table import FileRow, FileTable

HEADINGS = (
    "kind",
    "key",
    "field",
    "language",
    "source",
    "translation",
    "state",
    "note",
    "suggestion",
    "mark",
)
MAX_WORKBOOK_ROWS = 1_048_575  # below the header
REMEMBERED_ROWS = 2_048  # enough for the sizes and colours that nearby products share
_WIDTHS = {"key": 24, "source": 60, "translation": 60, "note": 30, "suggestion": 40}
_APPROVALS = ("fresh", "approved")
_FORMULA_ERROR = re.compile(r"#[A-ZÀ-Ý¿¡/0]{3,12}[?!]|#N/[AVD]|Err:\d{3}")


@dataclass(frozen=True, slots=True)
class ReviewSheet:
    edits: list[FieldEdit]
    notices: tuple[str, ...] = ()
    has_other_changes: bool = False  # such as a comment or a column, which no import takes
    name: str = field(default="", compare=False)


def write(entries: Iterable[Entry], file: TextIO) -> int:
    file.write("\ufeff")  # without it, Excel reads UTF-8 as Windows-1252
    file.write(",".join(HEADINGS) + "\r\n")
    escaped = lru_cache(64)(_escaped)  # a source comes again in each language

    @lru_cache(REMEMBERED_ROWS)
    def content(entry: Entry) -> tuple[str, tuple[str, bytes, str]]:
        # Every cell is quoted, so that no formula runs on into the next one.
        cells = (
            f'"{escaped(entry.field)}","{entry.language}","{escaped(entry.source)}",'
            f'"{_escaped(entry.translation)}","{entry.state}",'
            f'"{_escaped(entry.note)}","{_escaped(entry.suggestion)}"'
        )
        return cells, content_mark(entry)

    count = 0
    for (kind, key), its in groupby(entries, attrgetter("kind", "key")):
        address, mark = f'"{kind}","{_escaped(key)}"', MarkWriter(kind, key).mark
        contents = [content(replace(entry, key="")) for entry in its]
        file.write(
            "".join([f'{address},{cells},"{mark(*parts)}"\r\n' for cells, parts in contents])
        )
        count += len(contents)
    return count


def write_workbook(entries: Iterable[Entry], file: TextIO) -> int:
    """Every cell is text, so none is ever run as a formula or turned into a number."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    book = Workbook(file.buffer, {"constant_memory": True, "use_zip64": True})
    sheet, count = book.add_worksheet("Review"), 0
    text = book.add_format({"num_format": "@", "valign": "top", "text_wrap": True})
    for column, heading in enumerate(HEADINGS):
        sheet.set_column(
            column, column, _WIDTHS.get(heading, 14), text, {"hidden": heading == "mark"}
        )
    sheet.write_row(0, 0, HEADINGS, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    mark_writer = lru_cache(1)(MarkWriter)
    for count, entry in enumerate(entries, 1):
        if count > MAX_WORKBOOK_ROWS:
            raise InputError(
                f"a workbook holds {MAX_WORKBOOK_ROWS:,} rows: "
                "export one language or state at a time, or export as csv"
            )
        mark = mark_writer(entry.kind, entry.key).mark(*content_mark(entry))
        for column, cell in enumerate((*_cells(entry), mark)):
            # XlsxWriter would pass a text that starts with <r> on as XML.
            sheet.write_string(count, column, f" {cell}" if cell.startswith("<r>") else cell, text)
    sheet.autofilter(0, 0, count, len(HEADINGS) - 1)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    return count


def _cells(entry: Entry) -> list[str]:
    address = (entry.kind, entry.key, entry.field, entry.language)
    texts = (entry.source, entry.translation, entry.state, entry.note, entry.suggestion)
    return [str(cell or "") for cell in (*address, *texts)]


def _escaped(cell: str | None) -> str:
    """Make text fit to stand between a cell's quotes. The csv module takes ten times as long."""
    return escaped_throughout(cell).replace('"', '""') if cell else ""


def recognises(table: FileTable) -> bool:
    return table.has("translation") and table.has("field", "language", "mark")


def read(table: FileTable) -> ReviewSheet:
    sheet = _Sheet(table)
    edits: dict[object, tuple[int, FieldEdit]] = {}
    annotated = tuple(table.headings) != HEADINGS
    for row in table.rows(allow_surplus=True):
        annotated = annotated or _has_comment(row)
        with table.problems:
            if edit := sheet.edit_in(row):
                address = (edit.place, edit.language)
                number, first = edits.setdefault(address, (row.number, edit))
                if first != edit:
                    raise table.error(row.number, f"row {number} has another edit of the same text")
    found = [edit for _, edit in edits.values()]
    return ReviewSheet(found, table.notices, annotated or bool(table.notices), table.name)


def _has_comment(row: FileRow) -> bool:
    """Whether a cell that the export left empty has text. Only a row in review has a note."""
    if row[HEADINGS.index("note")]:
        mark = Mark.parse(row[HEADINGS.index("mark")])
        if not (mark and mark.state is State.REVIEW):
            return True
    return any(map(str.strip, row.cells[len(HEADINGS) :]))


class _Sheet:
    def __init__(self, table: FileTable) -> None:
        self._table = table
        self._address = [table.require(heading) for heading in HEADINGS[:4]]
        self._translation, self._mark = table.require("translation"), table.require("mark")
        self._state = table.column("state")

    def edit_in(self, row: FileRow) -> FieldEdit | None:
        mark = Mark.parse(row[self._mark])
        if mark is None:
            self._table.notice(row.number, "skipped: its 'mark' is missing or damaged")
            return None
        text = self._text_to_keep(row, mark)
        return self._edit(row, mark, text) if text else None

    def _edit(self, row: FileRow, mark: Mark, text: str) -> FieldEdit:
        kind, key, field, language = (unescaped_throughout(row[column]) for column in self._address)
        if mark.key_copy and _could_be_rewritten(key, mark.key_copy):
            key = mark.key_copy
        if not mark.is_for(kind.lower(), key, field, language):
            raise self._table.error(
                row.number,
                "its kind, key, field or language is not as it was exported. "
                "Change only 'translation' and 'state', and sort whole rows",
            )
        return FieldEdit(
            language=language,
            text=text,
            seen=mark.translation,
            from_file=True,
            line=row.number,
            place=Place(Kind(kind.lower()), key, field),
            source=mark.source,
            approves=row[self._state].lower() in {*_APPROVALS} - {mark.state},
            of_draft=mark.must_be_read,
        )

    def _as_exported(self, row: FileRow, mark: Mark) -> str | None:
        """Return the translation if its cell is as it was exported."""
        cell = with_line_feeds(row.raw(self._translation))
        text = unescaped_throughout(cell)
        # Some spreadsheets drop a leading apostrophe, whether it was ours or the text's own.
        return next(filter(mark.has_translation, (text, cell, f"'{cell}", f"'{text}")), None)

    def _text_to_keep(self, row: FileRow, mark: Mark) -> str | None:
        """Return the text that the person typed or approved, or None if they did neither."""
        untouched = self._as_exported(row, mark)
        if untouched is not None:
            return untouched if self._is_approved(row, mark) and untouched.strip() else None
        text = unescaped_throughout(row[self._translation])
        damage = self._damage(text, mark)
        if damage is None:
            return text
        self._table.notice(row.number, f"the translation is kept as it was: {damage}")
        if text and mark.translation_copy and self._is_approved(row, mark):
            return mark.translation_copy
        return None

    def _is_approved(self, row: FileRow, mark: Mark) -> bool:
        state = row[self._state].lower()
        if state and state != mark.state and state not in _APPROVALS:
            problem = f"the state {state[:30]!r} is ignored: to approve, write 'approved'"
            self._table.notice(row.number, problem)
        return state in _APPROVALS and mark.state is not State.FRESH

    def _damage(self, text: str, mark: Mark) -> str | None:
        """Return why the change looks like a spreadsheet's doing, or None if it does not."""
        if not text:
            return "an emptied cell deletes nothing"
        if _FORMULA_ERROR.fullmatch(text):
            return f"the cell holds the spreadsheet's error {text}"
        if mark.too_long and len(text) <= MAX_CELL_CHARACTERS:
            return "it is too long for a spreadsheet's cell, so edit it on the page"
        if mark.translation_copy and looks_like_a_value(text):
            return (
                f"the spreadsheet may have made {mark.translation_copy!r} into {text!r}. "
                "If you meant that, edit it on the page"
            )
        if mark.needs_unicode and not self._table.is_unicode:
            return "the file's encoding has lost some of its characters, so save as CSV UTF-8"
        return None


def _could_be_rewritten(cell: str, key: str) -> bool:
    if looks_like_a_value(key):
        return looks_like_a_value(cell)
    return trimmed(cell) == trimmed(key) or "?" in cell
