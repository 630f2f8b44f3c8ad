"""What `trueup spend show` and `changes` print: the figures, and every caveat."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields
from decimal import Decimal
from typing import Literal

from domain.spend.statement import Breakdown, Statement
from domain.spend.totals import PartTotal, Restatement
from domain.spend.values import label
from trueup.app.spend.overview import Printout
from trueup.app.spend.records import COLUMNS, Record, as_csv
from trueup.cli.terminal import print_json, print_lines, print_table

Form = Literal["table", "csv", "json"]

FIELDS = [field.name for field in fields(PartTotal)]
# `state` keeps its place before the columns that came later.
PART_COLUMNS = [*FIELDS[: FIELDS.index("network")], "state", *FIELDS[FIELDS.index("network") :]]
FIGURES = ("cost", "sales", "impressions", "clicks", "orders")
PART_TABLE = ("day", "network", "profile_id", "ad_product", "currency", *FIGURES, "state")
AMOUNTS = (*FIGURES, "return_on_spend", "old", "new", "recorded", "adjustment")


def show(table: Printout, by: Breakdown | None, form: Form) -> None:
    columns = COLUMNS[by] if by else PART_COLUMNS
    if form != "table":
        _print(columns, table.records, form)
    elif table.records:
        short = [each for each in columns[: columns.index("state") + 1] if each != "complete"]
        print_records(short if by else PART_TABLE, table.records)
        print_lines([""])
        print_table(_totals(table.statement), "<<><")
    print_lines(table.notes, err=form != "table")


def show_changes(changes: Sequence[Restatement], form: Form) -> None:
    if changes or form != "table":
        _print(COLUMNS["changes"], list(map(vars, changes)), form)
    else:
        print_lines(["No stored figure has moved."])


def print_records(columns: Sequence[str], records: Sequence[Record]) -> None:
    rows = ([_cell(name, record) for name in columns] for record in records)
    align = "".join(">" if name in AMOUNTS else "<" for name in columns)
    print_table([[name.replace("_", " ") for name in columns], *rows], align)


def _print(columns: Sequence[str], records: Sequence[Record], form: Form) -> None:
    if form == "json":
        print_json(records)
    elif form == "csv":
        sys.stdout.writelines(as_csv(columns, records, ending="\n"))
    else:
        print_records(columns, records)


def _cell(name: str, record: Record) -> str:
    match record[name]:
        case None:
            return ""
        case int() | Decimal() as amount:
            return f"{amount:,}"
        case value if name in ("network", "ad_product"):
            return label(value)
        case value if name == "state":
            return str(value).replace("_", " ") + (", mismatch" if record.get("mismatch") else "")
        case value if name == "at":
            return f"{value:%Y-%m-%d %H:%M} UTC"
    return str(record[name])


def _totals(statement: Statement) -> Iterator[list[str]]:
    shown = {"total": statement.native}
    if statement.conversion.rates:
        shown["converted"] = statement
    for name, its in shown.items():
        for total in its.totals(Breakdown.TOTAL):
            yield [name, total.currency, f"{total.cost:,}", total.caveats.state]
