"""Writes tables of figures as CSV or as a workbook. Text stays text, whatever it looks like."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from io import StringIO
from itertools import chain, islice
from typing import IO, Any

from trueup.providers.files.formulas import escaped_throughout

MONEY = ("cost", "sales", "return_on_spend", "old", "new")
NUMBERS = (*MONEY, "rate")
DATES = ("day", "from", "to", "rate_date")
# The columns whose text comes from a network.
NAMES = ("profile_id", "account", "campaign_id", "campaign_name")
ROWS_A_CHUNK = 2_000
WIDTHS = {"campaign_name": 40, "account": 24, "note": 140, "at": 26, "quoted": 40}

FigureSheet = tuple[Sequence[str], Iterable[Sequence[Any]]]  # its columns and its rows


def csv_chunks(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], ending: str = "\r\n"
) -> Iterator[str]:
    escaped = lru_cache(maxsize=2**15)(escaped_throughout)
    texts = [at for at, name in enumerate(columns) if name in (*NAMES, "gaps", "left_out", "note")]
    lines = map(list, chain([columns], rows))
    while chunk := list(islice(lines, ROWS_A_CHUNK)):
        for line in chunk:
            for at in texts:
                line[at] = escaped(line[at])
        text = StringIO()
        csv.writer(text, lineterminator=ending).writerows(chunk)
        yield text.getvalue()


def write_workbook(file: IO[bytes], tables: Mapping[str, FigureSheet]) -> None:
    """A figure or a date may be given as its text, as it is in a recorded statement."""
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True}) as book:
        bold, money = book.add_format({"bold": True}), book.add_format({"num_format": "#,##0.00"})
        day = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        for name, (columns, rows) in tables.items():
            sheet = book.add_worksheet(name.capitalize())
            sheet.freeze_panes(1, 0)
            for at, column in enumerate(columns):
                sheet.set_column(at, at, WIDTHS.get(column, 20 if column in NAMES else 15))
                sheet.write_string(0, at, column, bold)
            for number, row in enumerate(rows, 1):
                for at, (column, value) in enumerate(zip(columns, row, strict=True)):
                    if value is None or value == "":
                        continue
                    if column in NUMBERS:
                        sheet.write_number(
                            number, at, float(value), money if column in MONEY else None
                        )
                    elif column in DATES:
                        sheet.write_datetime(number, at, date.fromisoformat(str(value)), day)
                    elif isinstance(value, bool):
                        sheet.write_boolean(number, at, value)
                    else:
                        text = value.isoformat() if isinstance(value, datetime) else value
                        sheet.write_string(number, at, text)
