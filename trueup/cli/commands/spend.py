"""`trueup spend`: fetch, import, show and close ad spend."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import IO, Literal

import click

from domain.people.users import COMMAND_LINE
from domain.spend.periods import YEARS, typed_month
from domain.spend.statement import Breakdown
from domain.spend.values import Span
from trueup.app.spend import accounts, rates, statements
from trueup.app.spend.sources import NETWORKS
from trueup.cli.terminal import json_option, print_json, print_lines, print_table
from trueup.cli.wiring import ledger_services, services

ISO_DAY = "YYYY-MM-DD"
NETWORK = click.Choice([network.short_name for network in NETWORKS.values()])


def day(text: str) -> date:
    typed: date = click.DateTime(["%Y-%m-%d"]).convert(text, None, None).date()
    if typed.year < YEARS.start:
        raise click.BadParameter(f"{text} is far past any network's retention")
    return typed


@click.group()
def command() -> None:
    pass


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    first = click.option(
        "--from", "first", type=day, metavar=ISO_DAY, help="The first day; by default the oldest."
    )
    last = click.option(
        "--to", "last", type=day, metavar=ISO_DAY, help="The last day; by default yesterday."
    )
    as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
    return first(last(as_csv(json_option(command))))


@command.command()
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
    from trueup.app.spend import records
    from trueup.cli.spend import statement

    form = _form(as_csv, as_json)
    by = by or ("campaign" if search else "total" if compare else None)
    if search and by != Breakdown.CAMPAIGN:
        raise click.UsageError("--search goes with --by campaign")
    span = statements.period(services(), first, last, in_months=by == Breakdown.MONTH)
    asked = statements.Question(span, Breakdown(by or "total"), "", compare, search)
    # A program's output does not change with the spend_currency setting.
    converts = currency or form == "table"
    into = rates.prepare(services(), asked.all_days, currency) if converts else ""
    if not xlsx:
        statement.show(services(), asked, into, form, converted=bool(currency), of_parts=not by)
    elif not compare and records.is_closed(services(), span, into if currency else None):
        records.as_workbook(xlsx, span, records.recorded(services(), span))
        click.echo(f"Wrote the recorded statement of {span} to {xlsx.name}.", err=True)
    else:
        records.as_workbook(xlsx, span, records.current(services(), replace(asked, currency=into)))
        click.echo(f"Wrote the spend of {span} to {xlsx.name}.", err=True)


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--network", required=True, metavar="NAME", help="Any name, such as pinterest.")
@click.option("--account", default="", metavar="ID", help="For a network with several accounts.")
@click.option("--currency", default="", metavar="CODE", help="If the file does not name it.")
@click.option("--from", "first", type=day, metavar=ISO_DAY, help="By default the file's first day.")
@click.option("--to", "last", type=day, metavar=ISO_DAY, help="By default the file's last day.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADING",
    help="The column for day, campaign, cost, currency, sales, impressions, clicks or orders.",
)
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/26."
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The mark before the cents.")
@click.option("--sheet", default="", help="The sheet of a workbook.")
@click.option("--encoding", default="", help="Such as windows-1252. By default it is detected.")
@click.option("--dry-run", is_flag=True, help="Say what it would store.")
@json_option
def import_file(
    file: Path,
    network: str,
    account: str,
    first: date | None,
    last: date | None,
    columns: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
    **how: str,
) -> None:
    """Store spend from a CSV file or workbook, in place of what is stored for its days."""
    from trueup.app.spend import importing

    pairs = (each.partition("=") for each in columns)
    chosen = {role.strip().lower(): heading.strip() for role, _, heading in pairs}
    options = importing.SpendFileOptions(chosen, **{name: it or "" for name, it in how.items()})
    found = importing.plan(services(), file, str(file), options, network, account, first, last)
    if not dry_run:
        importing.apply(services(), found, COMMAND_LINE)
    read = {it.role: it.heading for it in found.file.outline.columns if it.role}
    if as_json:
        print_json(
            {"network": found.account.network, "profile_id": found.account.id}
            | {"from": found.span.first, "to": found.span.last, "currency": found.account.currency}
            | {"cost": found.cost, "rows": len(found.rows), "replaced": found.replaces}
            | {"stored": not dry_run, "columns": read, "notes": found.notes}
        )
    else:
        used = ", ".join(f"{role} from {heading!r}" for role, heading in read.items())
        verb = "Would store" if dry_run else "Stored"
        print_lines(f"{line}." for line in (f"{verb} {found}", f"Read {used}", *found.notes))


@command.command()
@click.argument("network")
@click.option("--account", default="", metavar="ID", help="By default all of its accounts.")
@click.option("--from", "first", type=day, metavar=ISO_DAY, help="By default the oldest day.")
@click.option("--to", "last", type=day, metavar=ISO_DAY, help="By default the latest day.")
def forget(network: str, account: str, first: date | None, last: date | None) -> None:
    """Delete spend that was imported, as under a mistyped name."""
    from trueup.app.spend import importing

    span = Span(first or date.min, last or date.max)
    print_lines([f"{importing.forget(services(), network, account, span, COMMAND_LINE)}."])


@command.command()
@click.argument("name", required=False)
@click.option("--account", "ids", multiple=True, metavar="ID", help="All of this account's spend.")
@click.option(
    "--campaign",
    "patterns",
    multiple=True,
    metavar="PATTERN",
    help="Also campaigns of any account that are named like this, such as 'EU *'.",
)
@click.option("--remove", is_flag=True, help="Remove the group. No spend is deleted.")
@json_option
def group(
    name: str | None, ids: tuple[str, ...], patterns: tuple[str, ...], remove: bool, as_json: bool
) -> None:
    """Name a set of spend, and list the groups. A campaign counts in the first that it fits."""
    from trueup.app.spend import groups

    if remove:
        groups.remove(services(), name or "", COMMAND_LINE)
    elif name or ids or patterns:
        groups.save(services(), name or "", ids, patterns, COMMAND_LINE)
    found = groups.read(services())
    if as_json:
        print_json(list(map(asdict, found)))
    elif found:
        rows = ([it.name, ", ".join(it.accounts), ", ".join(it.campaigns)] for it in found)
        print_table([["group", "accounts", "and campaigns named"], *rows])
    else:
        print_lines(["There are no groups."])


@command.command()
@period_options
def changes(first: date | None, last: date | None, as_csv: bool, as_json: bool) -> None:
    """List each time that a network restated the cost of a day."""
    from trueup.app.spend import overview
    from trueup.cli.spend import statement

    found = overview.changes(services(), first, last)
    statement.show_changes(found, _form(as_csv, as_json))


@command.command()
@click.argument("month", metavar="YYYY-MM")
@click.option(
    "--currency", metavar="CODE", help="By default spend_currency. `none`: no conversion."
)
@json_option
def close(month: str, currency: str | None, as_json: bool) -> None:
    """Fetch a month again and record its statement. For a closed one, show what has moved since."""
    from trueup.cli.spend import fetching

    fetching.close_month(services(), typed_month(month), currency, as_json)


@command.command()
@click.argument("month", metavar="YYYY-MM")
def reopen(month: str) -> None:
    """Let a month be closed again. Its earlier statement stays on record."""
    from trueup.app.spend import closing

    click.echo(closing.reopen(services(), typed_month(month)))


@command.command()
@click.argument("first", metavar="FROM", type=day)
@click.argument("last", metavar="TO", type=day)
@json_option
def backfill(first: date, last: date, as_json: bool) -> None:
    """Fetch the days FROM to TO (YYYY-MM-DD), complete ones too, and wait for them."""
    from trueup.cli.spend import fetching

    fetching.fetch_days(services(), Span(first, last).checked(), as_json)


@command.command()
@click.argument("first", metavar="FROM", type=day)
@click.argument("last", metavar="TO", type=day)
@click.option("--network", type=NETWORK, help="Only this network's days. By default every one's.")
def accept(first: date, last: date, network: str | None) -> None:
    """Take flagged days as the networks last reported them, and lost days as lost for good."""
    from trueup.app.spend import backfill as spend_backfill

    count = spend_backfill.accept(services(), Span(first, last), network and f"{network}_ads")
    click.echo(f"Accepted {count} flagged part(s)." if count else "None of these days is flagged.")


@command.command()
@click.argument("network", type=NETWORK)
@click.option(
    "--region",
    type=click.Choice(["na", "eu", "fe"], case_sensitive=False),
    default="na",
    show_default=True,
    help="Where you sign in to Amazon. The token works in every region.",
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8421,
    show_default=True,
    help="The browser returns to http://localhost:PORT/callback.",
)
def connect(network: str, region: str, port: int) -> None:
    """Give consent in a browser, and print the variables that connect a network."""
    from trueup.cli.spend import connect as spend_connect

    spend_connect.run(ledger_services(), network, region, port)


@command.command()
@click.argument("profile_id")
@click.option("--undo", is_flag=True, help="Follow a retired account again.")
def retire(profile_id: str, undo: bool) -> None:
    """Stop waiting for an account that is closed, refused, unlisted or no longer imported."""
    print_lines(accounts.retire(services(), profile_id, undo=undo))


def _form(as_csv: bool, as_json: bool) -> Literal["table", "csv", "json"]:
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json, not both")
    return "json" if as_json else "csv" if as_csv else "table"
