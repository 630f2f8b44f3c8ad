"""`trueup changes` and `trueup undo`."""

import click

from domain.field.wordings import Change
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from trueup.app.review import changes as history
from trueup.cli.terminal import json_option, print_json, print_lines
from trueup.cli.wiring import services

SHOWN = 50


@click.command()
@click.option("--all", "everything", is_flag=True, help=f"List more than the last {SHOWN}.")
@json_option
def changes(everything: bool, as_json: bool) -> None:
    """An import or a replacement is one change. --json lists them all."""
    found = history.latest(services(), None, 0, None if everything or as_json else SHOWN)
    if as_json:
        print_json(list(map(_record, found)))
    else:
        print_lines(list(map(_line, found)) or ["Nobody has changed a translation yet."])


@click.command()
@click.argument("id_", metavar="ID", type=click.IntRange(1, 2**62))
@json_option
def undo(id_: int, as_json: bool) -> None:
    """ID is a number from `trueup changes`. Later changes stay, and an undo can be undone."""
    change = history.undo(services(), id_, COMMAND_LINE)
    if as_json:
        print_json(_record(change))
    else:
        size = count(change.sentences, change.via.counts)
        click.echo(f"Undid change {id_} ({size}). To bring it back: trueup undo {change.id}")


def _record(change: Change) -> dict[str, object]:
    return {"id": change.id} | vars(change) | {"by": change.by or None}


def _line(change: Change) -> str:
    what = f"undo of {change.undoes}" if change.undoes else f"{change.via} {change.about}".strip()
    by, undone = change.by and f" by {change.by}", " (undone)" * bool(change.undone_by)
    size = count(change.sentences, "sentence")
    when = f"{change.at:%Y-%m-%d %H:%M} UTC"
    return f"{change.id:>5}  {when}  {what}{by}: {size} in {change.language}{undone}"
