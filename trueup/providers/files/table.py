"""A CSV file or a sheet as a table: its columns, its rows, and what is wrong with them."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from msgspec import Struct

from domain.catalog.resources import with_line_feeds
from domain.errors import InputError
from domain.languages import language_code
from domain.notices import Notices
from trueup.providers.files.csv_rows import CsvRows, RowError

MAX_NOTICES = 20
MAX_PROBLEMS = 50

# Two words in a row, or a few characters of a script that writes no spaces.
PROSE = re.compile(
    r"[^\W\d_]{2},?\s(?!https?:)[^\W\d_]|[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{4}"
)


def column_name(heading: str) -> str:
    """`Body (HTML)`, `body_html` and ` BODY HTML ` are all `bodyhtml`."""
    return re.sub(r"[\W_]", "", heading.casefold())


class FileRow(Struct, frozen=True, array_like=True, gc=False):
    number: int  # as a spreadsheet counts, so a cell of many lines is still one row
    cells: list[str]

    def raw(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]

    def __getitem__(self, column: int | None) -> str:
        """Return the cell's trimmed text, or "" for a column that the file lacks."""
        if column is None:
            return ""
        cell = self.cells[column]
        return with_line_feeds(cell.strip()) if cell else cell


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    heading: str
    example: str
    role: str | None  # what it is read as, such as "key" or a field's name; None if it is not read
    has_prose: bool  # known only for a column that is not read

    @property
    def is_notable(self) -> bool:
        return bool(self.role) or self.has_prose


class Problems(AbstractContextManager["Problems", bool]):
    """`with problems:` notes a RowError and goes on, so that the user can mend them all at once."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self.found: list[RowError] = []

    def add(self, error: RowError) -> None:
        if len(self.found) == MAX_PROBLEMS:
            raise InputError(f"{self._file_name} has more problems than these {MAX_PROBLEMS}")
        self.found.append(error)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, RowError):
            self.add(error)
        return isinstance(error, RowError)


class FileTable:
    def __init__(self, rows: CsvRows) -> None:
        self.name, self.headings = rows.name, rows.headings
        self.is_unicode = rows.file.is_unicode
        self.problems = Problems(self.name)
        self.roles: dict[int, str] = {}  # of the columns that are read
        self.names = [column_name(heading) for heading in self.headings]
        self._rows = rows
        self._with_prose: set[int] = set()
        self._notices = Notices(
            MAX_NOTICES, lambda count: f"{rows.name}: {count:,} more rows have notices like these"
        )

    def has(self, *headings: str) -> bool:
        return any(map(self._named, headings))

    def column(self, *headings: str, role: str = "") -> int | None:
        """Find the first of these that the file has, and note that it is read as `role`."""
        for heading in headings:
            if len(found := self._named(heading)) > 1:
                raise InputError(f"{self.name} has two columns named {heading!r}: remove one")
            if found:
                self.roles[found[0]] = role or self.roles.get(found[0], "")
                return found[0]
        return None

    def require(self, *headings: str, role: str = "") -> int:
        column = self.column(*headings, role=role)
        if column is None:
            raise self.missing(" or ".join(map(repr, headings)))
        return column

    def missing(self, wanted: str, remedy: str = "") -> InputError:
        found = ", ".join(repr(heading[:30]) for heading in self.headings[:12])
        return InputError(f"{self.name} has no {wanted} column: its header starts {found}{remedy}")

    def columns(self) -> tuple[ColumnSummary, ...]:
        return tuple(
            ColumnSummary(heading, self._example(at), self.roles.get(at), at in self._with_prose)
            for at, heading in enumerate(heading.strip("\ufeff \t") for heading in self.headings)
            if heading or at in self._with_prose
        )

    def error(self, number: int, problem: str) -> RowError:
        """Raise this inside `with table.problems:` to go on with the next row."""
        return RowError(self.name, number, problem)

    def too_wide(self, number: int) -> RowError:
        separator = self._rows.separator
        problem = f"more cells than the header has: put quotes around text with {separator!r}"
        return self.error(number, problem)

    def language(self, row: FileRow, column: int | None) -> str:
        try:
            return language_code(row[column])
        except InputError as error:
            raise self.error(row.number, str(error)) from None

    def column_language(self, heading: str, code: str) -> str:
        try:
            return language_code(code)
        except InputError as error:
            raise InputError(f"{self.name}, column {heading[:40]!r}: {error}") from None

    def notice(self, number: int, message: str) -> None:
        self._notices.add(f"{self.name}, row {number}: {message}")

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._notices)

    def rows(self, *, allow_surplus: bool = False) -> Iterator[FileRow]:
        """Yield the rows that hold anything, each at least as wide as the header."""
        width, number = len(self.headings), 0
        first_rows: dict[int, int] = {}  # by number of cells
        unread = set(range(width)) - set(self.roles)
        for number, cells in self._rows:
            if not allow_surplus and any(map(str.strip, cells[width:])):
                self.problems.add(self.too_wide(number))
                continue
            first_rows.setdefault(len(cells), number)
            cells += [""] * (width - len(cells))
            if _may_be_prose("".join([cells[at] for at in unread])):  # few rows pass
                prose = {
                    at for at in unread if _may_be_prose(cells[at]) and PROSE.search(cells[at])
                }
                self._with_prose |= prose
                unread -= prose
            yield FileRow(number, cells)
        short_rows = [first for length, first in first_rows.items() if length < width]
        if self._rows.ends_in_mid_line and short_rows == [number]:
            raise self.error(number, "the file is cut off in the middle of this row")
        # A separator at the end of every row is a habit. On some rows only, text has shifted.
        if not allow_surplus and len(first_rows) > 1 and max(first_rows) > width:
            raise self.too_wide(first_rows[max(first_rows)])

    def _named(self, heading: str) -> list[int]:
        name = column_name(heading)
        return [
            at
            for at, own in enumerate(self.headings)
            if name == self.names[at] or own.strip("\ufeff \t") == heading
        ]

    def _example(self, column: int) -> str:
        cells = (row[column].strip() for row in self._rows.first_rows if column < len(row))
        return next(filter(None, cells), "")[:200]


def _may_be_prose(text: str) -> bool:
    return " " in text or not text.isascii()
