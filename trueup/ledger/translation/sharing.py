"""Records corrections, and has those that apply everywhere reach every copy of their sentence."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.field.cut_field import cut_field
from domain.translation.changes import SHOP, Change
from domain.translation.editing import seeds
from domain.translation.lines import sentence_id
from trueup.ledger.translation import history, marking, memory, terms
from trueup.ledger.translation.tasks import Corrected


def share(
    connection: Connection,
    changes: Sequence[Change],
    now: datetime,
    *,
    replacing: bool = False,
    also: Collection[int] = (),
) -> list[int]:
    """Record changes of one language, and return their ids. `also` has more sentences they serve.

    With `replacing`, the correction that each follows goes even from the field it was made in.
    """
    general = [each for each in changes if each.everywhere]
    if not general:
        return history.record(connection, changes)
    language = general[0].language
    sentences: dict[int, str | None] = dict.fromkeys(
        [*(each.sentence_id for each in general), *also]
    )
    if replacing:
        sentences |= {
            id_: last.text for id_, last in history.current(connection, language, sentences).items()
        }
    ids = history.record(connection, changes)
    memory.forget_corrections(connection, general)
    keys = {sentence_id(each.source) for each in general}
    marking.owe(connection, Corrected(language, sentences, keys), now)
    return ids


def catch_up(connection: Connection, found: Sequence[Item]) -> None:
    """Apply the corrections that were made while these items' fields were away, or were others."""
    for language in {language for item in found for language, _ in item.translations}:
        if history.has_any(connection, language):
            glossary = terms.current(connection, language)
            fields = (
                cut_field(source, glossary) for item in found for source in item.sources.values()
            )
            keys = {unit.id: unit.key for field in fields for unit in field.units}
            last = history.current(connection, language, keys)
            ids = [id_ for id_, change in last.items() if change.author != SHOP]
            Corrected(language, dict.fromkeys(ids), {keys[id_] for id_ in ids}).change(
                connection, found
            )


def seed(connection: Connection, arrived: Sequence[tuple[Item, str, str]], now: datetime) -> None:
    """Remember the shop's text in these items, languages and fields, for sentences with none."""
    glossaries = terms.glossaries(connection)
    for language in {language for _, language, _ in arrived}:
        fields = [
            (item, name, cut_field(item.sources[name], glossaries[language]))
            for item, its_language, name in arrived
            if its_language == language and name in item.sources
        ]
        lacking = {unit.id for *_, field in fields for unit in field.units}
        lacking -= history.current(connection, language, lacking).keys()
        changes = []
        for item, name, field in fields:
            if lacking.isdisjoint(unit.id for unit in field.units):
                continue  # pairing its sentences is slow, and would add nothing
            for unit, xml in seeds(field, item.translations[language, name]):
                if unit.id in lacking:
                    lacking.remove(unit.id)
                    change = field.change(unit, xml, SHOP, now)
                    changes.append(replace(change, resource_id=item.id, field=name))
        history.record(connection, changes)
