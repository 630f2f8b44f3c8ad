"""Reads the catalog's translations sentence by sentence, each once."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import ColumnElement, Connection

from domain.field.cut_field import cut_field
from domain.field.states import State
from domain.review.rows import FieldRows, Row
from trueup.ledger.translation import items, sentence_index


def examples(
    connection: Connection, language: str, ids: Collection[int], *only: ColumnElement[bool]
) -> dict[int, Row]:
    """Return each sentence as one of its fields has it."""
    holders = sorted(set(sentence_index.first_holders(connection, ids, *only).values()))
    return {each.id: each for each in distinct(connection, holders, language, among=ids)}


def distinct(
    connection: Connection,
    ids: Iterable[int],
    language: str,
    states: Collection[State] | None = None,
    among: Collection[int] | None = None,
) -> Iterator[Row]:
    """Yield each sentence of these resources once, as the first field in those states has it."""
    seen = set()

    def is_wanted(id_: int) -> bool:
        return id_ not in seen and (among is None or id_ in among)

    for fields, item in items.stream_fields(connection, ids, [language]):
        for name, _ in item.fields(language):
            units = cut_field(item.sources[name], fields.glossaries[language]).units
            if not any(is_wanted(unit.id) for unit in units):
                continue
            for row in FieldRows(item, fields.get(item, language, name)).source_rows(is_wanted):
                if states is None or row.state in states:
                    seen.add(row.id)
                    yield row
