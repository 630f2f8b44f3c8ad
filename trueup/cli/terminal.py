"""What commands print: results on standard output, progress on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import date
from typing import TYPE_CHECKING

import click

from domain.wording import printable, utc_minute
from trueup.app.progress import Progress, unwatched

if TYPE_CHECKING:  # importing it would load both loops for every command
    from trueup.app.attention.alert import Alert

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
QUIET_BELOW = 1_000  # steps, of which a log is not told


def address_options(command: Callable[..., None]) -> Callable[..., None]:
    host_help = "Any other than loopback needs a user or TRUEUP_PASSWORD."
    host = click.option("--host", default="127.0.0.1", show_default=True, help=host_help)
    port = click.option("--port", default=8420, show_default=True, type=click.IntRange(1, 65535))
    return host(port(command))


def print_json(value: object) -> None:
    """Times and days become ISO 8601, and money a decimal string."""
    click.echo(json.dumps(value, default=_plain, ensure_ascii=False))


def print_lines(lines: Iterable[object], *, err: bool = False) -> None:
    for line in lines:
        click.echo(printable(line), err=err)


def print_answer(
    as_json: bool, record: object, lines: Iterable[object], *, err: bool = False
) -> None:
    """Print a command's result, for a script or for a person."""
    print_json(record) if as_json else print_lines(lines, err=err)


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
def progress(
    label: str, note: Callable[[], str] = str, *, in_a_log: bool = False
) -> Iterator[Progress]:
    """A bar on a terminal, with a `note` that shows life between its steps."""
    if not sys.stderr.isatty():
        yield _by_tenths(label) if in_a_log else unwatched
        return
    from tqdm import tqdm

    with tqdm(desc=label, unit="", leave=False, miniters=0, dynamic_ncols=True) as bar:

        def advance(done: int, total: int | None) -> None:
            bar.total = total
            bar.set_postfix_str(note(), refresh=False)
            if not bar.update(done - bar.n) and done == total:
                bar.refresh()

        yield advance


def _by_tenths(label: str) -> Progress:
    tenths = 0

    def report(done: int, total: int | None) -> None:
        nonlocal tenths
        if total and total > QUIET_BELOW and 10 * done // total > tenths:
            tenths = 10 * done // total
            click.echo(f"{label}: {10 * tenths}%", err=True)

    return report


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, date) else str(value)
