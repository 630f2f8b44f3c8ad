"""People's wordings, and the changes that they came in. Rows are only ever added."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import structs
from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from domain.catalog.resources import Kind
from domain.field.states import Hold
from domain.field.wordings import BETWEEN_SENTENCES, Change, Place, Said, Via, Wording, inherited
from domain.sweep.engine import Pairs
from trueup.ledger.chunks import among, chunks
from trueup.ledger.translation import sweep_record
from trueup.ledger.translation.tables import changes, sentences, wordings
from trueup.ledger.upsert import upsert

c = wordings.c
MOST_EXAMPLES = 200

_ALL = select(wordings, changes.c.undone_by).outerjoin_from(wordings, changes)
_IN_LANGUAGE = c.language == bindparam("language")
_ANY = select(c.id).where(_IN_LANGUAGE).limit(1)
_SHARED = _ALL.where(_IN_LANGUAGE, among(c.key, "values"), c.everywhere)
_MADE_IN = _ALL.where(_IN_LANGUAGE, among(c.resource_key, "values"))
_COUNTS = changes.c.undone_by.is_(None)
_BY_PEOPLE = (c.everywhere == True, c.said != Said.FOUND, _COUNTS, c.shop == "")  # noqa: E712
_IS_OFFER = (c.said == Said.FOUND) & c.everywhere & c.field.is_not(None)
_RECENT = (
    select(c.source, c.text, c.replaced)
    .outerjoin_from(wordings, changes)
    .where(_IN_LANGUAGE, c.said == Said.WRITTEN, *_BY_PEOPLE)
    .order_by(c.id.desc())
    .limit(MOST_EXAMPLES)
)


class StoredWordings:
    """A `WordingStore` for one transaction. `unsaved` are those that a dry run would have added."""

    def __init__(self, connection: Connection, unsaved: Sequence[Wording] = ()) -> None:
        self._connection, self._unsaved = connection, unsaved
        self._has_any: dict[str, bool] = {}

    def has_any(self, language: str) -> bool:
        if language not in self._has_any:
            first = self._connection.scalar(_ANY, {"language": language})
            inherits = language in self._parents
            self._has_any[language] = inherits or bool(self._unsaved) or first is not None
        return self._has_any[language]

    @cached_property
    def _parents(self) -> dict[str, str]:
        return dict(sweep_record.read(self._connection).inherit)

    def last_id(self) -> int:
        last = self._unsaved[-1].id if self._unsaved else 0
        return last or self._connection.scalar(select(func.max(c.id))) or 0

    def find(
        self, language: str, sentences: Collection[int], keys: Collection[str]
    ) -> Iterator[Wording]:
        if parent := self._parents.get(language):
            yield from inherited(self.find(parent, sentences, keys), language)
        for query, wanted in ((_SHARED, sentences), (_MADE_IN, keys)):
            for chunk in chunks(wanted, 2_000):
                rows = self._connection.execute(query, {"language": language, "values": chunk})
                yield from map(_wording, rows.all())
        yield from (
            each
            for each in self._unsaved
            if each.key in sentences or (each.place and each.place.key in keys)
            if each.language == language
        )


def add(
    connection: Connection, said: Sequence[Wording], change: Change | None, now: datetime
) -> None:
    """Store wordings as part of a change. What a shop has is part of one if it replaces text."""
    found = (it for it in said if it.said is Said.FOUND and not it.everywhere)
    replaced = {(it.language, it.place) for it in found if it.replaced}

    def is_part(it: Wording) -> bool:
        is_news = it.said is not Said.FOUND or (it.language, it.place) in replaced
        return change is not None and (is_news or change.via is not Via.SHOP)

    listed = [each for each in said if is_part(each) and each.is_listed]
    if change and listed:
        languages = {*filter(None, change.language.split(",")), *(it.language for it in listed)}
        change.language = ",".join(sorted(languages))
        change.sentences += count_sentences(listed)
        record(connection, change, now)
    rows = [_row(each, change.id if change and is_part(each) else None, now) for each in said]
    upsert(connection, wordings, rows)


def count_sentences(said: Iterable[Wording]) -> int:
    return sum(
        it.source.count(BETWEEN_SENTENCES) + 1 if it.said is Said.READ else it.said is not Said.KEPT
        for it in said
    )


def record(connection: Connection, change: Change, now: datetime) -> None:
    """Store a new change and give it its id, or bring a stored one's size up to date."""
    if change.id is None:
        change.at = now
        row = {name: value for name, value in asdict(change).items() if name != "id"}
        change.id = connection.scalar(changes.insert().values(row).returning(changes.c.id))
    else:
        size = {"language": change.language, "sentences": change.sentences}
        connection.execute(changes.update().where(changes.c.id == change.id).values(size))


def set_undone(connection: Connection, id_: int | None, by: int | None) -> None:
    connection.execute(changes.update().where(changes.c.id == id_).values(undone_by=by))


def changes_among(connection: Connection, ids: Collection[int]) -> dict[int, Change]:
    found = latest_changes(connection, changes.c.id.in_(ids))
    return {each.id: each for each in found if each.id}


def latest_changes(
    connection: Connection, *where: ColumnElement[bool], skip: int = 0, most: int | None = None
) -> list[Change]:
    found = select(changes).where(*where).order_by(changes.c.id.desc()).offset(skip).limit(most)
    return [replace(Change(**row._asdict()), via=Via(row.via)) for row in connection.execute(found)]


def in_language(language: str) -> ColumnElement[bool]:
    return ("," + changes.c.language + ",").contains(f",{language},")


def of_change(
    connection: Connection, id_: int, language: str | None, skip: int, most: int
) -> list[Wording]:
    found = _ALL.where(c.change == id_, c.said != Said.KEPT, ~_IS_OFFER)
    found = found.where(c.language + "" == language) if language else found  # by the other index
    return list(map(_wording, connection.execute(found.order_by(c.id).offset(skip).limit(most))))


def shared(connection: Connection, language: str) -> Iterator[Wording]:
    """Yield people's last word on each sentence, for every field."""
    last = select(func.max(c.id)).outerjoin_from(wordings, changes).group_by(c.key, c.context)
    last = last.where(c.language == language, *_BY_PEOPLE)
    found = _ALL.where(c.id.in_(last), c.text.is_not(None)).order_by(c.id)
    return map(_wording, connection.execute(found.execution_options(yield_per=1_000)))


def examples(connection: Connection, language: str) -> Pairs:
    """Return the latest corrections, to show to a language model."""
    last: dict[str, str | None] = {}
    for source, text, old in connection.execute(_RECENT, {"language": language}):
        last.setdefault(source, text if text != old else None)
    return tuple((source, text) for source, text in last.items() if text)


def by_reach(
    connection: Connection,
    language: str,
    corrected: bool,
    skip: int,
    most: int,
    *only: ColumnElement[bool],
) -> list[int]:
    """List the sentences that people have or have not corrected, the most shared first."""
    s, ours = sentences.c, (c.language == language, *_BY_PEOPLE)
    its = (c.key == func.coalesce(s.key, s.id), c.context.is_(None) | (c.context == s.context))
    last = select(c.text).outerjoin_from(wordings, changes).where(*ours, *its)
    text = last.order_by(c.id.desc()).limit(1).scalar_subquery()
    found = select(s.id).where(text.is_not(None) if corrected else text.is_(None), *only)
    if corrected:
        keys = select(c.key).outerjoin_from(wordings, changes).where(*ours)
        found = found.where(s.id.in_(keys) | s.key.in_(keys))
    page = found.order_by(s.reach.desc(), s.id.desc()).offset(skip).limit(most)
    return list(connection.scalars(page))


def _row(wording: Wording, change: int | None, now: datetime) -> dict[str, object]:
    row = structs.asdict(wording)
    del row["place"], row["undone_by"]
    kind, key, name = wording.place or (None, None, None)
    return row | {
        "change": change,
        "at": wording.at or now,
        "resource_kind": kind,
        "resource_key": key,
        "field": name,
    }


def _wording(row: Row[Any]) -> Wording:
    values = row._asdict()
    kind, key, name = map(values.pop, ("resource_kind", "resource_key", "field"))
    values |= {"said": Said(row.said), "hold": row.hold and Hold(row.hold)}
    return Wording(place=kind and Place(Kind(kind), key, name), **values)
