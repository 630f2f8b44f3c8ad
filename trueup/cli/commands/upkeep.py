"""The short commands that look after a service."""

import sys

import click

from domain.errors import InputError
from domain.settings import as_typed
from trueup.app import bills, marking, upkeep
from trueup.app import settings as operations
from trueup.app.shop import names, unpublishing
from trueup.cli.options import shop_option
from trueup.cli.terminal import (
    json_option,
    print_answer,
    print_json,
    print_lines,
    print_table,
    progress,
)
from trueup.cli.wiring import ledger_services, services

NO_BILL = "This gives a paid engine nothing more to do."


@click.command()
def migrate() -> None:
    """Run it to upgrade before the workers do, or to finish a change that was interrupted."""
    found = ledger_services()
    # An upgrade often runs where only a log is kept.
    found.watching = lambda: progress("Updating the catalog", in_a_log=True)
    marking.settle(found)  # opening the database has brought its schema up to date
    click.echo("The database is up to date.")


@click.command()
def retry() -> None:
    """A changed variable needs a restart instead, which also tries again."""
    upkeep.retry(services())
    click.echo("Paused providers are tried again. `trueup status` shows how it went.")


@click.command()
@click.argument("assignments", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Say what the change would cost, and save nothing.")
@click.option("--yes", is_flag=True, help="Save without working out the cost.")
@shop_option
@json_option
def settings(
    assignments: tuple[str, ...], shop: str, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Write a list as languages=de,fr and a table as "formality=de:formal; fr:informal".

    If the change gives a paid engine more to do, its cost is shown first, and a terminal asks.
    """
    if bare := [each for each in assignments if "=" not in each]:
        raise InputError(f"write {bare[0]!r} as KEY=VALUE")
    typed = dict(each.split("=", 1) for each in assignments)
    shop = shop and names.known(services(), shop)
    bill = bills.of_change(services(), typed, shop) if dry_run or not yes else None
    if dry_run:
        print_answer(as_json, bill, [bill or NO_BILL])
        return
    if bill:
        print_lines([bill], err=True)
        if sys.stdin.isatty() and sys.stderr.isatty():
            click.confirm("Save?", abort=True, err=True)
    earlier = operations.for_display(services())
    if typed:
        operations.save(services(), typed, shop=shop)
    for name, left in unpublishing.left_behind(services(), earlier):
        chosen = f"--to {left}" + f" --shop {name}" * (len(earlier.shops) > 1)
        offer = f"The shop still shows {left}. `trueup unpublish {chosen}` takes it out."
        print_lines([offer], err=True)
    values, problems = operations.current(services(), shop)
    values |= {problem.key: None for problem in problems if problem.shop in ("", shop)}
    if as_json:
        print_json(values)
    else:
        print_table((key, as_typed(value)) for key, value in values.items())
    print_lines((f"Error: {problem}" for problem in problems), err=True)
    sys.exit(1 if problems else 0)
