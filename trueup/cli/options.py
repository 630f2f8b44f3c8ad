"""The flags that several commands share: a part of the catalog, and a file to read or write."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from domain.people.launch import typed_selection

Command = Callable[..., None]


class Destination(click.Path):
    """Checked before any work, so that a typo does not show only at the end."""

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> Path:
        path = Path(str(super().convert("/dev/stdout" if value == "-" else str(value), param, ctx)))
        if not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            self.fail(f"{path.parent} is not a folder that can be written to", param, ctx)
        return path


IN, OUT = click.Path(path_type=Path), Destination(dir_okay=False, writable=True, readable=False)

shop_option = click.option("--shop", default="", metavar="NAME", help="One of TRUEUP_SHOPS.")
encoding_option = click.option(
    "--encoding", default="", help="Such as windows-1250. Default: detected."
)
sheet_option = click.option(
    "--sheet", default="", help="The workbook's sheet. Default: the one that fits."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the file even if it is not trueup's own unedited export."
)


def format_option(command: Command) -> Command:
    from trueup.app.files.exporting import FORMATS  # only a command with a file loads their code

    meaning = "Default: what suits the file's name and what was imported."
    return click.option("--format", "format_", type=click.Choice(FORMATS), help=meaning)(command)


def selection_options(command: Command) -> Command:
    """The command gets them as one argument, `selection`."""

    @shop_option
    @click.option("--category", multiple=True, help="Only products in it. May be repeated.")
    @click.option("--tag", multiple=True, help="Only products with it. May be repeated.")
    @click.option("--changed-since", default="", metavar="DAY", help="Only new or changed text.")
    @wraps(command)
    def selecting(**given: Any) -> None:
        typed = map(given.pop, ("category", "tag", "changed_since", "shop"))
        command(selection=typed_selection(*typed), **given)

    return selecting


def catalog_options(command: Command) -> Command:
    """Add the flags for a catalog. The command gets `options` and `replacing`."""
    from trueup.app.files import ColumnChoice, ReadOptions

    @click.option(
        "--from", "language", default="", help="The catalog's language. It sets source_language."
    )
    @click.option("--key", default="", metavar="COLUMN", help="The column that names a product.")
    @click.option(
        "--text",
        multiple=True,
        metavar="[FIELD=]COLUMN",
        help="Another column to translate, such as title=Bezeichnung. It may be repeated.",
    )
    @shop_option
    @sheet_option
    @encoding_option
    @click.option(
        "--replace",
        "replacing",
        is_flag=True,
        help="Let each product keep only this file's fields, even if it is another catalog.",
    )
    @wraps(command)
    def with_options(key: str, text: tuple[str, ...], **given: Any) -> None:
        how = {name: given.pop(name) for name in ("language", "encoding", "sheet", "shop")}
        columns = ColumnChoice.typed(key, text) if key or text else None
        command(options=ReadOptions(columns=columns, **how), **given)

    return with_options


def takes_standard_output(out: Path, as_json: bool) -> bool:
    """If it does, the report goes to standard error."""
    same = out.exists() and os.path.samestat(out.stat(), os.fstat(sys.stdout.fileno()))
    if same and as_json and out != Path(os.devnull):
        raise click.UsageError("--json needs standard output: write the export to a file.")
    return same
