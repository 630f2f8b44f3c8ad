"""Listing and changing the glossary."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from domain.catalog.resources import MAX_KEY_CHARACTERS
from domain.errors import InputError
from domain.field.events import Refreshed
from domain.field.fields import Fields
from domain.glossary.terms import Term
from domain.languages import language_code
from domain.people.users import COMMAND_LINE, NotAllowed, User
from domain.review.rows import FieldRows, Row
from domain.settings import SweepSettings
from trueup.app import marking
from trueup.app.services import Services
from trueup.ledger import settings
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.translation import browsing, glossary, items
from trueup.ledger.translation import marking as marking_rows
from trueup.ledger.translation.terms import Glossaries, glossaries
from trueup.ledger.translation.wordings import StoredWordings

MOST_BROKEN = 200
MOST_REDONE_FOR_A_TRANSLATOR = 200  # fields


def terms(services: Services) -> list[Term]:
    with services.database.read() as connection:
        return glossary.terms(connection)


def search(
    services: Services, wanted: str, skip: int, languages: Collection[str] = ()
) -> tuple[list[Term], int]:
    """Return a page of the terms that contain `wanted`, and how many there are in all."""
    with services.database.read() as connection:
        return browsing.terms(connection, wanted, skip, languages)


def typed_term(term: str, language: str, translation: str) -> Term:
    """Check a term that a person typed. With no translation, it is kept as it is."""
    if not term or max(len(term), len(translation)) > MAX_KEY_CHARACTERS:
        raise InputError(f"a term has from 1 to {MAX_KEY_CHARACTERS} characters")
    if translation and not language:
        raise InputError("choose the language that this translation is in")
    return Term(term, language and language_code(language), translation or None)


def terms_named(services: Services, names: Iterable[str]) -> list[Term]:
    """Find these terms in every language. One that the glossary lacks is an InputError."""
    wanted = set(names)
    found = [term for term in terms(services) if term.term in wanted]
    if unknown := wanted - {term.term for term in found}:
        raise InputError(f"the glossary has no term {min(unknown)!r}")
    return found


@dataclass
class GlossaryForecast:
    fields: int = 0  # of the machine's, in today's languages, that would be redone
    broken: list[tuple[str, Row]] = field(default_factory=list)  # people's, lacking a new term


def forecast(
    services: Services, add: Iterable[Term] = (), remove: Iterable[Term] = ()
) -> GlossaryForecast:
    """Work out what a change would do. It takes no lock, and changes nothing."""
    result, broken = GlossaryForecast(), dict[tuple[str, int, str | None], Row]()
    with services.database.read() as connection:
        task, now = glossary.difference(connection, add, remove), glossaries(connection)
        added = Glossaries(list(task.added), now.source)
        after = Glossaries([*{*now.terms} - {*task.removed}, *task.added], now.source)
        languages = settings.read_for_display(connection, SweepSettings)[0].targets
        for chunk in chunks(marking_rows.found_by(connection, task)):
            fields = Fields(
                items.load(connection, chunk, languages), after, StoredWordings(connection)
            )
            fields.apply_to_all(Refreshed(), fields.items)
            result.fields += fields.newly_due
            for language, row in _peoples(fields) if len(broken) < MOST_BROKEN else ():
                if added[language].lacking(row.source, row.text or ""):
                    broken.setdefault((language, row.id, row.text), row)
    result.broken = [(language, row) for (language, *_), row in broken.items()][:MOST_BROKEN]
    return result


def _peoples(fields: Fields) -> Iterator[tuple[str, Row]]:
    """Yield what people wrote. A field that does not pair stands whole beside each sentence."""
    for item in fields.items:
        for (language, name), text in item.translations.items():
            if text.has_peoples_words and name in item.sources:
                shown = FieldRows(item, fields.get(item, language, name))
                theirs = [row for row in shown.rows if row.author == "person"]
                if shown.whole:
                    whole = " ".join(row.text or "" for row in theirs)
                    theirs = [replace(row, text=whole) for row in shown.source_rows()]
                yield from ((language, row) for row in theirs)


def forecast_for(
    services: Services, user: User, add: Sequence[Term], remove: Sequence[Term]
) -> GlossaryForecast:
    """Refuse a translator's change if it reaches other languages, or would run up a bill."""
    for term in (*add, *remove):
        user.refuse_other_languages([term.language], f"the term “{term.term}”")
    found = forecast(services, add, remove)
    if found.fields > MOST_REDONE_FOR_A_TRANSLATOR and not user.may_start_bills:
        raise NotAllowed(
            f"the engine would redo {found.fields:,} fields for this, and only an admin can start"
            f" more than {MOST_REDONE_FOR_A_TRANSLATOR}. Ask one to save it"
        )
    return found


def save(
    services: Services,
    add: Sequence[Term] = (),
    remove: Sequence[Term] = (),
    by: str = COMMAND_LINE,
) -> None:
    with services.database.write(Topic.TRANSLATION) as connection:
        for verb, group in (("Saved", add), ("Removed", remove)):
            if group:
                named = ", ".join(f"“{it.term}” ({it.language or 'all'})" for it in group[:5])
                more = f" and {len(group) - 5:,} more" * (len(group) > 5)
                audit_log.add(
                    connection, services.now(), by, f"{verb} in the glossary: {named}{more}"
                )
        glossary.change(connection, services.now(), add, remove)
    marking.settle(services)
