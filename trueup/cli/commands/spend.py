"""`trueup spend`: fetch, import, show and close ad spend."""

from dataclasses import asdict
from datetime import date
from pathlib import Path

import click

from domain.people.users import COMMAND_LINE
from domain.spend.periods import typed_month
from domain.spend.values import Span
from trueup.app.spend import accounts, backfill, closing, groups, importing
from trueup.app.spend.sources import NETWORKS
from trueup.cli.spend import ISO_DAY, day, fetching, statement
from trueup.cli.terminal import json_option, print_json, print_lines, print_table
from trueup.cli.wiring import ledger_services, services

NETWORK = click.Choice([network.short_name for network in NETWORKS.values()])


@click.group(commands=[statement.show, statement.changes, fetching.backfill_days, fetching.close])
def command() -> None:
    pass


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
@click.argument("month", metavar="YYYY-MM")
def reopen(month: str) -> None:
    """Let a month be closed again. Its earlier statement stays on record."""
    click.echo(closing.reopen(services(), typed_month(month)))


@command.command()
@click.argument("first", metavar="FROM", type=day)
@click.argument("last", metavar="TO", type=day)
@click.option("--network", type=NETWORK, help="Only this network's days. By default every one's.")
def accept(first: date, last: date, network: str | None) -> None:
    """Take flagged days as the networks last reported them, and lost days as lost for good."""
    count = backfill.accept(services(), Span(first, last), network and f"{network}_ads")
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
