import click

from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from trueup.app import settings
from trueup.app.people import launches
from trueup.app.sweep import cost
from trueup.cli.selection import selection_options
from trueup.cli.terminal import json_option, print_json
from trueup.cli.wiring import services


@click.command()
@selection_options
@click.option("--undo", is_flag=True, help="Leave them out again. Their translations stay.")
@click.option("--dry-run", is_flag=True, help="Say what they would cost, and change nothing.")
@json_option
def command(selection: CatalogSelection, undo: bool, dry_run: bool, as_json: bool) -> None:
    """The sweep then keeps them whole, as it does active products. Other drafts stay left out."""
    if not (selection or undo):
        raise click.UsageError("Choose the drafts with --tag, --category or --changed-since.")
    stored = settings.for_run(services(), None)
    ids = launches.drafts(services(), selection, stored, undo=undo)
    asked = cost.of_resources(services(), stored, () if undo else ids, quick=False).estimate
    if not dry_run:
        launches.translate_ahead(services(), ids, COMMAND_LINE, undo=undo)
    will, drafts = "would" if dry_run else "will", count(len(ids), "draft")
    if as_json:
        print_json({"drafts": len(ids), "characters": asked.characters})
    elif undo:
        click.echo(f"The sweep {will} leave out {drafts} again.")
    else:
        click.echo(f"The sweep {will} translate {drafts}: {count(asked.characters, 'character')}.")
