"""A CSV's rows as people save them: any usual encoding and separator, and titles on top."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

from domain.catalog.resources import MAX_FIELD_CHARACTERS
from domain.errors import InputError

MAX_LINE_CHARACTERS = 5 * MAX_FIELD_CHARACTERS
MAX_ROWS = 10_000_000
SEPARATORS = ",;\t|"
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
SAVE_AS_CSV = "save it as CSV UTF-8"
NAME_THE_ENCODING = f"{SAVE_AS_CSV}, or name its encoding with --encoding"
EXAMINED_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 12

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")
# What Excel saves as "CSV" on a computer that is set to one of these languages.
CODE_PAGES = {
    "cp1252": "ca da de es fi fr is it nb nl nn no pt sv",
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg mk ru uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar fa",
    "cp1257": "et lt lv",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "",
    "big5hkscs": "",
}
_HEADER_WITHIN_CHARACTERS = 1 << 17
_HEADER_WITHIN_ROWS = 30
# No language writes these. They are UTF-8, or another alphabet, read in the wrong code page.
_GARBLED = re.compile(r"[À-ÖØ-öø-ÿ]{6}|[ÃĂ][\xa1-\xbfŸź]|â€|вЂ|(?:[ÐÑРС][\xa1-\xbfЂ-Џђ-џ]){3}")

NumberedRow = tuple[int, list[str]]


class RowError(InputError):
    def __init__(self, file_name: str, number: int, problem: str) -> None:
        super().__init__(f"{file_name}, row {number}: {problem}")
        self.number = number


@dataclass(frozen=True, slots=True)
class TextFile:
    text: io.TextIOWrapper  # with its line ends as they are
    is_unicode: bool = True  # not if it is all ASCII, which may have lost characters too
    guessed_code_page: str = ""


class CsvRows:
    """The header is the early row with the most headings that `is_known` accepts."""

    def __init__(
        self, file: TextFile, name: str, is_known: Callable[[str], bool], separators: str
    ) -> None:
        self.file, self.name = file, name
        self.ends_in_mid_line = False  # known once every row has been read
        self._number = 0
        csv.field_size_limit(MAX_FIELD_CHARACTERS)
        start = file.text.read(_HEADER_WITHIN_CHARACTERS)
        early = {separator: list(_filled_rows(start, separator)) for separator in separators}
        candidates = [(separator, row) for separator, rows in early.items() for row in rows]
        if not candidates:
            raise InputError(f"{name} is empty")
        self.separator, (self._header_number, self.headings) = max(
            candidates, key=lambda candidate: _likeness_to_header(candidate[1], is_known)
        )
        self.first_rows = [cells for n, cells in early[self.separator] if n > self._header_number]
        if "\0" in "".join(self.headings):
            raise InputError(f"{name} holds NUL characters, so it is not text: {SAVE_AS_CSV}")

    def __iter__(self) -> Iterator[NumberedRow]:
        """Yield the rows below the header that hold anything."""
        # Spaces after a separator belong to the text, unless the header has them too.
        padded = any(heading.startswith(" ") for heading in self.headings[1:])
        reader = csv.reader(
            self._lines(), delimiter=self.separator, strict=True, skipinitialspace=padded
        )
        try:
            for self._number, cells in enumerate(reader, 1):
                if self._number > MAX_ROWS:
                    raise InputError(f"{self.name} has more than {MAX_ROWS:,} rows: split it")
                repeats_header = cells == self.headings  # in exports joined end to end
                if self._number > self._header_number and _is_filled(cells) and not repeats_header:
                    yield self._number, cells
        except csv.Error as error:
            if "field limit" in str(error):
                problem = f"a cell is longer than {MAX_FIELD_CHARACTERS:,} characters"
            elif "end of data" in str(error):
                problem = "a quote is never closed, or the file is cut off"
            else:
                problem = 'a quote is not closed, or a quote inside a cell is not doubled ("")'
            raise self._error(problem) from None

    def _lines(self) -> Iterator[str]:
        self.file.text.seek(0)
        last, guessed = "\n", self.file.guessed_code_page
        while line := self.file.text.readline(MAX_LINE_CHARACTERS):
            if "\0" in line:
                raise self._error(f"holds a NUL character: {SAVE_AS_CSV}")
            if len(line) == MAX_LINE_CHARACTERS:
                raise self._error(f"is longer than {len(line):,} characters")
            if guessed and (garbled := _GARBLED.search(line)):
                raise self._error(f"{garbled[0]!r} looks garbled as {guessed}: {NAME_THE_ENCODING}")
            yield (last := line)
        self.ends_in_mid_line = not last.endswith(("\n", "\r"))

    def _error(self, problem: str) -> RowError:
        return RowError(self.name, self._number + 1, problem)


def _is_filled(cells: list[str]) -> bool:
    """Whether the row is more than blanks, or a rule such as `---`."""
    return any(map(LETTER_OR_DIGIT.search, cells))


def _filled_rows(text: str, separator: str) -> Iterator[NumberedRow]:
    rows = enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=separator), 1)
    with suppress(csv.Error):
        yield from islice((row for row in rows if _is_filled(row[1])), _HEADER_WITHIN_ROWS)


def _likeness_to_header(row: NumberedRow, is_known: Callable[[str], bool]) -> tuple[int, ...]:
    number, cells = row
    headings = {cell for cell in cells if 0 < len(cell) < 100}
    known = sum(map(is_known, headings))
    # With no heading that we know, a title above the header shows by its few cells.
    return known, 0 if known else min(len(headings), 3), -number, len(cells)


def decode(file: IO[bytes], name: str, encoding: str, language: str) -> TextFile:
    found = encoding or _detect(_sample(file), language)
    if not found:
        raise InputError(f"{name} is not text in an encoding that we know: {NAME_THE_ENCODING}")
    file.seek(0)
    try:
        codec = "utf-8-sig" if found.lower() in ("ascii", "utf-8", "utf8") else found
        text = io.TextIOWrapper(file, codec, newline="")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {found!r}: use a name such as windows-1250") from None
    guessed = "" if encoding or found.lower().startswith(("ascii", "utf")) else found
    return TextFile(text, found.lower().startswith("utf"), guessed)


def _sample(file: IO[bytes]) -> bytes:
    """Return the file's start and its passages that are not ASCII, which tell encodings apart."""
    sample = bytearray()
    while len(sample) < EXAMINED_BYTES and (block := file.read(_BLOCK_BYTES)):
        block += file.readline(EXAMINED_BYTES)
        if not (sample and block.isascii()):
            sample += block
    return bytes(sample)


def _detect(sample: bytes, language: str) -> str | None:
    import chardet  # here, since a command that reads no CSV should not wait for it

    # English is the default, so it rules out no code page.
    base = language.partition("-")[0]
    pages = [page for page, languages in CODE_PAGES.items() if base in languages.split()]
    return chardet.detect(
        sample,
        max_bytes=EXAMINED_BYTES,
        include_encodings=[*_UNICODE, *(pages or CODE_PAGES)],
        no_match_encoding=None,
    )["encoding"]
