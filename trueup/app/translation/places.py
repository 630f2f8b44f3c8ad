"""Changes the translation in one place, a sentence or a whole field, and describes the change."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import msgspec
from msgspec import structs
from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.errors import InputError
from domain.field.cut_field import CutField, cut_field
from domain.field.states import Author, Translation
from domain.translation.changes import PERSON, WHOLE_FIELD, Change, Correction, Place
from domain.translation.item_checks import length_problem
from domain.translation.line_checks import problem_in
from domain.translation.lines import By, Line
from domain.translation.merging import remembered_for
from domain.translation.sentence_pairs import author_of, lines_now
from domain.translation.transitions import in_place_of
from trueup.ledger.translation import history, terms

MOVED_ON = "That sentence has changed or gone since it was shown. Open it again."


@dataclass(frozen=True)
class OpenSentence:
    item: Item
    language: str
    place: Place
    field: CutField
    lines: list[Line]
    shared: str | None  # the correction that applies to every field

    @classmethod
    def find(
        cls, connection: Connection, item: Item | None, language: str, place: Place, id_: int
    ) -> Self | None:
        """Return the sentence in that place, if it is still the one with this id."""
        if item is None or place.field not in item.sources:
            return None
        field = cut_field(item.sources[place.field], terms.current(connection, language))
        lines = lines_now(field, item.translations.get((language, place.field))) or []
        if not 0 <= place.position < len(lines) or (unit := field.units[place.position]).id != id_:
            return None
        found = remembered_for(field, unit, history.shared(connection, language, [unit]))
        shared = found.text if found and found.by is By.SHARED else None
        return cls(item, language, place, field, lines, shared)

    @property
    def line(self) -> Line:
        return self.lines[self.place.position]

    def correct(self, wanted: Correction, now: datetime) -> Change:
        unit, line = self.field.units[self.place.position], self.line
        old = self.item.translations.get((self.language, self.place.field))
        if wanted.text is not None:
            if problem := problem_in(unit.sentence, wanted.text):
                raise InputError(problem)
            self._put(line.covered(wanted.text, By.OWN if wanted.everywhere else By.ONLY_HERE))
        elif wanted.everywhere:
            self._put(line.uncovered())
        elif self.shared and line.person == self.shared and line.machine:
            self._put(line.covered(line.machine, By.ONLY_HERE))  # or it would be covered again
        else:
            self._put(self._like_other_fields())
        change = sentence_change(self.field, self.place, old, line, wanted.text, now)
        return replace(change, everywhere=wanted.everywhere)

    def restore(self, change: Change) -> None:
        """Put back whatever person's text the change replaced here."""
        was = msgspec.json.decode(change.before or "", type=Line)
        own = structs.replace(self.line, by=was.by, person=was.person, written_for=was.written_for)
        self._put(own if was.by.is_own else self._like_other_fields())

    def _like_other_fields(self) -> Line:
        return self.line.covered(self.shared, By.SHARED) if self.shared else self.line.uncovered()

    def _put(self, line: Line) -> None:
        self.lines[self.place.position] = line
        key = self.language, self.place.field
        old = self.item.translations.get(key) or Translation("", Author.MACHINE, "")
        new = self.field.assemble(old, self.lines)
        if line.person and (problem := length_problem(self.item, self.place.field, new.text)):
            raise InputError(problem)
        self.item.translations[key] = structs.replace(new, sheet_row=None)


def sentence_change(
    field: CutField,
    place: Place,
    old: Translation | None,
    line: Line,
    text: str | None,
    now: datetime,
) -> Change:
    """Describe a person's change of the sentence in this place. `line` is how it stood in `old`."""
    return replace(
        field.change(field.units[place.position], text, PERSON, now),
        replaced=line.text,
        replaced_author=author_of(old, line),
        resource_id=place.resource_id,
        field=place.field,
        position=place.position,
        before=as_json(line),
    )


def whole_change(
    item: Item, language: str, name: str, old: Translation | None, text: str | None, now: datetime
) -> Change:
    source = item.sources[name]
    replaced = author = None
    if old:
        replaced, author = old.text, old.engine if old.author is Author.MACHINE else old.author
    return Change(
        sentence_id=WHOLE_FIELD,
        language=language,
        source=source.text,
        context=source.context,
        text=text,
        author=PERSON,
        at=now,
        everywhere=False,
        replaced=replaced,
        replaced_author=author,
        resource_id=item.id,
        field=name,
        position=0,
        before=as_json(old),
    )


def restore_whole(item: Item | None, change: Change, now: datetime) -> Change:
    """Put back the translation that a change of a whole field replaced."""
    language, name = change.language, change.field or ""
    old = item.translations.get((language, name)) if item and name in item.sources else None
    if not (item and old) or (change.text not in (None, old.text) and old.is_persons):
        raise InputError(MOVED_ON)
    earlier = msgspec.json.decode(change.before or "null", type=Translation | None)
    item.translations[language, name] = in_place_of(
        old, earlier or structs.replace(old, author=Author.MACHINE)
    )
    item.redo(language, [name])  # the glossary or a shared correction may have changed meanwhile
    return whole_change(item, language, name, old, change.replaced, now)


def as_json(value: Line | Translation | None) -> str:
    return msgspec.json.encode(value).decode()
