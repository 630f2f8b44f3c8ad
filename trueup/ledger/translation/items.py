"""Loads resources with their text, and is the one way to change a translation."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, Select, and_, bindparam, select

from domain.catalog.item import Item
from domain.catalog.resources import Format, Kind, Origin, SourceText
from domain.field.states import Author, Hold, Translation
from domain.translation.item_checks import hold_unfit
from domain.translation.lines import Line
from domain.translation.transitions import remembering_old_text
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Database
from trueup.ledger.translation import sentence_index
from trueup.ledger.translation import status as status_rows
from trueup.ledger.translation.tables import resources, sources, sweep, translations
from trueup.ledger.upsert import upsert_columns

STREAMED_AT_ONCE = 100
STORED = Translation.__struct_fields__
_LINES = msgspec.json.Decoder(tuple[Line, ...])
_AUTHOR_AT, _HOLD_AT, _LINES_AT = map(STORED.index, ("author", "hold", "lines"))
# Several times quicker than calling the enums.
_author, _format, _kind, _origin = cache(Author), cache(Format), cache(Kind), cache(Origin)

_RESOURCES = select(
    *resources.c["id", "kind", "key", "origin", "status", "title", "category", "picture"],
    select(sweep.c.skip_fields).scalar_subquery(),
).where(resources.c.id.in_(bindparam("ids")))
_SOURCES = (
    select(
        *sources.c["resource_id", "field", "fingerprint", "text", "format", "context", "reference"]
    )
    .where(sources.c.resource_id.in_(bindparam("ids")))
    .order_by(sources.c.resource_id, sources.c.position)
)
_PLACE = select(*translations.c["resource_id", "language", "field"]).where(
    translations.c.resource_id.in_(bindparam("ids"))
)
_WHOLE = _PLACE.add_columns(*translations.c[STORED])
# Most text is a machine's, with nothing held, redone or suggested. Its source decides its state.
_IS_PLAIN = and_(
    translations.c.author == Author.MACHINE,
    translations.c.hold.is_(None),
    translations.c.suggestion.is_(None),
    ~translations.c.redo,
)
_PLAIN = _PLACE.add_columns(*translations.c["text", "fingerprint"]).where(_IS_PLAIN)
_NOT_PLAIN = _WHOLE.where(~_IS_PLAIN)


def load(
    connection: Connection, ids: Sequence[int], languages: Collection[str] | None = None
) -> list[Item]:
    """Load the items that still exist, in the order of `ids`. Give it one chunk at a time."""
    return _load(connection, ids, languages, _WHOLE)


def stream(
    connection: Connection, ids: Iterable[int], languages: Collection[str] | None = None
) -> Iterator[Item]:
    for chunk in chunks(ids, STREAMED_AT_ONCE):
        yield from load(connection, chunk, languages)


def stream_for_export(
    database: Database, ids: Iterable[int], languages: Collection[str]
) -> Iterator[Item]:
    """Yield items, never to be saved, with their text and only what its states follow from."""
    for chunk in chunks(ids, STREAMED_AT_ONCE):
        with database.snapshot() as connection:  # or a row that changes could miss both queries
            found = {item.id: item for item in _load(connection, chunk, languages, _NOT_PLAIN)}
            theirs = {"ids": list(found), "languages": list(languages)}
            plain = connection.execute(_in_languages(_PLAIN), theirs).all()
        for id_, language, name, text, source in plain:
            found[id_].translations[language, name] = Translation(text, Author.MACHINE, source)
        yield from found.values()


@contextmanager
def editing(
    connection: Connection,
    ids: Sequence[int],
    now: datetime,
    languages: Collection[str] | None = None,
) -> Iterator[list[Item]]:
    """Set entries in the items' `translations`: they are saved, and the status rows follow."""
    found = load(connection, ids, languages)
    with saving(connection, found, now, languages):
        yield found


@contextmanager
def saving(
    connection: Connection,
    items: Sequence[Item],
    now: datetime,
    languages: Collection[str] | None = None,
) -> Iterator[None]:
    """Like `editing`, for items that this transaction has already loaded."""
    originals = [dict(item.translations) for item in items]
    yield
    for item in items:
        hold_unfit(item)
    changed = []
    for item, original in zip(items, originals, strict=True):
        # A live shop is watched, so an earlier text there is one that a person put back.
        live = item.origin.live
        for place, new in item.translations.items():
            if new is not (old := original.get(place)) and new != old:
                kept = new if live else remembering_old_text(old, new)
                changed.append((item.id, *place, *msgspec.structs.astuple(kept)))
    if changed:
        upsert_columns(connection, translations, _columns(changed))
        sentence_index.add(connection, items)
    status_rows.refresh(connection, items, now, languages)


def mentioning(
    connection: Connection, language: str, words: str, after: int, last: int
) -> Iterator[tuple[int, str, str, str, tuple[Line, ...] | None]]:
    """Yield the resource, name, context, text and lines of each field that may hold the words.

    It looks for their longest run of ASCII letters, which entities and SQLite's cases spare.
    """
    c, run = translations.c, max(re.split(r"[^A-Za-z0-9]", words), key=len)
    found = (
        select(c.resource_id, c.field, sources.c.context, c.text, c.lines)
        .join(sources, (sources.c.resource_id == c.resource_id) & (sources.c.field == c.field))
        .where(c.language == language, c.text.icontains(run))
        .where(*(table.c.resource_id.between(after + 1, last) for table in (translations, sources)))
    )
    for id_, name, context, text, lines in connection.execute(found).all():
        yield id_, name, context, text, lines and _LINES.decode(lines)


def _columns(rows: Sequence[tuple[Any, ...]]) -> dict[str, Sequence[Any]]:
    names = ("resource_id", "language", "field", *STORED)
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    encode = msgspec.json.encode
    lines = [None if each is None else encode(each).decode() for each in columns["lines"]]
    return {**columns, "lines": lines}


@cache
def _in_languages(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    return query.where(translations.c.language.in_(bindparam("languages")))


def _load(
    connection: Connection,
    ids: Sequence[int],
    languages: Collection[str] | None,
    translated: Select[*tuple[Any, ...]],
) -> list[Item]:
    found = {}
    rows: Sequence[Any] = connection.execute(_RESOURCES, {"ids": ids}).all()
    for id_, kind, key, origin, status, title, category, picture, skipped in rows:
        found[id_] = item = Item(id_, _kind(kind), key, _origin(origin), status, title)
        item.category, item.picture, item.skip_fields = category, picture, skipped.splitlines()
    theirs: dict[str, object] = {"ids": list(found)}
    rows = connection.execute(_SOURCES, theirs).all()
    for id_, name, fingerprint, text, format_, context, reference in rows:
        found[id_].sources[name] = SourceText(name, text, _format(format_), context, reference)
        found[id_].fingerprints[name] = fingerprint
    if languages is not None:
        translated, theirs["languages"] = _in_languages(translated), list(languages)
    for id_, language, name, *stored in connection.execute(translated, theirs).all():
        stored[_AUTHOR_AT] = _author(stored[_AUTHOR_AT])
        stored[_HOLD_AT] = stored[_HOLD_AT] and Hold(stored[_HOLD_AT])
        stored[_LINES_AT] = stored[_LINES_AT] and _LINES.decode(stored[_LINES_AT])
        found[id_].translations[language, name] = Translation(*stored)
    return [found[id_] for id_ in ids if id_ in found]
