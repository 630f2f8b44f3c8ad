"""What a person does in the editor. Nothing is stored over text that they have not seen."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs
from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.errors import InputError
from domain.field.cut_field import cut_field
from domain.field.states import State, Translation
from domain.review.rows import FieldRows, Row, field_id
from domain.text.segments import as_parts
from domain.translation import approval
from domain.translation.approval import Approval, as_read
from domain.translation.changes import Correction
from domain.translation.item_checks import length_problem
from domain.translation.line_checks import problem_in
from domain.translation.transitions import after_person, edited_draft
from trueup.app.services import Services
from trueup.app.translation import corrections
from trueup.app.translation.places import MOVED_ON, whole_change
from trueup.ledger.database import Topic
from trueup.ledger.translation import history, items, sentence_index, terms

CHANGED_MEANWHILE = "It changed while you were reading. Read it again as it is now."


class Overtaken(InputError):
    """What is stored is no longer what the person saw."""


def fields(services: Services, item: Item, language: str) -> list[FieldRows]:
    with services.database.read() as connection:
        found = _fields(connection, item, language)
        reach = sentence_index.reach(connection, {r.pair.id for f in found for r in f.rows})
    for field in found:
        field.rows = list(with_reach(field.rows, reach))
    return found


def with_reach(rows: Iterable[Row], reach: dict[int, int]) -> Iterator[Row]:
    return (row if row.whole else replace(row, reach=max(reach[row.pair.id], 1)) for row in rows)


def row_at(services: Services, language: str, address: str) -> Row:
    """Return the row that has this `Row.address`, or raise Overtaken."""
    id_, _, rest = address.partition("-")
    ids = [int(id_)] if id_.isdecimal() and len(id_) < 19 else []
    # In a whole field a sentence's id follows its text, so its place alone finds it.
    place = address.rpartition("-")[0] + "-"
    with services.database.read() as connection:
        rows = (
            row
            for item in items.load(connection, ids, [language])
            for name, _, _ in item.fields(language)
            if rest.startswith(field_id(name))
            for row in FieldRows(item, name, terms.current(connection, language)).rows
        )
        for row in rows:
            if row.address == address or (row.whole and row.address.startswith(place)):
                return next(with_reach([row], sentence_index.reach(connection, [row.pair.id])))
    raise Overtaken(MOVED_ON)


def save(services: Services, language: str, row: Row, text: str | None, *, everywhere: bool) -> int:
    """Correct a sentence or, with None, give it back to the machine. Return the change's id."""
    pair = row.pair
    if not row.whole:
        wanted = Correction(pair.id, text, pair.place, everywhere)
        return corrections.correct(services, language, [wanted])[0]
    text = (text or "").strip()
    if problem := problem_in(pair.sentence, text):
        raise InputError(problem)
    resource_id, name, position = pair.place
    with _editing(services, language, resource_id, field_id(name)) as (connection, field):
        cut, old = cut_field(field.own_source, field.glossary), field.translation
        units = cut.units[position : position + 1]
        if not (old and field.whole and units and units[0].id == pair.id):
            raise Overtaken(MOVED_ON)
        written = cut.document.write([(units[0].sentence, as_parts(text))])
        keep = edited_draft if old.must_be_read else after_person
        new = keep(old, written, old.fingerprint, field.item.fingerprints[name])
        if new.fingerprint != field.item.fingerprints[name]:  # the rest is still to be read
            new = structs.replace(old, text=written, lines=(), sheet_row=None)
        return _put_whole(services, connection, field, new)


def use_suggestion(services: Services, language: str, resource_id: int, seen: str) -> int:
    """Replace a whole field with its suggestion. Return the id of the change, to undo it by."""
    with _editing(services, language, resource_id, seen) as (connection, field):
        if not field.suggestion:
            raise Overtaken(CHANGED_MEANWHILE)
        now = field.item.fingerprints[field.name]
        new = after_person(field.translation, field.suggestion, now, now)
        return _put_whole(services, connection, field, new)


def give_back(services: Services, language: str, resource_id: int, seen: str) -> int:
    with _editing(services, language, resource_id, seen) as (_, field):
        name = field.name
    return corrections.give_back_field(services, language, resource_id, name)


def accept(services: Services, language: str, resource_id: int, seen: str) -> None:
    """Make a field a person's as it stands, whatever a check has said of it."""
    with _editing(services, language, resource_id, seen) as (_, field):
        approval.approve(field.item, Approval.IN_EDITOR, {language: field.glossary}, [field.name])


def approve(
    services: Services, language: str, resource_id: int, seen: Collection[str]
) -> tuple[int, int]:
    """Approve what waits and has nothing known against it. Count those fields, and the others."""
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        items.editing(connection, [resource_id], services.now(), [language]) as found,
    ):
        every = [field for item in found for field in _fields(connection, item, language)]
        waiting = [field for field in every if field.state is State.REVIEW]
        if any(field.version not in seen for field in waiting):
            raise Overtaken(CHANGED_MEANWHILE)
        taken = 0
        for field in waiting:
            old = field.translation
            if old and (new := as_read(field.source, old, field.glossary)):
                field.item.translations[language, field.name] = new
                taken += 1
    return taken, len(waiting) - taken


def _fields(connection: Connection, item: Item, language: str) -> list[FieldRows]:
    glossary = terms.current(connection, language)
    return [FieldRows(item, name, glossary) for name, _, _ in item.fields(language)]


@contextmanager
def _editing(
    services: Services, language: str, resource_id: int, seen: str
) -> Iterator[tuple[Connection, FieldRows]]:
    """Open the field that has this id, or this version."""
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        items.editing(connection, [resource_id], services.now(), [language]) as found,
    ):
        every = (field for item in found for field in _fields(connection, item, language))
        field = next((each for each in every if seen in (each.id, each.version)), None)
        if field is None:
            raise Overtaken(CHANGED_MEANWHILE)
        yield connection, field


def _put_whole(
    services: Services, connection: Connection, field: FieldRows, new: Translation
) -> int:
    item, place = field.item, (field.glossary.pair.target, field.name)
    if problem := length_problem(item, field.name, new.text):
        raise InputError(problem)
    item.translations[place] = new
    change = whole_change(item, *place, field.translation, new.text, services.now())
    return history.record(connection, [change])[0]
