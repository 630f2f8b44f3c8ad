"""Writing translations to a file, whole or not at all."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import StrEnum
from hashlib import file_digest
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import TextIO

import msgspec

from domain.catalog.shops import bare, shop_of
from domain.errors import InputError
from domain.field.states import Entry, State
from trueup.providers.files import review_sheet, shopify_translations, tmx, wpml, xliff
from trueup.providers.files.units import OutgoingUnit

_ABANDONED_AFTER = timedelta(minutes=10)
_BUFFER_BYTES = 1 << 16
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_KEYS = ("kind", "key", "field", "language", "source", "translation", "state")
# Legal inside a JSON string, but some readers end a line at them.
_LINE_SEPARATORS = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    SHOPIFY = "shopify"
    XLSX = "xlsx"
    XLIFF = "xliff"
    TMX = "tmx"
    WPML = "wpml"
    WPML_ORIGINALS = "wpml-originals"


def write_export(
    entries: Iterable[Entry], path: Path, format: ExportFormat, source: str = "en"
) -> int:
    """Write the entries and return the number of rows. A failure leaves the old file as it was."""
    writers: dict[ExportFormat, Callable[[Iterable[Entry], TextIO], int]] = {
        ExportFormat.JSONL: _write_jsonl,
        ExportFormat.CSV: review_sheet.write,
        ExportFormat.SHOPIFY: shopify_translations.write,
        ExportFormat.XLSX: review_sheet.write_workbook,
        ExportFormat.WPML: lambda rows, file: wpml.write_translations(rows, file, source),
        ExportFormat.WPML_ORIGINALS: lambda rows, file: wpml.write_originals(rows, file, source),
    }
    with writing(path) as file:
        return writers[format](entries, file)


def write_sentences(
    units: Iterable[OutgoingUnit], path: Path, format: ExportFormat, source: str, target: str
) -> tuple[int, int]:
    """Write XLIFF or TMX, and count its units and words. Only XLIFF names one `target`."""
    with writing(path) as file:
        if format is ExportFormat.XLIFF:
            return xliff.write(units, file, source, target)
        return tmx.write(units, file, source)


def digest_of(path: Path) -> str | None:
    """Return the digest of the file at `path`, or None if an export there replaces nothing."""
    if _is_stream(path) or not path.exists() or not path.stat().st_size:
        return None
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _is_stream(path: Path) -> bool:
    return path.parent in _STREAM_FOLDERS or (path.exists() and not path.is_file())


def _write_jsonl(entries: Iterable[Entry], file: TextIO) -> int:
    count = 0
    for entry in entries:
        record = {name: getattr(entry, name) for name in _KEYS}
        record |= {"key": bare(entry.key), "shop": shop_of(entry.key)}
        if entry.state is State.REVIEW:
            record["note"] = entry.note
        if entry.suggestion:
            record["suggestion"] = entry.suggestion
        line = msgspec.json.encode(record).decode()
        for separator, escape in _LINE_SEPARATORS.items():
            line = line.replace(separator, escape)
        file.write(f"{line}\n")
        count += 1
    return count


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    try:
        with _replacing(path) as file:
            yield file
    except BrokenPipeError:
        raise  # the reader, such as `head`, closed the pipe on purpose
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    if _is_stream(path):
        with path.open("a", encoding="utf-8", newline="") as stream:
            yield stream
        return
    target = path.resolve()  # a link stays a link
    _remove_abandoned(target.parent)
    partial = target.with_name(f".trueup-{token_hex(6)}.partial")
    # The slow part goes to a file with no name, of which a killed process leaves nothing.
    with TemporaryFile(buffering=0, dir=target.parent) as data:
        with open(data.fileno(), "w", _BUFFER_BYTES, "utf-8", newline="", closefd=False) as file:
            yield file
        data.seek(0)
        try:
            with partial.open("xb") as copy:
                if target.exists():
                    shutil.copymode(target, partial)
                shutil.copyfileobj(data, copy)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _remove_abandoned(folder: Path) -> None:
    """Remove what an export left that was killed in its last moment."""
    for partial in folder.glob(".trueup-*.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER.total_seconds():
                partial.unlink()
