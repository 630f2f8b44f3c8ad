"""What commands print: results on standard output, progress on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

import click

from domain.wording import printable, utc_minute
from trueup.app.progress import Progress, unwatched

if TYPE_CHECKING:  # importing it would load both loops for every command
    from trueup.app.attention.alert import Alert

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def address_options(command: Callable[..., None]) -> Callable[..., None]:
    host_help = "Any other than loopback needs a user or TRUEUP_PASSWORD."
    host = click.option("--host", default="127.0.0.1", show_default=True, help=host_help)
    port = click.option("--port", default=8420, show_default=True, type=click.IntRange(1, 65535))
    return host(port(command))


def print_json(value: object) -> None:
    """Times and days become ISO 8601, and money a decimal string."""
    click.echo(json.dumps(value, default=_plain, ensure_ascii=False))


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    for line in lines:
        click.echo(printable(line), err=err)


def print_attention(entries: Sequence["Alert"]) -> None:
    print_lines(["Needs attention:" if entries else "Nothing needs attention."])
    for entry in entries:
        first, *effects = entry.lines
        since = [f"Since {utc_minute(entry.since)}."] if entry.since else []
        more = (f"    {line}" for line in (*effects, entry.advice, *since))
        print_lines([f"  {entry.code}: {first}", *more])


def print_table(rows: Iterable[Sequence[object]], align: str = "") -> None:
    """`align` has a `<` or `>` for each column; the default is left."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        columns = zip(row, align.ljust(len(row), "<"), widths, strict=True)
        click.echo("  ".join(f"{cell:{side}{width}}" for cell, side, width in columns).rstrip())


@contextmanager
def progress(label: str, note: Callable[[], str] = str) -> Iterator[Progress]:
    """A bar, on a terminal only. The `note` beside it shows life between its steps."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = (*Bar.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[note]}"))
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None, note="")
        yield lambda done, total: bar.update(task, completed=done, total=total, note=note())


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
