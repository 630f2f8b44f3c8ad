"""The commands that approve text, and list or undo people's changes."""

import click

from domain.field.approving import Approval
from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from domain.settings import from_typed
from domain.wording import utc_minute
from trueup.app.review import approving
from trueup.app.review import changes as history
from trueup.cli.options import selection_options
from trueup.cli.terminal import json_option, print_answer
from trueup.cli.wiring import services

SHOWN = 50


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
def approve(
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
    print_answer(as_json, {"approved": approved}, [f"Approved {count(approved, 'field')}."])
    for reason, fields in approving.still_waiting(services(), ids, languages).items():
        click.echo(f"Left in review: {count(fields, 'field')} {reason}.", err=True)


@click.command()
@click.option("--all", "everything", is_flag=True, help=f"List more than the last {SHOWN}.")
@json_option
def changes(everything: bool, as_json: bool) -> None:
    """An import or a replacement is one change. --json lists them all."""
    found = history.latest(services(), None, 0, None if everything or as_json else SHOWN)
    lines = list(map(_line, found)) or ["Nobody has changed a translation yet."]
    print_answer(as_json, list(map(_record, found)), lines)


@click.command()
@click.argument("id_", metavar="ID", type=click.IntRange(1, 2**62))
@json_option
def undo(id_: int, as_json: bool) -> None:
    """ID is a number from `trueup changes`. Later changes stay, and an undo can be undone."""
    change = history.undo(services(), id_, COMMAND_LINE)
    size = count(change.sentences, change.via.counts)
    said = f"Undid change {id_} ({size}). To bring it back: trueup undo {change.id}"
    print_answer(as_json, _record(change), [said])


def _record(change: Change) -> dict[str, object]:
    return {"id": change.id} | vars(change) | {"by": change.by or None}


def _line(change: Change) -> str:
    what = f"undo of {change.undoes}" if change.undoes else f"{change.via} {change.about}".strip()
    by, undone = change.by and f" by {change.by}", " (undone)" * bool(change.undone_by)
    size, when = count(change.sentences, change.via.counts), change.at and utc_minute(change.at)
    return f"{change.id:>5}  {when}  {what}{by}: {size} in {change.language}{undone}"
