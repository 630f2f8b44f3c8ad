from dataclasses import asdict

import click

from domain.people.users import COMMAND_LINE
from trueup.app.sweep import rereading
from trueup.cli.terminal import json_option, print_json
from trueup.cli.wiring import services


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the cost, and stop.")
@click.option("--yes", is_flag=True, help="Show the cost, and start without asking.")
@click.option("--skip", is_flag=True, help="Leave that text unread, and stop offering this.")
@json_option
def command(dry_run: bool, yes: bool, skip: bool, as_json: bool) -> None:
    """It shows the cost first, and asks. New text is read without this command."""
    if not skip:
        found = rereading.cost(services(), quick=False).estimate
        said = f"{rereading.WHAT_HAPPENS}\n{found}"
        print_json(asdict(found)) if as_json else click.echo(said)
    if not dry_run:
        if not (yes or skip):
            click.confirm("Start?", abort=True, err=True)
        rereading.decide(services(), COMMAND_LINE, read=not skip)
        then = "It is left unread." if skip else "The service, or your next `translate`, reads it."
        click.echo(then, err=True)
