"""The last text written to each of a live shop's fields, in a file of its own in the home.

A restored ledger has forgotten its later writes, and this has not. A deleted resource's rows stay,
since it may return with that text. Calls raise `sqlite3.Error`.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import Resource, fingerprint
from domain.field.snapshots import Snapshot
from domain.shop.texts import LanguageField

FILE_NAME = "shop-writes.db"
_CREATE = "CREATE TABLE IF NOT EXISTS writes (place INTEGER PRIMARY KEY, number INTEGER, text BLOB)"


def add(home: Path, number: int, written: Iterable[tuple[Item, LanguageField]]) -> None:
    """Note these fields as written by the batch that has this `Progress.writes`."""
    rows = [
        (_id(item, place), number, msgspec.json.encode(Snapshot.of(item.translations[place])))
        for item, place in written
    ]
    with _opened(home) as file:
        file.executemany("INSERT OR REPLACE INTO writes VALUES (?, ?, ?)", rows)


def written_after(
    home: Path, number: int, found: Sequence[Resource]
) -> dict[tuple[str, str], dict[LanguageField, Snapshot]]:
    """Return, by kind and key, the texts among `found` that a later batch than `number` wrote."""
    ours: dict[tuple[str, str], dict[LanguageField, Snapshot]] = {}
    query = "SELECT text FROM writes WHERE place = ? AND number > ?"
    with _opened(home) as file:
        for resource, held in ((each, text) for each in found for text in each.translations):
            place = held.language, held.field
            for (stored,) in file.execute(query, (_id(resource, place), number)):
                written = msgspec.json.decode(stored, type=Snapshot)
                if written.published == fingerprint(held.text):
                    its = ours.setdefault((resource.kind, resource.key), {})
                    its[place] = replace(written, text=held.text)
    return ours


def _id(resource: Item | Resource, place: LanguageField) -> int:
    name = "\0".join([resource.kind, resource.key, *place])
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


@contextmanager
def _opened(home: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(home / FILE_NAME)) as file, file:
        file.execute(_CREATE)
        yield file
