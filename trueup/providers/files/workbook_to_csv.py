"""A program that turns the workbook on standard input into CSV on standard output.

A line with a NUL and a sheet's name comes before that sheet's rows, and again before more of them.
The exit status is 3 if the workbook cannot be read, and 4 if a temporary file cannot be written.
Any other failure means that it is too large.
"""

import csv
import io
import re
import resource
import shutil
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from tempfile import TemporaryFile
from typing import IO
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

LIMITS = {resource.RLIMIT_AS: 3 * 2**30, resource.RLIMIT_CPU: 300, resource.RLIMIT_CORE: 0}
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_STYLES = "xl/styles.xml"
_WHOLE_NUMBER = re.compile(rb'<c( r="\w+")? s="(\d+)"(?: t="n")?><v>(\d+)</v>')
_START, _END = b"<worksheet><sheetData>", b"</sheetData></worksheet>"


def parts(file: IO[bytes], size: int) -> Iterator[CalamineWorkbook]:
    """Yield the workbook or, since the parser holds a sheet whole, copies with its next rows."""
    whole = ZipFile(file) if is_zipfile(file) else None
    members = whole.infolist() if whole else []
    sheets = [each for each in members if _SHEET.fullmatch(each.filename)]
    widths = _padded_styles(whole) if whole else {}
    if not whole or not (widths or any(each.file_size > size for each in sheets)):
        file.seek(0)
        yield CalamineWorkbook.from_filelike(file)
        return
    others = [each for each in members if each not in sheets and "media/" not in each.filename]
    for slices in zip_longest(*(_slices(whole.open(each), size) for each in sheets)):
        with TemporaryFile() as copy:
            with ZipFile(copy, "w") as part:
                for sheet, xml in zip(sheets, slices, strict=True):
                    part.writestr(sheet.filename, _padded(xml or _START + _END, widths))
                for other in others:
                    with whole.open(other) as old, part.open(other.filename, "w") as new:
                        shutil.copyfileobj(old, new)
            copy.seek(0)
            with CalamineWorkbook.from_path(f"/dev/fd/{copy.fileno()}") as workbook:
                yield workbook


def _padded_styles(workbook: ZipFile) -> dict[int, int]:
    """Return the width of each style that shows 42 as 0042. The parser reads no formats."""
    if _STYLES not in workbook.namelist():
        return {}
    styles = fromstring(workbook.read(_STYLES))
    formats = styles.iterfind("{*}numFmts/*")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in formats}
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/*"))
    return {style: len(code) for style, code in enumerate(used) if re.fullmatch("00+", code)}


def _padded(xml: bytes, widths: dict[int, int]) -> bytes:
    def as_shown(cell: re.Match[bytes]) -> bytes:
        width = widths.get(int(cell[2]))
        return (
            b'<c%s t="str"><v>%s</v>' % (cell[1] or b"", cell[3].zfill(width)) if width else cell[0]
        )

    return _WHOLE_NUMBER.sub(as_shown, xml) if widths else xml


def _slices(sheet: IO[bytes], size: int) -> Iterator[bytes]:
    xml = sheet.read(size)
    while sheet.peek(1):  # type: ignore[attr-defined]
        rows, end, xml = xml.rpartition(b"</row>")
        if end:
            yield rows + end + _END
            xml = _START + xml
        xml += sheet.read(size)
    yield xml


def cell_text(cell: object) -> str:
    match cell:
        case str():
            return cell.replace("\0", "")
        case bool():
            return str(cell).upper()
        case float() | int():
            # A spreadsheet keeps 15 digits. A longer id shows as 1E+15, and is then refused.
            return f"{cell:.15G}"
        case CellError():
            return cell.value
    return str(cell)


def main() -> None:
    for limit, most in LIMITS.items():
        with suppress(ValueError):  # the system's own is lower, or it has none
            resource.setrlimit(limit, (most, most))
    written, columns = Counter[str](), dict[str, tuple[int, int]]()
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as out:
        write = csv.writer(out).writerow
        for workbook in parts(sys.stdin.buffer, int(sys.argv[1])):
            sheets = workbook.sheets_metadata
            for name in (each.name for each in sheets if each.visible == SheetVisibleEnum.Visible):
                print("\0", *name.splitlines(), sep="", file=out)
                cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if not (cells.start and cells.end):
                    continue
                # The parser puts empty rows above a sheet's first cell, but none to its left.
                above, margin = min(cells.start[0], written[name]), [""] * cells.start[1]
                left, right = columns.setdefault(name, (cells.start[1], cells.end[1] + 1))
                rows: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=True)
                for row in islice(rows, above, None):
                    texts = margin + [cell_text(cell) if cell != "" else "" for cell in row]
                    write(texts[left:] if any(texts[right:]) else texts[left:right])
                    written[name] += 1
                del cells, rows  # before the next sheet is loaded


if __name__ == "__main__":
    try:
        main()
    except (CalamineError, BadZipFile, ParseError, zlib.error) as error:
        sys.exit(1 if "limit" in str(error) else 3)
    except OSError:
        sys.exit(4)
