"""Writes tables of ad spend as CSV or as a workbook. Text stays text, whatever it looks like."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from io import StringIO
from itertools import chain, islice
from typing import IO, Any

from domain.spend.values import label
from trueup.providers.files.formulas import escaped_throughout

Records = Sequence[Mapping[str, Any]]

# The columns whose text comes from a network, a file or a user.
TEXTS = (
    "profile_id",
    "account",
    "campaign_id",
    "campaign_name",
    "group",
    "gaps",
    "left_out",
    "note",
)
ROWS_A_CHUNK = 2_000
MONEY, COUNT, DAY, TEXT = "#,##0.00", "#,##0", "yyyy-mm-dd", "@"
# A workbook's columns, in their order: the heading, the width and the format.
LAYOUT = {
    **{name: (name.capitalize(), 11, TEXT) for name in ("month", "week")},
    **{name: (name.capitalize(), 12, DAY) for name in ("day", "from", "to")},
    "group": ("Group", 24, TEXT),
    "campaign_name": ("Campaign", 42, TEXT),
    "network": ("Network", 17, TEXT),
    "account": ("Account", 32, TEXT),
    "ad_product": ("Ad product", 20, TEXT),
    "currency": ("Currency", 10, TEXT),
    "cost": ("Cost", 15, MONEY),
    "state": ("State", 22, TEXT),
    "cost_before": ("Cost before", 15, MONEY),
    "state_before": ("State before", 22, TEXT),
    "from_before": ("Before: from", 14, DAY),
    "to_before": ("Before: to", 12, DAY),
    "clicks": ("Clicks", 11, COUNT),
    "cost_per_click": ("Cost per click", 14, MONEY),
    "orders": ("Orders", 10, COUNT),
    "cost_per_order": ("Cost per order", 15, MONEY),
    "sales": ("Sales", 15, MONEY),
    "return_on_spend": ("Return on spend", 17, MONEY),
    "old": ("Was", 14, MONEY),
    "new": ("Became", 14, MONEY),
    "at": ("Changed (UTC)", 18, "yyyy-mm-dd hh:mm"),
    "recorded": ("Recorded", 14, MONEY),
    "adjustment": ("Adjustment", 14, MONEY),
    "into": ("Into", 8, TEXT),
    "rate": ("Rate", 16, "0.000000####"),
    "rate_date": ("Published", 12, DAY),
    "quoted": ("From these rates", 40, TEXT),
    "profile_id": ("Account number", 22, TEXT),
    "campaign_id": ("Campaign number", 24, TEXT),
    "gaps": ("Gaps", 60, TEXT),
}
NOTE_CHARACTERS_A_LINE = 95


def csv_chunks(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], ending: str = "\r\n"
) -> Iterator[str]:
    escaped = lru_cache(maxsize=2**15)(escaped_throughout)
    texts = [at for at, name in enumerate(columns) if name in TEXTS]
    lines = map(list, chain([columns], rows))
    while chunk := list(islice(lines, ROWS_A_CHUNK)):
        for line in chunk:
            for at in texts:
                line[at] = line[at] and escaped(line[at])
        text = StringIO()
        csv.writer(text, lineterminator=ending).writerows(chunk)
        yield text.getvalue()


def write_workbook(file: IO[bytes], title: str, tables: Mapping[str, Records]) -> None:
    """A figure or a date may be given as its text, as it is in a recorded statement."""
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True}) as book:
        style = cache(lambda **its: book.add_format(its))
        named = _account_names(tables["account"])
        sheet = _sheet(book, "Statement")
        sheet.write_string(0, 0, title, style(bold=True, font_size=14))
        summary = [
            _only(each, "network", "currency", "cost", "state") for each in tables["network"]
        ]
        end = _write(sheet, 2, _with_totals(summary, tables["total"], "network"), named, style)
        for row, each in enumerate(tables["notes"], end + 1):
            sheet.set_row(row, 15 * (1 + len(each["note"]) // NOTE_CHARACTERS_A_LINE))
            sheet.merge_range(row, 0, row, 7, "", wrapped := style(text_wrap=True, valign="top"))
            sheet.write_string(row, 0, each["note"].removesuffix(".") + ".", wrapped)
        for name, records in tables.items():
            if records and name != "notes":
                sheet = _sheet(book, name.capitalize())
                sheet.freeze_panes(1, 0)
                sheet.repeat_rows(0)
                if "cost" in records[0] and name != "total":
                    first = next(column for column in LAYOUT if column in records[0])
                    records = _with_totals(records, tables["total"], first)
                _write(sheet, 0, records, named, style)


def _sheet(book: Any, name: str) -> Any:
    sheet = book.add_worksheet(name)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return sheet


def _only(record: Mapping[str, Any], *columns: str) -> dict[str, Any]:
    return {name: record[name] for name in (*columns, "cost_before") if name in record}


def _account_names(accounts: Records) -> dict[tuple[str, str], str]:
    """Tell accounts of one name apart, by their country or else their number."""
    names = {
        (it["network"], it["profile_id"]): " ".join(
            filter(
                None,
                (it["account"] or it["profile_id"], it.get("country") and f"({it['country']})"),
            )
        )
        for it in accounts
    }
    uses = Counter((network, name) for (network, _), name in names.items())
    return {key: it if uses[key[0], it] == 1 else f"{it}, {key[1]}" for key, it in names.items()}


def _with_totals(records: Records, totals: Records, first: str) -> Records:
    """Add each currency's total, after a row for what rounding each of the others has moved."""
    added = []
    for total in (each for each in totals if each["cost"] is not None):
        costs = (each["cost"] or 0 for each in records if each["currency"] == total["currency"])
        if rest := Decimal(total["cost"]) - sum(map(Decimal, costs)):
            added.append({first: Words("Rounding"), "currency": total["currency"], "cost": rest})
        added.append(
            {first: Words("Total")} | {it: total[it] for it in ("currency", "cost", "state")}
        )
    return [*records, *added]


class Words(str):
    """A label in a column that holds something else."""


def _write(
    sheet: Any, top: int, records: Records, named: Mapping[tuple[str, str], str], style: Any
) -> int:
    """Write a table with its headings, and return the row after it."""
    present = {name for each in records for name, value in each.items() if value not in (None, "")}
    present |= {"cost"} & set(records[0] if records else ())
    if "profile_id" in present:
        present.add("account")
    columns = [(name, *LAYOUT[name]) for name in LAYOUT if name in present]
    for at, (_, heading, width, form) in enumerate(columns):
        sheet.set_column(at, at, width)
        side = "right" if "0" in form else "left"
        sheet.write_string(top, at, heading, style(bold=True, bottom=1, align=side, indent=1))
    for row, record in enumerate(records, top + 1):
        bold = record.get(columns[0][0]) == "Total" and isinstance(record[columns[0][0]], Words)
        for at, (name, _, _, form) in enumerate(columns):
            value = record.get(name)
            if name == "account" and "profile_id" in record:
                value = named.get((record["network"], record["profile_id"]), record["profile_id"])
            elif name in ("cost", "cost_before") and name in record and value is None:
                value = Words("No figure")
            side = "right" if "0" in form else "left"
            look = style(num_format=form, bold=bold, top=int(bold), align=side, indent=1)
            if value in (None, ""):
                sheet.write_blank(row, at, None, look)
            elif form == TEXT or isinstance(value, Words):
                text = label(value) if name in ("network", "ad_product") else str(value)
                sheet.write_string(row, at, text, look)
            elif "0" in form:
                sheet.write_number(row, at, float(value), look)
            else:
                moment = datetime.fromisoformat(str(value)).replace(tzinfo=None)
                sheet.write_datetime(row, at, moment, look)
    return top + 1 + len(records)
