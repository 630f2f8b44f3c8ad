"""Asks an engine only for what people have not translated, and joins its answers to theirs."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.catalog.resources import SourceText
from domain.field.cut_field import CutField, cut_fields
from domain.field.states import Author, Translation
from domain.sweep.rendering import Field
from domain.sweep.translator import Translator
from domain.translation.merging import Shared, after_engine, for_the_engine
from domain.translation.reclaiming import after_comparing
from domain.translation.shopify_file import held_if_setting
from domain.translation.transitions import marked_for_redo
from trueup.ledger.translation import history, terms


def fields_to_ask(
    connection: Connection,
    translator: Translator,
    due: Sequence[tuple[Item, SourceText]],
    *,
    afresh: bool = False,
) -> list[Field]:
    """Leave out the sentences that a person has translated or, unless `afresh`, the shop has."""
    language = translator.target.language
    cuts = cut_fields((source for _, source in due), translator.glossary)
    shared = _shared(connection, language, cuts.values())
    corrections = _by_people(shared)
    about = {id_: item.about for id_, item in {id(item): item for item, _ in due}.items()}
    fields = []
    for item, source in due:
        cut, old = cuts[source], item.translations.get((language, source.field))
        if old and old.maybe_ours:
            units = for_the_engine(cut, None, corrections)
        else:
            units = for_the_engine(cut, old, corrections if afresh else shared)
        fields.append(Field(source, about[id(item)], tuple([unit.asked for unit in units])))
    return fields


def take(
    connection: Connection,
    translator: Translator,
    translated: Sequence[tuple[Item, SourceText, Translation]],
    *,
    always_review: bool,
) -> None:
    """Set what is still wanted. Corrections and terms are read again, as they may have changed."""
    language, then = translator.target.language, translator.glossary
    now = terms.current(connection, language)
    cuts = cut_fields((source for _, source, _ in translated), then)
    shared = _shared(connection, language, cuts.values())
    for item, source, new in translated:
        cut, place = cuts[source], (language, source.field)
        old = item.translations.get(place)
        is_current = item.fingerprints.get(source.field) == cut.fingerprint
        if old and old.maybe_ours and (is_current or cut.fingerprint == old.fingerprint):
            old = after_comparing(cut, old, new, _by_people(shared), always_review=always_review)
            item.translations[place] = old
            if old.maybe_ours:
                continue
            if old.author is Author.MACHINE:
                history.forget_seeds(connection, [(item.id, *place)])
        if not is_current and (old or source.field not in item.sources):
            continue
        if kept := after_engine(cut, old, new, shared, always_review=always_review):
            kept = held_if_setting(item, source, kept)
            outdated = now is not then and (
                now.pair != then.pair or now.terms_in(source) != then.terms_in(source)
            )
            item.translations[place] = marked_for_redo(kept) if outdated else kept


def _by_people(shared: Shared) -> Shared:
    return {id_: found for id_, found in shared.items() if found.by.is_person}


def _shared(connection: Connection, language: str, cuts: Iterable[CutField]) -> Shared:
    return history.shared(connection, language, (unit for cut in cuts for unit in cut.units))
