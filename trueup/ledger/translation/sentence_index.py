"""Which resources hold each sentence. It covers those that have a translation."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, select

from domain.catalog.item import Item
from domain.field.cut_field import cut_field
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import terms
from trueup.ledger.translation.tables import sentence_uses, sentences
from trueup.ledger.upsert import upsert

uses = sentence_uses.c
_INDEXED = select(uses.resource_id).where(uses.resource_id.in_(bindparam("ids"))).distinct()


def add(connection: Connection, items: Sequence[Item]) -> None:
    """Index those of the items that have a translation, and are not indexed yet."""
    wanted = {item.id: item for item in items if item.translations}
    for id_ in connection.scalars(_INDEXED, {"ids": list(wanted)}) if wanted else ():
        del wanted[id_]
    if not wanted:
        return
    glossaries = terms.glossaries(connection)
    found: dict[int, tuple[str, str]] = {}
    places: list[tuple[int, int]] = []  # a resource and a sentence, for each field that holds it
    for item in wanted.values():
        language, _ = next(iter(item.translations))
        for source in item.sources.values():
            units = cut_field(source, glossaries[language]).units
            for id_, text in {unit.id: unit.text for unit in units}.items():
                found[id_] = source.context, text
                places.append((item.id, id_))
    rows = [
        {"id": id_, "reach": count, "context": found[id_][0], "text": found[id_][1]}
        for id_, count in Counter(id_ for _, id_ in places).items()
    ]
    upsert(connection, sentences, rows, add=True)
    held = [
        {"resource_id": r, "sentence_id": s, "fields": n} for (r, s), n in Counter(places).items()
    ]
    upsert(connection, sentence_uses, held)


def remove(connection: Connection, ids: Collection[int]) -> None:
    gone = sentence_uses.delete().where(uses.resource_id.in_(ids))
    reach: Counter[int] = Counter()
    for id_, count in connection.execute(gone.returning(uses.sentence_id, uses.fields)):
        reach[id_] += count
    rows = [{"id": id_, "reach": -n, "context": "", "text": ""} for id_, n in reach.items()]
    upsert(connection, sentences, rows, add=True)
    if rows:
        connection.execute(sentences.delete().where(sentences.c.reach <= 0))


def reach(connection: Connection, ids: Collection[int]) -> dict[int, int]:
    """Count the fields that hold each sentence."""
    found = dict.fromkeys(ids, 0)
    for chunk in chunks(ids):
        counted = select(sentences.c.id, sentences.c.reach).where(sentences.c.id.in_(chunk))
        found |= dict(connection.execute(counted).all())
    return found


def first_holders(connection: Connection, ids: Collection[int]) -> dict[int, int]:
    """Name one resource for each sentence."""
    holder = select(uses.resource_id).where(uses.sentence_id == sentences.c.id)
    first = holder.order_by(uses.resource_id).limit(1).scalar_subquery()
    named = select(sentences.c.id, first).where(sentences.c.id.in_(ids))
    return dict(connection.execute(named).all())


def contexts(connection: Connection) -> dict[str, list[int]]:
    """Return the ids of the sentences that have a context, by their text."""
    found: dict[str, list[int]] = {}
    with_context = select(sentences.c.text, sentences.c.id).where(sentences.c.context != "")
    for text, id_ in connection.execute(with_context):
        found.setdefault(text, []).append(id_)
    return found
