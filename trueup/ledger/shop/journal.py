"""Notices that the ledger was restored from a backup, and finds the text that it has forgotten.

The home has a count of the writes to the shop, and a journal of the last text written to each
field. A deleted resource's rows stay, since it may return with that text. Where the journal lacks
some writes, as on a new machine, text that may be ours waits for a person.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path

import msgspec
import structlog
from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import Resource, fingerprint
from domain.clock import is_recent
from domain.field.snapshots import Snapshot
from domain.shop.progress import Progress
from domain.shop.texts import Forgotten, LanguageField

log = structlog.get_logger()

COUNT_FILE, TEXTS_FILE = "shop-writes", "shop-writes.db"
_CREATE = "CREATE TABLE IF NOT EXISTS writes (place INTEGER PRIMARY KEY, number INTEGER, text BLOB)"
_WRITTEN_AFTER = "SELECT text FROM writes WHERE place = ? AND number > ?"
# A ledger that read the shop this lately is in use by another machine, and is no backup.
IN_USE = timedelta(seconds=10)
SECONDS_TO_SAVE = 2


class Count(msgspec.Struct):
    writes: int  # as `Progress.writes`
    whole_after: int  # the journal has every write after this one
    saved_at: float = 0  # a file that is younger than this is a copy, perhaps an old one


class Journal:
    """What one sync knows from outside the ledger. A home that cannot be written stops nothing."""

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, Count(0, 0)
        self._saved: tuple[int, int] | None = None

    def notice_restore(self, progress: Progress, now: datetime, *, publish: bool) -> None:
        """Have the shop read again if it has, or may have, writes that `progress` lacks."""
        count, is_original = self._read()
        known, read_at = progress.writes, progress.read_at
        if is_original:
            self._saved = count.writes, count.whole_after
            unsure = count.writes > known and count.whole_after > known
        else:
            unsure = bool((known or publish) and read_at and not is_recent(read_at, now, IN_USE))
        if unsure or count.writes > known:
            log.warning("shop.restore_noticed", journal_is_whole=not unsure)
            progress.note_restore(unsure=unsure)
        progress.writes = max(known, count.writes)
        has_all = is_original and count.writes >= known
        self._count = Count(progress.writes, count.whole_after if has_all else progress.writes)

    def save_count(self, progress: Progress) -> None:
        """Call it once the ledger has `progress`, so that the file is never ahead by itself."""
        count = self._count
        count.writes, count.saved_at = progress.writes, time.time()
        if self._saved != (count.writes, count.whole_after):
            with suppress(OSError):
                self._path.mkdir(parents=True, exist_ok=True)
                (self._path / COUNT_FILE).write_bytes(msgspec.json.encode(count))
                self._saved = count.writes, count.whole_after

    def add(self, progress: Progress, written: Iterable[tuple[Item, LanguageField]]) -> None:
        """Note these fields as written by the latest batch."""
        encode = msgspec.json.Encoder().encode
        rows = [
            (_id(item, place), progress.writes, encode(Snapshot.of(item.translations[place])))
            for item, place in written
        ]
        try:
            with self._opened() as file:
                file.executemany("INSERT OR REPLACE INTO writes VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            log.warning("shop.journal_failed", error=str(error))
            self._count.whole_after = progress.writes
            self.save_count(progress)

    def forgotten(self, progress: Progress, found: Sequence[Resource]) -> Forgotten:
        """Return the texts among `found` that were written since the backup."""
        if not (restore := progress.restore):
            return {}
        found = [each for each in found if progress.is_restoring(each.kind, each.key)]
        ours: dict[tuple[str, str], dict[LanguageField, Snapshot]] = defaultdict(dict)
        try:
            with self._opened() as file:
                for each, held in ((it, text) for it in found for text in it.translations):
                    place = held.language, held.field
                    for (row,) in file.execute(_WRITTEN_AFTER, (_id(each, place), restore.writes)):
                        written = msgspec.json.decode(row, type=Snapshot)
                        if written.published == fingerprint(held.text):
                            ours[each.kind, each.key][place] = replace(written, text=held.text)
        except sqlite3.Error as error:
            log.warning("shop.journal_failed", error=str(error))
            restore.unsure = True
            return {}
        return ours

    def _read(self) -> tuple[Count, bool]:
        """Return the count, and whether it is the very file that trueup saved."""
        try:
            file = self._path / COUNT_FILE
            count = msgspec.json.decode(file.read_bytes(), type=Count)
            is_original = abs(file.stat().st_ctime - count.saved_at) < SECONDS_TO_SAVE
        except (OSError, msgspec.DecodeError):
            return Count(0, 0), False
        if not (self._path / TEXTS_FILE).exists():
            count.whole_after = count.writes
        return count, is_original

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path / TEXTS_FILE)) as file, file:
            file.execute(_CREATE)
            yield file


def _id(resource: Item | Resource, place: LanguageField) -> int:
    name = "\0".join([resource.kind, resource.key, *place])
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)
