import click

from domain.field.approving import Approval
from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from domain.settings import from_typed
from trueup.app.review import approving
from trueup.cli.selection import selection_options
from trueup.cli.terminal import json_option, print_json
from trueup.cli.wiring import services


@click.command()
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@click.option(
    "--all",
    "unread",
    is_flag=True,
    help="Approve unread, but for a T5 model's drafts. A better engine may redo the text.",
)
@click.option("--to", help="Only these languages.")
@selection_options
@json_option
def command(
    keys: tuple[str, ...], unread: bool, to: str | None, selection: CatalogSelection, as_json: bool
) -> None:
    """A KEY is a handle, SKU, id or category name. Its text becomes yours: no engine redoes it.

    A selection alone is approved unread, as with --all. Text that failed a check is left out.
    """
    if not (keys or unread or selection):
        raise click.UsageError("Name what to approve, select it, or give --all.")
    languages = from_typed("languages", to) if to else None
    ids = approving.ids_to_approve(services(), keys, selection)
    how = Approval.UNREAD if unread or not keys else Approval.BY_KEY
    approved = approving.approve(services(), Change(Via.COMMAND, COMMAND_LINE), ids, how, languages)
    if as_json:
        print_json({"approved": approved})
    else:
        click.echo(f"Approved {count(approved, 'field')}.")
    for reason, fields in approving.still_waiting(services(), ids, languages).items():
        click.echo(f"Left in review: {count(fields, 'field')} {reason}.", err=True)
