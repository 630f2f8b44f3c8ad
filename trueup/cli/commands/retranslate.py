from dataclasses import asdict

import click

from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from trueup.app import settings
from trueup.app.sweep.retranslating import MOST_SAMPLED, Retranslation
from trueup.cli.selection import selection_options
from trueup.cli.terminal import json_option, print_json
from trueup.cli.wiring import services


@click.command()
@selection_options
@click.option("--to", help="Only these languages, such as de,fr.")
@click.option("--dry-run", is_flag=True, help="Show the cost, and stop.")
@click.option(
    "--sample",
    type=click.IntRange(1, MOST_SAMPLED),
    help="Show this many fields, old beside new, and stop. Only they are paid for.",
)
@click.option("--yes", is_flag=True, help="Show the cost, and start without asking.")
@json_option
def command(
    selection: CatalogSelection,
    to: str | None,
    dry_run: bool,
    sample: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """It shows the cost first, and asks. People's text stays, and `trueup undo` takes it back."""
    work = Retranslation(services(), settings.for_run(services(), to), selection)
    if sample and not dry_run:
        compared = work.sample(sample)
        if as_json:
            print_json([each._asdict() for each in compared])
        for each in () if as_json else compared:
            waits = f"\n  waits: {each.note}" if each.note else ""
            click.echo(f"{each.source}\n  {each.language}, old: {each.old}")
            click.echo(f"  {each.language}, new: {each.new}{waits}")
        return
    found = work.cost(quick=False).estimate
    print_json(asdict(found)) if as_json else click.echo(found)
    if dry_run or not found.fields:
        return
    if not yes:
        click.confirm("Start?", abort=True, err=True)
    change = Change(Via.RETRANSLATE, COMMAND_LINE, str(selection))
    if fields := work.start(change):
        then = f"`trueup undo {change.id}` brings the old text back."
        said = f"The service, or your next `translate`, redoes {count(fields, 'field')}. {then}"
        click.echo(said, err=True)
