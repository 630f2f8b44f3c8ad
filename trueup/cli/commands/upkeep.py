"""The short commands that look after a service."""

import sys
from dataclasses import asdict

import click

from domain.errors import InputError
from domain.plurals import count
from domain.settings import as_typed
from domain.sweep.tick import Reason
from trueup.app import bills, upkeep
from trueup.app import settings as operations
from trueup.app.shop import names, unpublishing
from trueup.app.sweep import cost
from trueup.app.sweep.reasons import explain
from trueup.app.sweep.tick import tick
from trueup.cli.selection import shop_option
from trueup.cli.terminal import json_option, print_json, print_lines, print_table
from trueup.cli.wiring import ledger_services, services

NO_BILL = "This gives a paid engine nothing more to do."
QUIET_BELOW = 1_000  # resources


@click.command()
def migrate() -> None:
    """Run it to upgrade before the workers do, or to finish a change that was interrupted."""
    tenths = 0

    def report(done: int, total: int | None) -> None:
        """Print lines, not a bar: an upgrade often runs where only a log is kept."""
        nonlocal tenths
        if total and total > QUIET_BELOW and 10 * done // total > tenths:
            tenths = 10 * done // total
            click.echo(f"Updating the catalog: {10 * tenths}%", err=True)

    upkeep.migrate(ledger_services(), report)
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
        print_json(bill and asdict(bill)) if as_json else print_lines([str(bill or NO_BILL)])
        return
    if bill:
        print_lines([str(bill)], err=True)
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
    values |= {problem.key: None for problem in problems}
    if as_json:
        print_json(values)
    else:
        print_table((key, as_typed(value)) for key, value in values.items())
    print_lines((f"Error: {problem}" for problem in problems), err=True)
    sys.exit(1 if problems else 0)


@click.command()
@click.option("--dry-run", is_flag=True, help="Count what all the work left would cost, and stop.")
@click.option("--to", help="With --dry-run and a live shop: count for these languages.")
@shop_option
@json_option
def sweep(dry_run: bool, to: str | None, shop: str, as_json: bool) -> None:
    """It ignores sweep_enabled and leaves the schedule alone. Its jobs wait for a worker."""
    if to and not dry_run:
        raise click.UsageError("--to needs --dry-run. A sweep uses the languages setting.")
    if dry_run:
        found = cost.of_all_work(services(), to, shop)
        print_json(asdict(found)) if as_json else click.echo(found)
        return
    outcome = tick(services(), automatic=False, shop=shop)
    if as_json:
        print_json(outcome.record(services().now()))
    elif outcome.reason is Reason.OK:
        click.echo(f"ok: enqueued {count(outcome.enqueued, 'job')}.")
    else:
        print_lines([f"{outcome.reason}: {explain(outcome)}"])
