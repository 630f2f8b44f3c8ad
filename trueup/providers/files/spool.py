"""Values kept in a temporary file, so that memory does not grow with a catalog's text."""

import os
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import groupby
from operator import itemgetter
from typing import IO, Generic, TypeVar

import msgspec

from domain.errors import InputError
from trueup.providers.files.table import FileRow, FileTable

T = TypeVar("T")

_ENCODER = msgspec.msgpack.Encoder()
_BUFFER_BYTES = 1 << 16


class TemporaryFolderErrors(AbstractContextManager["TemporaryFolderErrors", None]):
    """Turns a failure to write a temporary file, inside its block, into a message."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            raise InputError(
                f"cannot write to the temporary folder {tempfile.tempdir or ''}: {error.strerror}. "
                "Make room there, or name another folder in TMPDIR"
            ) from None


using_temporary_folder = TemporaryFolderErrors()


def discard(file: IO[bytes]) -> None:
    """Close a temporary file, even one whose last bytes cannot be written."""
    with suppress(OSError):
        file.close()


class Spool(Generic[T]):
    """Append, then read any number of times. The file goes when the spool does."""

    def __init__(self, of: type[T]) -> None:
        with using_temporary_folder:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, discard, self._file)
        self._decode = msgspec.msgpack.Decoder(of).decode
        self._ends, self._unwritten = array("Q", [0]), bytearray()
        self._written = 0  # bytes

    def append(self, value: T) -> int:
        """Store the value, and return its index."""
        _ENCODER.encode_into(value, self._unwritten, -1)
        self._ends.append(self._written + len(self._unwritten))
        if not self._written or len(self._unwritten) > _BUFFER_BYTES:
            with using_temporary_folder:
                self._written += self._file.write(self._unwritten)
                self._file.flush()  # so that a full disk shows now, before anything is stored
            self._unwritten.clear()
        return len(self) - 1

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: int) -> T:
        start, end = self._ends[index], self._ends[index + 1]
        if start >= self._written:
            return self._decode(self._unwritten[start - self._written : end - self._written])
        return self._decode(os.pread(self._file.fileno(), end - start, start))

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))


def grouped(
    table: FileTable, rows: Iterable[FileRow], key_of: Callable[[FileRow], str | None]
) -> Iterator[tuple[str, list[FileRow]]]:
    """Yield each key with all of its rows, even if they are scattered through the file."""

    def keyed_rows() -> Iterator[tuple[str, FileRow]]:
        for row in rows:
            with table.problems:
                if key := key_of(row):
                    yield key, row

    # Each run of rows points at the key's run before it, so memory holds one number a key.
    runs: Spool[tuple[int | None, list[FileRow]]] = Spool(tuple[int | None, list[FileRow]])
    last_runs: dict[str, int] = {}
    for key, run in groupby(keyed_rows(), itemgetter(0)):
        last_runs[key] = runs.append((last_runs.get(key), [row for _, row in run]))
    for key, last_run in last_runs.items():
        found: list[FileRow] = []
        index: int | None = last_run
        while index is not None:
            index, earlier = runs[index]
            found += reversed(earlier)
        yield key, found[::-1]
