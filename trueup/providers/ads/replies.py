"""Reads what ad networks send: errors, and reports of any length, a little at a time."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from io import BufferedIOBase, TextIOWrapper
from operator import itemgetter
from typing import IO, Any

import ijson
import msgspec

from domain.errors import ProviderError, Refused
from domain.spend.values import AccountTotal, CampaignDay, Part, to_count, to_micros, to_sales
from trueup.providers.http import Shape

LARGEST_ROW = 2**20
LARGEST_FILE = 4 * 2**30
# The parser's memory grows with the square of the depth, so brackets are counted before it runs.
MOST_BRACKETS = 2_000
CHUNK = 2**13

Cell = Decimal | str | float | None


def parsed(content: bytes | str, shape: type[Shape]) -> Shape | None:
    """Return None for anything but JSON of this shape, such as a proxy's page."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(content, type=shape, strict=False)
    return None


def wait_of(seconds: str | float) -> timedelta | None:
    with suppress(ValueError, OverflowError):
        return timedelta(seconds=max(float(seconds), 0)) or None
    return None


def json_items(file: BufferedIOBase, *paths: str) -> Iterator[Any]:
    """Yield the values at `paths`, in ijson's notation. Each path costs a reading of its own."""
    found = ijson.sendable_list()
    parsers = [ijson.items_coro(found, path) for path in paths]
    size = brackets = 0  # since the last chunk that ended a value
    try:
        chunk = file.read(CHUNK)
        # Any other JSON value has no items either, and would pass for zero spend.
        if not chunk.lstrip().startswith(b"["):
            raise ValueError
        while chunk:
            size += len(chunk)
            brackets += chunk.count(b"[") + chunk.count(b"{")
            if size > LARGEST_ROW or brackets > MOST_BRACKETS or file.tell() > LARGEST_FILE:
                raise Refused("the report, or one row of it, is too large or too deeply nested")
            for parser in parsers:
                parser.send(chunk)
            if found:
                yield from found
                found.clear()
                size = brackets = 0
            chunk = file.read(CHUNK)
        for parser in parsers:
            parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError):
        raise ProviderError("the report is cut off, or is not a JSON array") from None


def shaped(items: Iterable[Any], shape: type[Shape], *, strict: bool) -> Iterator[Shape]:
    try:
        yield from (msgspec.convert(item, shape, strict=strict) for item in items)
    except ValueError as error:
        raise _wrong(error) from None


def csv_cells(file: IO[bytes], columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield each line's cells, in the order of `columns`."""
    text = TextIOWrapper(file, encoding="utf-8-sig", newline="")
    lines = filter(None, csv.reader(text, strict=True))
    try:
        header = next(lines, [])
        if absent := [name for name in columns if name not in header]:
            raise ValueError(f"it has no column {absent[0]}")
        cells = itemgetter(*map(header.index, columns))
        for line in lines:
            if len(line) != len(header):
                raise ValueError("it lacks cells, or has too many")
            yield cells(line)
    except (csv.Error, ValueError) as error:
        raise _wrong(error) from None


def campaign_day(
    part: Part, day: date | str, about: Sequence[str | int | None], figures: Sequence[Cell]
) -> CampaignDay:
    """`about` is its id, name, status and currency. The figures are in a CampaignDay's order."""
    id, name, status, currency = ["" if each is None else str(each) for each in about]
    try:
        cost, sales, counts = _number(figures[0]), _number(figures[1]), map(_count, figures[2:])
        money = None if cost is None else to_micros(cost), to_sales(sales) if sales else 0
        return CampaignDay(part, _day(day), id, name, status, currency, *money, *counts)
    except (ValueError, ArithmeticError) as error:
        raise _wrong(error) from None


def account_total(part: Part, day: date | str, spend: Cell) -> AccountTotal:
    try:
        return AccountTotal(part, _day(day), to_micros(_number(spend) or Decimal()))
    except (ValueError, ArithmeticError) as error:
        raise _wrong(error) from None


def _day(cell: date | str) -> date:
    return cell if isinstance(cell, date) else date.fromisoformat(cell)


def _number(cell: Cell) -> Decimal | None:
    """A figure that does not apply is absent, empty, or dashes."""
    if cell is None or isinstance(cell, Decimal):
        return cell
    return Decimal(str(cell)) if str(cell).strip("-") else None


def _count(cell: Cell) -> int:
    return cell if isinstance(cell, int) else to_count(_number(cell) or Decimal())


def _wrong(error: Exception) -> ProviderError:
    why = "a figure is no number" if isinstance(error, ArithmeticError) else str(error)
    return ProviderError(f"a row of the report is wrong: {why:.100}")
