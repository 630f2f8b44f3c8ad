"""Every change that a person made to a translation. Those marked current apply to every field."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields

from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from domain.field.cut_field import Unit
from domain.sweep.engine import Pairs
from domain.translation.changes import PERSON, SHOP, Change, Place
from domain.translation.lines import By
from domain.translation.merging import Remembered, Shared
from trueup.ledger.chunks import chunks
from trueup.ledger.translation.tables import corrections, sentences

c = corrections.c
MOST_EXAMPLES = 200

_NAMES = tuple(field.name for field in fields(Change))
_CHANGES = select(*c[_NAMES])
_IN_LANGUAGE = c.language == bindparam("language")
_ANY = select(c.id).where(_IN_LANGUAGE).limit(1)
_CURRENT = _CHANGES.where(_IN_LANGUAGE, c.sentence_id.in_(bindparam("ids")), c.current)
_EXAMPLES = (
    select(c.source, c.text)
    .where(_IN_LANGUAGE, c.author == PERSON, c.current)
    .where(c.text.is_not(None), c.text.is_distinct_from(c.replaced))
    .order_by(c.id.desc())
    .limit(MOST_EXAMPLES)
)


def current(connection: Connection, language: str, ids: Iterable[int]) -> dict[int, Change]:
    """Return the last word on each sentence. Its text is None if it was given back."""
    return {
        row.sentence_id: Change(**row._mapping)
        for chunk in chunks(ids, 2_000)
        for row in connection.execute(_CURRENT, {"language": language, "ids": chunk})
    }


def has_any(connection: Connection, language: str) -> bool:
    return connection.scalar(_ANY, {"language": language}) is not None


def shared(connection: Connection, language: str, units: Iterable[Unit]) -> Shared:
    """Return what people or the shop gave these sentences. A person's beats the shop's."""
    if not has_any(connection, language):
        return {}
    keys = {unit.id: unit.key for unit in units}
    found, result = current(connection, language, {*keys, *keys.values()}), {}
    for id_, key in keys.items():
        change, general = found.get(id_), found.get(key)
        if general and general.any_context and (change is None or change.author == SHOP):
            change = general
        if change and change.text:
            result[id_] = Remembered(change.text, By.SHOP if change.author == SHOP else By.SHARED)
    return result


def record(connection: Connection, changes: Sequence[Change]) -> list[int]:
    """Add changes of one language, and return their ids. A sentence's last becomes current."""
    if not changes:
        return []
    last = {each.sentence_id: each for each in changes if each.everywhere}
    retire(connection, changes[0].language, last)
    rows = [
        {name: getattr(each, name) for name in _NAMES if name != "id"}
        | {"current": last.get(each.sentence_id) is each}
        for each in changes
    ]
    added = corrections.insert().returning(c.id, sort_by_parameter_order=True)
    return list(connection.scalars(added, rows))


def retire(
    connection: Connection, language: str, ids: Collection[int], *only: ColumnElement[bool]
) -> None:
    for chunk in chunks(ids):
        theirs = corrections.update().where(c.language == language, c.sentence_id.in_(chunk))
        connection.execute(theirs.where(c.current, *only).values(current=False))


def forget_shops(connection: Connection, language: str, ids: Collection[int]) -> None:
    retire(connection, language, ids, c.author == SHOP)


def forget_seeds(connection: Connection, fields: Iterable[Sequence[object]]) -> None:
    """Stop using what came from these resources, languages and fields: their text is gone."""
    for id_, language, name in fields:
        seeded = corrections.update().where(c.resource_id == id_, c.author == SHOP)
        connection.execute(
            seeded.where(c.language == language, c.field == name).values(current=False)
        )


def latest(
    connection: Connection, *where: ColumnElement[bool], skip: int = 0, most: int | None = None
) -> list[Change]:
    found = _CHANGES.where(*where).order_by(c.id.desc()).offset(skip).limit(most)
    return [Change(**row._mapping) for row in connection.execute(found)]


def by_id(connection: Connection, id_: int) -> Change | None:
    return next(iter(latest(connection, c.id == id_)), None)


def of_sentence(
    connection: Connection, language: str, id_: int, place: Place | None
) -> list[Change]:
    """List the changes that apply everywhere, and those made in this place's field."""
    resource_id, name, _ = place or (0, "", 0)
    applies = c.everywhere | ((c.resource_id == resource_id) & (c.field == name))
    return latest(connection, c.language == language, c.sentence_id == id_, applies)


def recent(connection: Connection, language: str, skip: int, most: int) -> list[Change]:
    return latest(connection, c.language == language, c.author == PERSON, skip=skip, most=most)


def all_current(connection: Connection, language: str) -> Iterator[Change]:
    found = _CHANGES.where(c.language == language, c.current, c.text.is_not(None)).order_by(c.id)
    return (
        Change(**row._mapping)
        for row in connection.execute(found.execution_options(yield_per=1_000))
    )


def examples(connection: Connection, language: str) -> Pairs:
    return tuple(tuple(row) for row in connection.execute(_EXAMPLES, {"language": language}))


def by_reach(
    connection: Connection, language: str, corrected: bool | None, skip: int, most: int
) -> dict[int, int]:
    """Return sentences with their reach, the widest first."""
    by_people = c.language == language, c.current, c.text.is_not(None), c.author != SHOP
    found = select(sentences.c.id, sentences.c.reach)
    if corrected:
        found = found.where(sentences.c.id.in_(select(c.sentence_id).where(*by_people)))
    elif corrected is not None:
        found = found.where(~exists().where(c.sentence_id == sentences.c.id, *by_people))
    page = found.order_by(sentences.c.reach.desc(), sentences.c.id.desc()).offset(skip).limit(most)
    return dict(connection.execute(page).all())
