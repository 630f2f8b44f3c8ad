"""Listing and changing the glossary."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from domain.catalog.resources import MAX_KEY_CHARACTERS
from domain.errors import InputError
from domain.glossary.terms import Term
from domain.languages import language_code
from domain.review.rows import FieldRows
from domain.settings import SweepSettings
from domain.translation.changes import PERSON
from domain.translation.sentence_pairs import SentencePair, sentence_pairs
from domain.translation.transitions import marked_for_redo
from trueup.app import marking
from trueup.app.services import Services
from trueup.ledger import settings
from trueup.ledger.database import Topic
from trueup.ledger.translation import browsing, glossary, items
from trueup.ledger.translation import marking as marking_rows
from trueup.ledger.translation.terms import Glossaries, glossaries

if TYPE_CHECKING:
    from trueup.providers.files import ReadOptions

MOST_BROKEN = 200


def terms(services: Services) -> list[Term]:
    with services.database.read() as connection:
        return glossary.terms(connection)


def search(services: Services, wanted: str, skip: int) -> tuple[list[Term], int]:
    """Return a page of the terms that contain `wanted`, and how many there are in all."""
    with services.database.read() as connection:
        return browsing.terms(connection, wanted, skip)


def typed_term(term: str, language: str, translation: str) -> Term:
    """Check a term that a person typed. With no translation, it is kept as it is."""
    if not term or max(len(term), len(translation)) > MAX_KEY_CHARACTERS:
        raise InputError(f"a term has from 1 to {MAX_KEY_CHARACTERS} characters")
    if translation and not language:
        raise InputError("choose the language that this translation is in")
    return Term(term, language and language_code(language), translation or None)


def terms_in_file(
    path: Path, name: str | None = None, options: "ReadOptions | None" = None
) -> list[Term]:
    from trueup.providers.files import read_glossary

    return read_glossary(path, name, options)


def terms_named(services: Services, names: Iterable[str]) -> list[Term]:
    """Find these terms in every language. One that the glossary lacks is an InputError."""
    wanted = set(names)
    found = [term for term in terms(services) if term.term in wanted]
    if unknown := wanted - {term.term for term in found}:
        raise InputError(f"the glossary has no term {min(unknown)!r}")
    return found


@dataclass
class Forecast:
    fields: int = 0  # of the machine's, in today's languages, that would be redone
    # People's sentences that lack an added term, each with its language.
    broken: list[tuple[str, SentencePair]] = field(default_factory=list)


def forecast(services: Services, add: Iterable[Term] = (), remove: Iterable[Term] = ()) -> Forecast:
    """Work out what a change would do. It takes no lock, and changes nothing."""
    result = Forecast()
    with services.database.read() as connection:
        task, now = glossary.difference(connection, add, remove), glossaries(connection)
        added = Glossaries(list(task.added), now.source)
        languages = settings.read_for_display(connection, SweepSettings)[0].targets
        broken: dict[tuple[str, int, str | None], SentencePair] = {}
        for item in items.stream(connection, marking_rows.found_by(connection, task), languages):
            for language, name in task.affected(item, now):
                old = item.translations[language, name]
                result.fields += marked_for_redo(old).redo
                if old.has_peoples_words and len(broken) < MOST_BROKEN:
                    for pair in _peoples(FieldRows(item, name, now[language])):
                        if added[language].lacking(pair.source, pair.text or ""):
                            broken.setdefault((language, pair.id, pair.text), pair)
    result.broken = [(language, pair) for (language, *_), pair in broken.items()]
    return result


def _peoples(field: FieldRows) -> list[SentencePair]:
    """Return what people wrote. A field that does not pair stands whole beside each sentence."""
    theirs = [row.pair for row in field.rows if row.pair.author == PERSON]
    if not (field.whole and theirs):
        return theirs
    text = " ".join(pair.text or "" for pair in theirs)
    pairs = sentence_pairs(field.item, field.name, field.glossary)
    return [replace(pair, text=text) for pair in pairs]


def change(services: Services, add: Iterable[Term] = (), remove: Iterable[Term] = ()) -> int:
    """Add and remove terms, and count the machine-translated fields that will be redone."""
    add, remove = list(add), list(remove)
    redone = forecast(services, add, remove).fields
    save(services, add, remove)
    return redone


def save(services: Services, add: Iterable[Term] = (), remove: Iterable[Term] = ()) -> None:
    with services.database.write(Topic.TRANSLATION) as connection:
        glossary.change(connection, services.now(), add, remove)
    marking.settle(services)
