"""`trueup spend show` and `changes`: the figures, and every caveat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from typing import IO, Literal

import click

from domain.spend.statement import Breakdown, Statement
from domain.spend.totals import PartTotal
from domain.spend.values import label
from trueup.app.spend import closing, overview, rates, records, statements
from trueup.app.spend.records import COLUMNS, Record, as_csv
from trueup.app.spend.statements import Question
from trueup.cli.spend import ISO_DAY, day
from trueup.cli.terminal import json_option, print_json, print_lines, print_table
from trueup.cli.wiring import services

Form = Literal["table", "csv", "json"]

FIELDS = [field.name for field in fields(PartTotal)]
# `state` keeps its place before the columns that came later.
PART_COLUMNS = [*FIELDS[: FIELDS.index("network")], "state", *FIELDS[FIELDS.index("network") :]]
FIGURES = ("cost", "sales", "impressions", "clicks", "orders")
PART_TABLE = ("day", "network", "profile_id", "ad_product", "currency", *FIGURES, "state")
MOVED = ("old", "new", "recorded", "adjustment")
AMOUNTS = (*FIGURES, *records.SALES, *records.RESULTS, "cost_before", *MOVED)
TOO_WIDE = {*records.FLAGS, *records.BEFORE, "country"} - {"state", "cost_before", "state_before"}


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    first = click.option(
        "--from", "first", type=day, metavar=ISO_DAY, help="The first day; by default the oldest."
    )
    last = click.option(
        "--to", "last", type=day, metavar=ISO_DAY, help="The last day; by default yesterday."
    )
    as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
    return first(last(as_csv(json_option(command))))


@click.command()
@period_options
@click.option(
    "--by",
    type=click.Choice([by.value for by in Breakdown]),
    help="Print totals. Without it, a row for each day, account and ad product.",
)
@click.option("--currency", metavar="CODE", help="Convert each day at that day's ECB rate.")
@click.option("--compare", is_flag=True, help="Add the cost of the period before.")
@click.option("--search", default="", metavar="WORDS", help="Only campaigns with these words.")
@click.option(
    "--xlsx",
    type=click.File("wb", atomic=True),
    help="Write a workbook to this file instead. For a closed month, that is its statement.",
)
def show(
    first: date | None,
    last: date | None,
    as_csv: bool,
    as_json: bool,
    by: str | None,
    currency: str | None,
    compare: bool,
    search: str,
    xlsx: IO[bytes] | None,
) -> None:
    """Show the spend of a period, and say whether each total is whole."""
    form = _form(as_csv, as_json)
    by = by or ("campaign" if search else "total" if compare else None)
    if search and by != Breakdown.CAMPAIGN:
        raise click.UsageError("--search goes with --by campaign")
    span = statements.period(services(), first, last, in_months=by == Breakdown.MONTH)
    asked = Question(span, Breakdown(by or "total"), "", compare, search)
    # A program's output does not change with the spend_currency setting.
    converts = currency or form == "table"
    into = rates.prepare(services(), asked.all_days, currency) if converts else ""
    if not xlsx:
        _show(asked, into, form, converted=bool(currency), of_parts=not by)
        return
    closed = closing.read(services(), span).closed
    if closed and not compare and (not currency or into == closed.currency):
        records.as_workbook(xlsx, span, closing.recorded(services(), span))
        click.echo(f"Wrote the recorded statement of {span} to {xlsx.name}.", err=True)
    else:
        records.as_workbook(xlsx, span, records.current(services(), replace(asked, currency=into)))
        click.echo(f"Wrote the spend of {span} to {xlsx.name}.", err=True)


def _show(asked: Question, into: str, form: Form, *, converted: bool, of_parts: bool) -> None:
    """Print the rows, `converted` or as billed. A table ends with the total in both ways."""
    asked = replace(asked, currency=into if converted else "")
    with statements.answering(services(), asked) as (snapshot, answer):
        if of_parts:
            columns: Sequence[str] = PART_TABLE if form == "table" else PART_COLUMNS
            found = overview.parts(snapshot, answer.statement)
            found = [each for each in found if form != "json" or each["cost"] is not None]
        else:
            columns = records.columns(asked.by, compare=asked.compare)
            found = records.of_totals(answer.statement, asked.by, answer.rows)
        if into and not converted:
            in_one = statements.read(snapshot, services(), asked.span, into)
            answer = replace(answer, statement=in_one)
        notes = overview.notes(snapshot, answer, of_parts=of_parts)
    if form != "table":
        _print(columns, found, form)
    elif found:
        shown = [each for each in columns if each not in TOO_WIDE]
        print_records(sorted(shown, key=lambda name: name.startswith("state")), found)
        print_lines([""])
        print_table(_totals(answer.statement), "<<><")
    elif asked.search:
        print_lines(["No campaign matches."])
    print_lines(notes, err=form != "table")


@click.command()
@period_options
def changes(first: date | None, last: date | None, as_csv: bool, as_json: bool) -> None:
    """List each time that a network restated the cost of a day."""
    found, form = overview.changes(services(), first, last), _form(as_csv, as_json)
    if found or form != "table":
        _print(COLUMNS["changes"], list(map(vars, found)), form)
    else:
        print_lines(["No stored figure has moved."])


def _form(as_csv: bool, as_json: bool) -> Form:
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json, not both")
    return "json" if as_json else "csv" if as_csv else "table"


def print_records(columns: Sequence[str], found: Sequence[Record]) -> None:
    rows = ([_cell(name, record) for name in columns] for record in found)
    align = "".join(">" if name in AMOUNTS else "<" for name in columns)
    print_table([[name.replace("_", " ") for name in columns], *rows], align)


def _print(columns: Sequence[str], found: Sequence[Record], form: Form) -> None:
    if form == "json":
        print_json(found)
    elif form == "csv":
        for chunk in as_csv(columns, found, ending="\n"):
            click.echo(chunk.encode(), nl=False)  # as UTF-8, whatever the locale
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
