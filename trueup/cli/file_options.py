"""The flags that say how to read a file."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from trueup.app.files import ColumnChoice, ReadOptions
from trueup.cli.selection import shop_option

Command = Callable[..., None]

encoding_option = click.option(
    "--encoding", default="", help="Such as windows-1250. Default: detected."
)
sheet_option = click.option(
    "--sheet", default="", help="The workbook's sheet. Default: the one that fits."
)


def catalog_options(command: Command) -> Command:
    """Add the flags for a catalog. The command gets `options` and `replacing`."""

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
    def with_options(
        *,
        language: str,
        key: str,
        text: tuple[str, ...],
        sheet: str,
        encoding: str,
        shop: str,
        **rest: Any,
    ) -> None:
        columns = ColumnChoice.typed(key, text) if key or text else None
        command(options=ReadOptions(language, encoding, sheet, columns, shop=shop), **rest)

    return with_options
