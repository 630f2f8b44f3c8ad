"""Reads translations sentence by sentence: by reach, each once, and over time."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from sqlalchemy import Connection

from domain.field.cut_field import cut_field
from domain.field.states import State
from domain.translation.changes import Change, Place
from domain.translation.sentence_pairs import SentencePair, sentence_pairs
from trueup.app.services import Services
from trueup.ledger.translation import history as changes
from trueup.ledger.translation import items, sentence_index, terms


def by_reach(
    services: Services,
    language: str,
    *,
    corrected: bool | None = False,
    skip: int = 0,
    most: int = 50,
) -> list[tuple[SentencePair, int]]:
    """List distinct sentences with their reach, the widest first."""
    with services.database.read() as connection:
        widest = changes.by_reach(connection, language, corrected, skip, most)
        found = examples(connection, language, widest)
    return [(found[id_], count) for id_, count in widest.items() if id_ in found]


def examples(
    connection: Connection, language: str, ids: Collection[int]
) -> dict[int, SentencePair]:
    """Return each sentence as one of its fields has it."""
    holders = sorted(set(sentence_index.first_holders(connection, ids).values()))
    return {each.id: each for each in distinct(connection, holders, language, among=ids)}


def distinct(
    connection: Connection,
    ids: Iterable[int],
    language: str,
    states: Collection[State] | None = None,
    among: Collection[int] | None = None,
) -> Iterator[SentencePair]:
    """Yield each sentence of these resources once, as the first field in those states has it."""
    glossary, seen = terms.current(connection, language), set()

    def is_wanted(id_: int) -> bool:
        return id_ not in seen and (among is None or id_ in among)

    for item in items.stream(connection, ids, [language]):
        for name, _, _ in item.fields(language):
            if not any(is_wanted(it.id) for it in cut_field(item.sources[name], glossary).units):
                continue
            for pair in sentence_pairs(item, name, glossary):
                if is_wanted(pair.id) and (states is None or pair.state in states):
                    seen.add(pair.id)
                    yield pair


def remembered(
    connection: Connection, language: str
) -> Iterator[tuple[str, str, str, str, datetime]]:
    """Yield the source, context, text, author and time of what applies to every field."""
    for each in changes.all_current(connection, language):
        yield each.source, each.context, each.text or "", each.author, each.at


def history(
    services: Services, language: str, sentence_id: int, place: Place | None = None
) -> list[Change]:
    with services.database.read() as connection:
        return changes.of_sentence(connection, language, sentence_id, place)


def recent(services: Services, language: str, *, skip: int = 0, most: int = 50) -> list[Change]:
    with services.database.read() as connection:
        return changes.recent(connection, language, skip, most)
