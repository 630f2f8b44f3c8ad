"""What `trueup spend show` and `changes` print: the figures, and every caveat."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from decimal import Decimal
from typing import Literal

from domain.spend.statement import Statement
from domain.spend.totals import PartTotal, Restatement
from domain.spend.values import label
from trueup.app.services import Services
from trueup.app.spend import overview, records, statements
from trueup.app.spend.records import COLUMNS, Record, as_csv
from trueup.app.spend.statements import Question
from trueup.cli.terminal import print_json, print_lines, print_table

Form = Literal["table", "csv", "json"]

FIELDS = [field.name for field in fields(PartTotal)]
# `state` keeps its place before the columns that came later.
PART_COLUMNS = [*FIELDS[: FIELDS.index("network")], "state", *FIELDS[FIELDS.index("network") :]]
FIGURES = ("cost", "sales", "impressions", "clicks", "orders")
PART_TABLE = ("day", "network", "profile_id", "ad_product", "currency", *FIGURES, "state")
MOVED = ("old", "new", "recorded", "adjustment")
AMOUNTS = (*FIGURES, *records.SALES, *records.RESULTS, "cost_before", *MOVED)
TOO_WIDE = {*records.FLAGS, *records.BEFORE, "country"} - {"state", "cost_before", "state_before"}


def show(
    services: Services, asked: Question, into: str, form: Form, *, converted: bool, of_parts: bool
) -> None:
    """Print the rows, `converted` or as billed. A table ends with the total in both ways."""
    answer = statements.answer(services, replace(asked, currency=into if converted else ""))
    columns: Sequence[str]
    if of_parts:
        columns = PART_TABLE if form == "table" else PART_COLUMNS
        found = overview.parts(services, asked.span, answer.statement.conversion.currency)
        found = [each for each in found if form != "json" or each["cost"] is not None]
    else:
        columns = records.columns(asked.by, compare=asked.compare)
        found = records.of_totals(answer.statement, asked.by, answer.rows)
    if into and not converted:
        in_one = statements.answer(services, Question(asked.span, currency=into)).statement
        answer = replace(answer, statement=in_one)
    if form != "table":
        _print(columns, found, form)
    elif found:
        shown = [each for each in columns if each not in TOO_WIDE]
        print_records(sorted(shown, key=lambda name: name.startswith("state")), found)
        print_lines([""])
        print_table(_totals(answer.statement), "<<><")
    elif asked.search:
        print_lines(["No campaign matches."])
    print_lines(overview.notes(services, answer, of_parts=of_parts), err=form != "table")


def show_changes(changes: Sequence[Restatement], form: Form) -> None:
    if changes or form != "table":
        _print(COLUMNS["changes"], list(map(vars, changes)), form)
    else:
        print_lines(["No stored figure has moved."])


def print_records(columns: Sequence[str], found: Sequence[Record]) -> None:
    rows = ([_cell(name, record) for name in columns] for record in found)
    align = "".join(">" if name in AMOUNTS else "<" for name in columns)
    print_table([[name.replace("_", " ") for name in columns], *rows], align)


def _print(columns: Sequence[str], found: Sequence[Record], form: Form) -> None:
    if form == "json":
        print_json(found)
    elif form == "csv":
        sys.stdout.writelines(as_csv(columns, found, ending="\n"))
    else:
        print_records(columns, found)


def _cell(name: str, record: Record) -> str:
    match record[name]:
        case None:
            return "no figure" if name in ("cost", "cost_before") else ""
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
    shown = {
        "total": statement.billed,
        "converted": statement.cost if statement.conversion.rates else {},
    }
    for name, costs in shown.items():
        for currency, cost in costs.items():
            yield [name, currency, f"{cost:,}", statement.caveats.state]
