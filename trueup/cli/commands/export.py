import os
import sys
from pathlib import Path

import click

from domain.field.states import State, typed_states
from domain.people.launch import CatalogSelection
from domain.plurals import count
from domain.settings import from_typed
from trueup.app.files.exporting import FORMATS, export_catalog
from trueup.cli.selection import selection_options
from trueup.cli.terminal import json_option, print_json, progress
from trueup.cli.wiring import ledger_services


class Destination(click.Path):
    """Checked before any work, so that a typo does not show only at the end."""

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> Path:
        path = Path(str(super().convert("/dev/stdout" if value == "-" else str(value), param, ctx)))
        if not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            self.fail(f"{path.parent} is not a folder that can be written to", param, ctx)
        return path


OUT = Destination(dir_okay=False, writable=True, readable=False)
format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS),
    help="Default: what suits the file's name and what was imported.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the file even if it is not trueup's own unedited export."
)


def takes_standard_output(out: Path, as_json: bool) -> bool:
    """If it does, the report goes to standard error."""
    same = out.exists() and os.path.samestat(out.stat(), os.fstat(sys.stdout.fileno()))
    if same and as_json and out != Path(os.devnull):
        raise click.UsageError("--json needs standard output: write the export to a file.")
    return same


@click.command()
@click.argument("out", type=OUT)
@format_option
@click.option("--to", help="Languages to export. Default: the languages setting.")
@selection_options
@click.option("--state", help=f"Only text in these states: {','.join(State)}.")
@force_option
@json_option
def command(
    out: Path,
    format_: str | None,
    to: str | None,
    selection: CatalogSelection,
    state: str | None,
    force: bool,
    as_json: bool,
) -> None:
    piped = takes_standard_output(out, as_json)
    languages = from_typed("languages", to) if to else None
    states = typed_states(state or "")
    with progress("Writing") as advance:
        done = export_catalog(
            ledger_services(),
            out,
            format_,
            languages,
            states,
            advance,
            force=force,
            selection=selection,
        )
    if as_json:
        print_json({name: value for name, value in vars(done).items() if value is not None})
    elif done.words is None:
        click.echo(f"Wrote {count(done.rows, 'row')} to {out}.", err=piped)
    else:
        size = f"{count(done.rows, 'sentence')} of {count(done.words, 'word')}"
        click.echo(f"Wrote {size} to {out}.", err=piped)
