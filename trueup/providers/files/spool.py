"""Values kept in a temporary file, so that memory does not grow with a catalog's text."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import groupby
from operator import itemgetter
from typing import IO, Generic, TypeVar

import msgspec

from domain.errors import InputError
from trueup.providers.files.table import FileRow, FileTable

T = TypeVar("T")

_LENGTH_BYTES = 4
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
        self._decoder = msgspec.msgpack.Decoder(of)
        self._size, self._unwritten = 0, bytearray()

    def append(self, value: T) -> int:
        """Store the value, and return the offset that `read` takes."""
        offset, data = self._size, msgspec.msgpack.encode(value)
        self._unwritten += len(data).to_bytes(_LENGTH_BYTES) + data
        self._size += _LENGTH_BYTES + len(data)
        if not offset or len(self._unwritten) > _BUFFER_BYTES:
            with using_temporary_folder:
                self._file.write(self._unwritten)
                self._file.flush()  # so that a full disk shows now, before anything is stored
            self._unwritten.clear()
        return offset

    def read(self, offset: int) -> T:
        return self._decoder.decode(self._data(offset))

    def __iter__(self) -> Iterator[T]:
        offset = 0
        while offset < self._size:
            data = self._data(offset)
            offset += _LENGTH_BYTES + len(data)
            yield self._decoder.decode(data)

    def _data(self, offset: int) -> bytes:
        length = int.from_bytes(self._bytes(offset, _LENGTH_BYTES))
        return self._bytes(offset + _LENGTH_BYTES, length)

    def _bytes(self, offset: int, length: int) -> bytes:
        if (at := offset - self._size + len(self._unwritten)) >= 0:
            return bytes(self._unwritten[at : at + length])
        return os.pread(self._file.fileno(), length, offset)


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
        offset: int | None = last_run
        while offset is not None:
            offset, earlier = runs.read(offset)
            found += reversed(earlier)
        yield key, found[::-1]
