from pathlib import Path

import click

from domain.people.users import COMMAND_LINE
from trueup.app.files import ReadOptions
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.cli.file_options import catalog_options
from trueup.cli.terminal import json_option, print_json, print_lines, progress
from trueup.cli.wiring import services


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--prune",
    is_flag=True,
    help="Remove products that this file does not have. Their translations return with them.",
)
@click.option("--dry-run", is_flag=True, help="Say what it would change, and store nothing.")
@json_option
@catalog_options
def command(
    path: Path, prune: bool, dry_run: bool, as_json: bool, options: ReadOptions, replacing: bool
) -> None:
    """FILE is a catalog or an edited review sheet, as CSV or a workbook; or XLIFF or TMX."""
    with progress("Reading") as advance:
        file = read_file(services(), path, options=options)
        imported = import_file(
            services(),
            file,
            advance,
            prune=prune,
            replacing=replacing,
            dry_run=dry_run,
            by=COMMAND_LINE,
        )
    if as_json:
        print_json({name: value for name, value in vars(imported).items() if name != "sample"})
        return
    sample = (
        f"“{it.replaced or ''}” → “{it.text or ''}”"[:200] for it in imported.sample[:10] if dry_run
    )
    undo = [f"To take it back: trueup undo {imported.change}"] * bool(imported.change)
    print_lines([*sample, *imported.notices, str(imported), *undo])
