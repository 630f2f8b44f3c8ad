"""Loads resources with their text, and saves what events have made of their fields."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, Text, false, func, select

from domain.catalog.item import Item
from domain.catalog.resources import Format, Kind, Origin, SourceText
from domain.catalog.shops import shop_of
from domain.field.fields import Fields
from domain.field.states import NO_HOLDS, By, Hold, Line, State, Translation
from trueup.ledger.chunks import among, chunks
from trueup.ledger.translation import sentence_index, terms
from trueup.ledger.translation import status as status_rows
from trueup.ledger.translation.tables import resources, sources, sweep, translations
from trueup.ledger.translation.wordings import StoredWordings
from trueup.ledger.upsert import upsert_rows

STREAMED_AT_ONCE = 100
STORED = Translation.__struct_fields__
_LINES, _HOLDS = msgspec.json.Decoder(tuple[Line, ...]), msgspec.json.Decoder(dict[Hold, str])
_STATE_AT, _HOLDS_AT, _WHOLE_AT, _LINES_AT, _FINDINGS_AT = map(
    STORED.index, ("state", "holds", "whole", "lines", "findings")
)
# Several times quicker than calling the enums.
_state, _format, _kind, _origin = cache(State), cache(Format), cache(Kind), cache(Origin)
_shops = cache(msgspec.json.Decoder(dict[str, tuple[list[str], list[str]]]).decode)

_RESOURCES = select(
    *resources.c["id", "kind", "key", "origin", "status", "title", "category", "picture"],
    *(select(each).scalar_subquery() for each in sweep.c["skip_fields", "shops"]),
    func.coalesce(resources.c.digest, "") + func.coalesce(resources.c.changed_at.cast(Text), ""),
).where(among(resources.c.id, "ids"))
_SOURCES = (
    select(
        *sources.c["resource_id", "field", "fingerprint", "text", "format", "context", "reference"]
    )
    .where(among(sources.c.resource_id, "ids"))
    .order_by(sources.c.resource_id, sources.c.position)
)
_TRANSLATIONS = select(*translations.c["resource_id", "language", "field", *STORED]).where(
    among(translations.c.resource_id, "ids")
)
_IN_LANGUAGES = _TRANSLATIONS.where(among(translations.c.language, "languages"))
_SHOWN = _IN_LANGUAGES.with_only_columns(
    *translations.c["resource_id", "language", "field"],
    *translations.c["text", "state", "due", "holds", "engine", "suggestion"],
)


def load(
    connection: Connection,
    ids: Sequence[int],
    languages: Collection[str] | None = None,
    earlier: Iterable[Item] = (),
) -> list[Item]:
    """Load the items that still exist, in the order of `ids`. Give it one chunk at a time.

    Sources that have not changed since the `earlier` items were loaded are taken from those.
    """
    found, known, unknown = {}, {(item.id, item.stamp): item for item in earlier}, []
    rows: Sequence[Any] = connection.execute(_RESOURCES, {"ids": ids}).all()
    for id_, kind, key, origin, status, title, category, picture, skipped, shops, stamp in rows:
        found[id_] = item = Item(id_, _kind(kind), key, _origin(origin), status, title)
        item.category, item.picture, item.skip_fields = category, picture, skipped.splitlines()
        if own := _shops(shops).get(shop_of(key)):
            item.other_languages, item.skip_fields = own
        item.stamp = stamp
        if same := known.get((id_, stamp)):
            item.sources, item.fingerprints = same.sources, same.fingerprints
        else:
            unknown.append(id_)
    rows = connection.execute(_SOURCES, {"ids": unknown}).all() if unknown else ()
    for id_, name, fingerprint, text, format_, context, reference in rows:
        found[id_].sources[name] = SourceText(name, text, _format(format_), context, reference)
        found[id_].fingerprints[name] = fingerprint
    query = _TRANSLATIONS if languages is None else _IN_LANGUAGES
    rows = connection.execute(query, {"ids": found, "languages": languages}).all()
    for id_, language, name, *row in rows:
        row[_STATE_AT], row[_LINES_AT] = _state(row[_STATE_AT]), _LINES.decode(row[_LINES_AT])
        row[_WHOLE_AT] = row[_WHOLE_AT] and By(row[_WHOLE_AT])
        for at in (_HOLDS_AT, _FINDINGS_AT):
            row[at] = _HOLDS.decode(row[at]) if row[at] else NO_HOLDS
        found[id_].translations[language, name] = Translation(*row)
    return [found[id_] for id_ in ids if id_ in found]


def load_shown(
    connection: Connection, ids: Sequence[int], languages: Collection[str]
) -> list[Item]:
    """Load items, never to be saved, with only as much of each translation as an export shows."""
    found = {item.id: item for item in load(connection, ids, ())}
    rows: Any = connection.execute(_SHOWN, {"ids": found, "languages": languages}).all()
    for id_, language, name, text, state, due, holds, engine, suggestion in rows:
        holds = _HOLDS.decode(holds) if holds else NO_HOLDS
        found[id_].translations[language, name] = Translation(
            text, _state(state), due, holds, suggestion=suggestion, engine=engine
        )
    return list(found.values())


def stream(
    connection: Connection, ids: Iterable[int], languages: Collection[str] | None = None
) -> Iterator[Item]:
    for chunk in chunks(ids, STREAMED_AT_ONCE):
        yield from load(connection, chunk, languages)


def fields_of(
    connection: Connection, items: Sequence[Item], store: StoredWordings | None = None
) -> Fields:
    """Open the items' fields, to read them or to try events on them. Nothing is saved."""
    return Fields(items, terms.glossaries(connection), store or StoredWordings(connection))


def stream_fields(
    connection: Connection, ids: Iterable[int], languages: Collection[str] | None = None
) -> Iterator[tuple[Fields, Item]]:
    for chunk in chunks(ids, STREAMED_AT_ONCE):
        fields = fields_of(connection, load(connection, chunk, languages))
        yield from ((fields, item) for item in fields.items)


def save(
    connection: Connection, fields: Fields, now: datetime, languages: Collection[str] | None
) -> None:
    """Store the translations that changed, and keep the index and the counts in step."""
    by_id = {item.id: item for item in fields.items}
    changed = {place: by_id[place[0]].translations[place[1:]] for place in fields.originals}
    if changed:
        # Equal option values share their translation, so it is encoded once.
        distinct = {id(new): new for new in changed.values()}
        values = {id_: _values(new) for id_, new in distinct.items()}
        rows = [place + values[id(new)] for place, new in changed.items()]
        upsert_rows(connection, translations, ("resource_id", "language", "field", *STORED), rows)
        sentence_index.add(connection, fields.items, fields.glossaries)
        pairs = ((place[1], old, changed[place]) for place, old in fields.originals.items())
        sentence_index.count_pinned(connection, pairs)
    status_rows.refresh(connection, fields.items, now, languages)


def mentioning(
    connection: Connection, language: str, words: str, ids: Collection[int], *, in_sources: bool
) -> Iterator[tuple[int, str, str, str, str, tuple[Line, ...]]]:
    """Yield the resource, name, context, source, text and lines of fields that may hold the words.

    It looks for their longest run of ASCII letters, which entities and SQLite's cases spare.
    A field that is not by the sentence comes with no lines.
    """
    c, run = translations.c, max(re.split(r"[^A-Za-z0-9]", words), key=len)
    texts = (sources.c.text, c.text)
    found = select(c.resource_id, c.field, c.context, *texts, c.whole, c.lines).where(
        sources.c.resource_id == c.resource_id,
        sources.c.field == c.field,
        c.language == language,
        c.resource_id.in_(ids),
        c.fingerprint != "",
        c.text.icontains(run) | (sources.c.text.icontains(run) if in_sources else false()),
    )
    for id_, name, context, source, text, whole, lines in connection.execute(found).all():
        yield id_, name, context, source, text, _LINES.decode("[]" if whole else lines)


def _values(translation: Translation) -> tuple[Any, ...]:
    row = list(msgspec.structs.astuple(translation))
    for at in (_HOLDS_AT, _FINDINGS_AT):
        row[at] = msgspec.json.encode(row[at]).decode() if row[at] else None
    row[_LINES_AT] = msgspec.json.encode(translation.lines).decode()
    return tuple(row)
