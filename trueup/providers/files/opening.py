"""Opens a CSV file or a workbook as a table, and reports all of its problems at once."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from domain.errors import InputError
from trueup.providers.files import workbook
from trueup.providers.files.csv_rows import NAME_THE_ENCODING, SEPARATORS, CsvRows, TextFile, decode
from trueup.providers.files.layout import ColumnChoice
from trueup.providers.files.table import ColumnSummary, FileTable, column_name

MAX_FILE_BYTES = 1_000_000_000  # about 500,000 products as Shopify exports them


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What the user can say about a file that trueup cannot tell by itself."""

    language: str = ""  # of the text, if it is known
    encoding: str = ""
    sheet: str = ""
    columns: ColumnChoice | None = None  # None takes an earlier choice that fits the file
    remembered: tuple[ColumnChoice, ...] = ()  # earlier choices, the latest first
    shop: str = ""  # that the catalog is of


@dataclass
class FileOutline:
    """What a file was seen to have, for the user to choose from."""

    sheets: tuple[str, ...] = ()  # of a workbook, those that hold anything
    sheet: str = ""  # the one that was read
    code_page: str = ""  # the one that was guessed, if the file is not Unicode
    columns: tuple[ColumnSummary, ...] = ()


class Unreadable(InputError):
    def __init__(self, messages: list[str], outline: FileOutline) -> None:
        super().__init__("\n".join(messages))
        self.outline = outline


@contextmanager
def open_table(
    path: Path,
    name: str | None,
    options: ReadOptions,
    headings: Collection[str],
    fits: Callable[[FileTable], bool],
) -> Iterator[tuple[FileTable, FileOutline]]:
    """Find the header by its `headings`, and a workbook's sheet by whether it `fits`.

    Leaving the block raises Unreadable if there was any problem.
    """
    name, known = name or str(path), set(map(column_name, headings))
    table, outline, last_problem = None, FileOutline(), []

    def table_of(file: TextFile, called: str, separators: str) -> FileTable:
        return FileTable(CsvRows(file, called, lambda text: column_name(text) in known, separators))

    try:
        with ExitStack() as stack:
            file = stack.enter_context(open_file(path, name))
            if workbook.is_workbook(file):
                tables = {}
                for sheet, text in stack.enter_context(workbook.sheets(file, name)).items():
                    with suppress(InputError):  # it is empty
                        tables[sheet] = table_of(text, f"{name}, sheet {sheet!r}", ",")
                outline.sheets = tuple(tables)
                outline.sheet = _choose_sheet(name, tables, options.sheet, fits)
                table = tables[outline.sheet]
            else:
                text = decode(file, name, options.encoding, options.language)
                outline.code_page = text.guessed_code_page
                table = table_of(text, name, SEPARATORS)
            yield table, outline
    except UnicodeError:
        last_problem = [f"{name} mixes text encodings or is cut off: {NAME_THE_ENCODING}"]
    except InputError as error:
        last_problem = [str(error)]
    outline.columns = table.columns() if table else ()
    problems = sorted(table.problems.found if table else (), key=lambda error: error.number)
    if messages := [*map(str, problems), *last_problem]:
        raise Unreadable(messages, outline)


def is_xml(path: Path, name: str) -> bool:
    with open_file(path, name) as file:
        start = file.read(1024).translate(None, b"\0\xef\xbb\xbf\xfe\xff")  # in UTF-8 or UTF-16
    return start.lstrip().startswith((b"<?xml", b"<!", b"<xliff", b"<tmx"))


def open_file(path: Path, name: str) -> BinaryIO:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{name} is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is larger than {MAX_FILE_BYTES // 10**6:,} MB: split it")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _choose_sheet(
    name: str, tables: dict[str, FileTable], asked: str, fits: Callable[[FileTable], bool]
) -> str:
    if not tables:
        raise InputError(f"{name} is empty")
    if asked:
        found = [sheet for sheet in tables if sheet.strip().lower() == asked.strip().lower()]
    else:
        found = [sheet for sheet, table in tables.items() if fits(table)] or list(tables)
    if len(found) == 1:
        return found[0]
    listed = ", ".join(map(repr, found or tables))
    problem = f"no sheet {asked!r}" if asked else "several sheets"
    raise InputError(f"{name} has {problem}: choose one of {listed} (--sheet)")
