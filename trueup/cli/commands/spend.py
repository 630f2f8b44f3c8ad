"""`trueup spend`: connect, show, changes, close, backfill, accept and retire."""

from collections.abc import Callable
from datetime import date
from typing import IO, Literal

import click

from domain.spend.periods import YEARS, typed_month
from domain.spend.statement import Breakdown
from domain.spend.values import Span
from trueup.app.spend import accounts, rates, statements
from trueup.app.spend.sources import NETWORKS
from trueup.cli.terminal import json_option, print_lines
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
@click.option(
    "--xlsx",
    type=click.File("wb", atomic=True),
    help="Write a workbook with every grouping to this file instead.",
)
def show(
    first: date | None,
    last: date | None,
    as_csv: bool,
    as_json: bool,
    by: str | None,
    currency: str | None,
    xlsx: IO[bytes] | None,
) -> None:
    """Show the spend of a period, and say whether each total is whole."""
    from trueup.app.spend import overview, records
    from trueup.cli.spend import statement

    form, grouping = _form(as_csv, as_json), Breakdown(by) if by else None
    span = statements.period(services(), first, last, in_months=by == Breakdown.MONTH)
    # A program's output does not change with the spend_currency setting.
    into = rates.prepare(services(), span, currency) if currency or form == "table" else ""
    if xlsx:
        records.as_workbook(xlsx, records.current(services(), span, into))
        click.echo(f"Wrote the spend of {span} to {xlsx.name}.", err=True)
    else:
        table = overview.table(services(), span, grouping, into, converted=bool(currency))
        statement.show(table, grouping, form)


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
@click.option(
    "--network", type=NETWORK, help="Only this network's days. Breakdown default every one's."
)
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
    """Stop waiting for an account that is closed, refused or no longer listed."""
    for account in accounts.retire(services(), profile_id, undo=undo):
        outcome = (
            "is followed again" if undo else "is retired: no day waits for it, and its spend stays"
        )
        print_lines([f"{account} {outcome}."])


def _form(as_csv: bool, as_json: bool) -> Literal["table", "csv", "json"]:
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json, not both")
    return "json" if as_json else "csv" if as_csv else "table"
