"""Corrects sentences, everywhere or in one field, and takes corrections back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from domain.errors import InputError
from domain.field.states import Author, Translation
from domain.text.segments import tidy_spaces
from domain.translation.changes import (
    PERSON,
    WHOLE_FIELD,
    Change,
    Correction,
)
from domain.translation.line_checks import problem_in
from domain.translation.sentence_pairs import SentencePair
from domain.translation.transitions import in_place_of
from trueup.app import marking
from trueup.app.review import sentences
from trueup.app.services import Services
from trueup.app.translation.places import (
    MOVED_ON,
    OpenSentence,
    as_json,
    restore_whole,
    whole_change,
)
from trueup.ledger.database import Topic
from trueup.ledger.translation import history, items
from trueup.ledger.translation.sharing import share


def correct(services: Services, language: str, wanted: Sequence[Correction]) -> list[int]:
    """Store all of the corrections or, with an InputError, none. Return their changes' ids."""
    with services.database.write(Topic.TRANSLATION) as connection:
        now = services.now()
        changes = list(_changes(connection, language, wanted, now))
        ids = share(connection, changes, now, replacing=True)
    marking.settle(services)
    return ids


def undo(services: Services, change_id: int) -> int:
    """Bring back what a change replaced, and return the id of the change that does so."""
    with services.database.write(Topic.TRANSLATION) as connection:
        now, change = services.now(), history.by_id(connection, change_id)
        if change is None:
            raise InputError("There is no such change.")
        found = history.of_sentence(connection, change.language, change.sentence_id, change.place)
        last, *earlier = (each for each in found if each.everywhere == change.everywhere)
        if last.id != change.id:
            raise InputError("It has been changed again since. Undo the later change first.")
        back = _reversed(connection, change, earlier[0] if earlier else None, now)
        (id_,) = share(connection, [back], now, replacing=True)
    marking.settle(services)
    return id_


def give_back_field(services: Services, language: str, resource_id: int, name: str) -> int:
    """Have the sweep do this field again from the memory. Return the id of the change."""
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        items.editing(connection, [resource_id], services.now(), [language]) as found,
    ):
        old = found[0].translations.get((language, name)) if found else None
        if old is None or name not in found[0].sources:
            raise InputError(MOVED_ON)
        new = Translation(
            old.text, Author.MACHINE, old.fingerprint, old.engine, redo=True, lines=()
        )
        found[0].translations[language, name] = in_place_of(old, new)
        change = whole_change(found[0], language, name, old, None, services.now())
        return history.record(connection, [change])[0]


def _changes(
    connection: Connection, language: str, wanted: Sequence[Correction], now: datetime
) -> Iterator[Change]:
    """Correct the places that are named, and yield a change for every correction."""
    placeless = {each.sentence_id for each in wanted if not each.place}
    known = sentences.examples(connection, language, placeless)
    ids = sorted({each.place.resource_id for each in wanted if each.place})
    with items.editing(connection, ids, now, [language]) as found:
        by_id = {item.id: item for item in found}
        for typed in wanted:
            each = replace(typed, text=typed.text and tidy_spaces(typed.text).strip())
            if each.place is None:
                yield _everywhere(known.get(each.sentence_id), each, language, now)
                continue
            item = by_id.get(each.place.resource_id)
            opened = OpenSentence.find(connection, item, language, each.place, each.sentence_id)
            if opened is None:
                raise InputError(MOVED_ON)
            yield opened.correct(each, now)


def _everywhere(
    pair: SentencePair | None, wanted: Correction, language: str, now: datetime
) -> Change:
    if pair is None or not wanted.everywhere:
        raise InputError(MOVED_ON)
    if wanted.text is not None and (problem := problem_in(pair.sentence, wanted.text)):
        raise InputError(problem)
    return Change(
        sentence_id=pair.id,
        language=language,
        source=pair.source,
        context=pair.context,
        text=wanted.text,
        author=PERSON,
        at=now,
        replaced=pair.text,
        replaced_author=pair.author,
    )


def _reversed(
    connection: Connection, change: Change, earlier: Change | None, now: datetime
) -> Change:
    """Restore the place where the change was made, and return the change that takes it back."""
    language, place = change.language, change.place
    back = replace(
        change,
        at=now,
        author=PERSON,
        replaced=change.text,
        replaced_author=change.author,
        before=None,
    )
    if change.everywhere and earlier:
        back = replace(back, text=earlier.text, author=earlier.author)
    elif change.everywhere:
        back = replace(back, text=None)
    if not (place and change.before):
        return back
    with items.editing(connection, [place.resource_id], now, [language]) as found:
        item = next(iter(found), None)
        if change.sentence_id == WHOLE_FIELD:
            return restore_whole(item, change, now)
        opened = OpenSentence.find(connection, item, language, place, change.sentence_id)
        if change.everywhere and not (opened and opened.line.person == change.text):
            return back  # that field has moved on, and the others have not
        if not opened:
            raise InputError(MOVED_ON)
        back = replace(back, before=as_json(opened.line))
        opened.restore(change)
        return back if change.everywhere else replace(back, text=opened.line.person)
