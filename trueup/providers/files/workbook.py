"""Reads a workbook's sheets as CSV text.

The parser holds a sheet as one block of memory, so a single stray cell far out, or a zip bomb,
would end the process. It therefore runs in a process of its own, with limits.
"""

import errno
import io
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from domain.errors import InputError
from trueup.providers.files.csv_rows import SAVE_AS_CSV, TextFile
from trueup.providers.files.spool import discard, using_temporary_folder

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEETS = 200
SLICE_BYTES = 32_000_000  # of a sheet's XML, which the parser is given at a time

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_CONVERTER = Path(__file__).with_name("workbook_to_csv.py")
_UNREADABLE, _NO_ROOM = 3, 4  # the converter's exit statuses


def is_workbook(file: BinaryIO) -> bool:
    start = file.read(4)
    file.seek(0)
    return start in _SIGNATURES


@contextmanager
def sheets(file: BinaryIO, name: str) -> Iterator[dict[str, TextFile]]:
    """Give each visible sheet by its name, in a temporary file that lasts for the block."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_large(name)
    with ExitStack() as stack:
        with using_temporary_folder:
            found = _convert(file, name, stack)
        yield {
            sheet: TextFile(io.TextIOWrapper(text, "utf-8", newline=""))
            for sheet, text in found.items()
        }


def _convert(file: BinaryIO, name: str, stack: ExitStack) -> dict[str, IO[bytes]]:
    found: dict[str, IO[bytes]] = {}
    command = [sys.executable, "-P", str(_CONVERTER), str(SLICE_BYTES)]
    with subprocess.Popen(
        command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as converter:
        size = 0
        for line in converter.stdout or ():
            if (size := size + len(line)) > MAX_UNPACKED_BYTES or len(found) > MAX_SHEETS:
                converter.kill()
                raise _too_large(name)
            if line.startswith(b"\0"):
                if (sheet := line[1:-1].decode()) not in found:
                    found[sheet] = TemporaryFile()  # noqa: SIM115
                    stack.callback(discard, found[sheet])
            else:
                found[sheet].write(line)
    if converter.returncode == _NO_ROOM:
        raise OSError(errno.ENOSPC, "it is full")
    if converter.returncode == _UNREADABLE:
        raise InputError(f"{name} is no workbook, is damaged or has a password: {SAVE_AS_CSV}")
    if converter.returncode:
        raise InputError(
            f"{name} is too large for 3 GB of memory, or has cells far outside its table: "
            f"{SAVE_AS_CSV}, which needs far less"
        )
    for finished in found.values():
        finished.seek(0)
    return found


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} is too large when unpacked. The limits are {MAX_UNPACKED_BYTES // 10**6:,} MB "
        f"and {MAX_SHEETS} sheets: split it"
    )
