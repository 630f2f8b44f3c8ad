"""Which resources hold each sentence. It covers those that have a translation."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import repeat

from sqlalchemy import ColumnElement, Connection, func, select

from domain.catalog.item import Item
from domain.field.cut_field import Unit, cut_field
from domain.field.states import Translation
from domain.glossary.terms import Glossary
from trueup.ledger.chunks import among, chunks
from trueup.ledger.translation.tables import pinned_sentences, sentence_uses, sentences
from trueup.ledger.upsert import upsert, upsert_rows

uses = sentence_uses.c
_INDEXED = select(uses.resource_id).where(among(uses.resource_id, "ids")).distinct()


def add(connection: Connection, items: Sequence[Item], glossaries: Mapping[str, Glossary]) -> None:
    """Index those of the items that have a translation, and are not indexed yet."""
    wanted = {item.id: item for item in items if item.translations}
    for id_ in connection.scalars(_INDEXED, {"ids": list(wanted)}) if wanted else ():
        del wanted[id_]
    if not wanted:
        return
    found: dict[int, Unit] = {}
    reach: Counter[int] = Counter()
    held: list[tuple[int, int, int]] = []
    for item in wanted.values():
        language, _ = next(iter(item.translations))
        holding: list[int] = []  # each sentence, once for each field that has it
        for source in item.sources.values():
            units = {unit.id: unit for unit in cut_field(source, glossaries[language]).units}
            found |= units
            holding += units
        reach.update(holding)
        # A change to a person's earlier sentence must find the fields that it waits in.
        lines = (line for each in item.translations.values() for line in each.lines if line.was)
        fields = {spot.key: 0 for line in lines for spot in line.was} | Counter(holding)
        held += zip(repeat(item.id), fields, fields.values())
    rows = []
    for id_, unit in found.items():
        key, _, context = unit.spot
        rows.append((id_, reach[id_], context, unit.text, key if context else None))
    upsert_rows(connection, sentences, ("id", "reach", "context", "text", "key"), rows, add=True)
    upsert_rows(connection, sentence_uses, ("resource_id", "sentence_id", "fields"), held)


def remove(connection: Connection, ids: Collection[int]) -> None:
    gone = sentence_uses.delete().where(uses.resource_id.in_(ids))
    reach: Counter[int] = Counter()
    for id_, count in connection.execute(gone.returning(uses.sentence_id, uses.fields)):
        reach[id_] += count
    rows = [{"id": id_, "reach": -n, "context": "", "text": ""} for id_, n in reach.items()]
    upsert(connection, sentences, rows, add=True)
    if rows:
        connection.execute(sentences.delete().where(sentences.c.reach <= 0))


def count_pinned(
    connection: Connection, changed: Iterable[tuple[str, Translation | None, Translation]]
) -> None:
    """Follow changes of translations, each given as its language, what it was and what it is."""
    more: Counter[tuple[str, int, str]] = Counter()
    for language, old, new in changed:
        for sign, each in ((-1, old), (1, new)) if old else ((1, new),):
            for key in each.pinned:
                more[language, key, each.context] += sign
    names = ("language", "key", "context", "fields")
    rows = [dict(zip(names, (*place, n), strict=True)) for place, n in more.items() if n]
    upsert(connection, pinned_sentences, rows, add=True)


def reach(connection: Connection, language: str, ids: Collection[int]) -> dict[int, int]:
    """Count the fields that would take each sentence's correction: those that keep no own text."""
    s, pinned = sentences.c, pinned_sentences.c
    same = (pinned.key == func.coalesce(s.key, s.id), pinned.context == s.context)
    own = select(pinned.fields).where(pinned.language == language, *same).scalar_subquery()
    counted, found = select(s.id, s.reach - func.coalesce(own, 0)), dict.fromkeys(ids, 0)
    for chunk in chunks(ids):
        found |= dict(connection.execute(counted.where(s.id.in_(chunk))).all())
    return found


def first_holders(
    connection: Connection, ids: Collection[int], *only: ColumnElement[bool]
) -> dict[int, int]:
    """Name one resource for each sentence."""
    holder = select(uses.resource_id).where(uses.sentence_id == sentences.c.id, uses.fields > 0)
    first = holder.where(*only).order_by(uses.resource_id).limit(1).scalar_subquery()
    named = select(sentences.c.id, first).where(sentences.c.id.in_(ids))
    return dict(connection.execute(named).all())
