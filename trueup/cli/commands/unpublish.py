import sys

import click

from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from trueup.app.shop.unpublishing import withdrawal
from trueup.cli.commands.publish import CHARACTERS_SHOWN, record
from trueup.cli.selection import selection_options
from trueup.cli.terminal import json_option, print_json, print_lines, progress
from trueup.cli.wiring import services

ERRORS_SHOWN = 10


@click.command()
@click.option("--to", required=True, metavar="LANGUAGES", help="Such as es, or es,it.")
@selection_options
@click.option("--dry-run", is_flag=True, help="List what would be removed, and change nothing.")
@json_option
def command(to: str, selection: CatalogSelection, dry_run: bool, as_json: bool) -> None:
    """What a person wrote stays in the shop. trueup keeps its text, and can publish it again."""
    found, changes = withdrawal(services(), to, selection), []
    if dry_run:
        changes = list(found.preview())
    else:
        with progress("Unpublishing") as advance:
            found.carry_out(COMMAND_LINE, advance)
    removed, tense = (len(changes), "would be") if dry_run else (found.removed, "now")
    if as_json:
        counts = {"removed": removed, "kept": found.kept, "errors": found.errors}
        print_json(counts | {"changes": list(map(record, changes))} if dry_run else counts)
    else:
        print_lines(
            f"{it.kind} {it.key}, {it.source.field}, {it.language}: {it.old!s:.{CHARACTERS_SHOWN}}"
            for it in changes
        )
        click.echo(f"{count(removed, 'field')} {tense} removed from the shop.")
        if found.kept:
            click.echo(f"People's words stay in {count(found.kept, 'field')} of these resources.")
        if found.stops_publishing:
            off = "would be switched off" if dry_run else "is now off"
            click.echo(f"Publishing {off} for {to}, so that the text is not written again.")
    print_lines((f"Error: {error}" for error in found.errors[:ERRORS_SHOWN]), err=True)
    sys.exit(1 if found.errors else 0)
