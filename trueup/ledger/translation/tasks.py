"""The changes that can affect any part of the catalog. Each finds what it affects, and marks it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import ClassVar, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, exists, select

from domain.catalog.item import Item
from domain.catalog.resources import Format
from domain.field.cut_field import cut_field
from domain.glossary.term_sieve import sieve
from domain.glossary.terms import Term
from domain.translation.merging import after_correction, without_engine
from trueup.ledger.translation import backlog, history, items, memory, sentence_index, status, terms
from trueup.ledger.translation.tables import (
    resources,
    sentence_uses,
    sources,
    translation_status,
    translations,
)


class Window(NamedTuple):
    """A range of resource ids."""

    after: int
    last: int

    def holds(self, id_: ColumnElement[int]) -> ColumnElement[bool]:
        return (id_ > self.after) & (id_ <= self.last)


class Task(Struct, tag=True):
    """It is stored as JSON until it is done, so a later release must still read its fields."""

    at_once: ClassVar[int] = 100  # resources in one transaction
    needs_translations: ClassVar[bool] = True  # to have anything to do

    def only_in(self) -> Sequence[str] | None:
        """Return the languages that it can affect, or None for all."""
        return None

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        """Return the resources that may be affected, in order. No lock is held."""
        return _translated(connection, window)

    def mark(self, connection: Connection, ids: Sequence[int], now: datetime) -> int:
        """Bring these resources into line, and count the fields that changed."""
        with items.editing(connection, ids, now, self.only_in()) as found:
            return self.change(connection, found)

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        return 0


class Recount(Task):
    """Which fields or languages count has changed."""

    at_once: ClassVar[int] = 250
    needs_translations: ClassVar[bool] = False
    languages: list[str] | None = None

    def only_in(self) -> Sequence[str] | None:
        return self.languages

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        ids = select(resources.c.id).where(window.holds(resources.c.id))
        return connection.scalars(ids.order_by(resources.c.id)).all()

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        status.remove_untracked(connection, [item.id for item in found])
        return 0


class Index(Task):
    """The ledger comes from a release that kept no index of sentences."""

    def mark(self, connection: Connection, ids: Sequence[int], now: datetime) -> int:
        found = items.load(connection, ids)
        sentence_index.add(connection, found)
        memory.adopt_corrections(connection, found, now)
        return 0


class NewSourceLanguage(Task):
    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        return sum(item.redo(code, [name]) for item in found for code, name in item.translations)


class NewModel(Task):
    language: str
    model: str
    drafts: bool

    def only_in(self) -> Sequence[str]:
        return [self.language]

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        c = translations.c
        unfinished = c.language == self.language, c.hold.is_not(None) | c.draft
        return _translated(connection, window, *unfinished, c.engine != self.model)

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        for item in found:
            item.redo_for(self.language, self.model, drafts=self.drafts)
        return 0


class NewTerms(Task):
    added: tuple[Term, ...]
    removed: tuple[Term, ...]

    def only_in(self) -> Sequence[str] | None:
        languages = {term.language for term in self.added + self.removed}
        return None if "" in languages else sorted(languages)

    def find(self, connection: Connection, window: Window) -> Iterator[int]:
        mentions = sieve(self.added + self.removed, terms.glossaries(connection).source)
        c = sources.c
        translated = exists().where(translations.c.resource_id == c.resource_id)
        texts = select(c.resource_id, c.text, c.format).order_by(c.resource_id)
        rows = connection.execute(texts.where(window.holds(c.resource_id), translated)).all()
        for id_, its in groupby(rows, itemgetter(0)):
            _, raw, formats = zip(*its, strict=True)
            text = "\0".join(raw)
            # JSON's escapes may spell a term.
            if (Format.JSON in formats and "\\" in text) or mentions(text):
                yield id_

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        sentence_index.remove(connection, [item.id for item in found])  # a name can end a sentence
        sentence_index.add(connection, found)
        now = terms.glossaries(connection)
        affected = ((item, *place) for item in found for place in self.affected(item, now))
        return sum(item.redo(language, [name]) for item, language, name in affected)

    def affected(self, item: Item, now: terms.Glossaries) -> list[tuple[str, str]]:
        """Return the translated fields to which other terms apply after the change than before."""
        before, after = now.around(self.added, self.removed)
        return [
            (language, name)
            for language, name in item.translations
            if (source := item.sources.get(name))
            if before[language].terms_in(source) != after[language].terms_in(source)
        ]


class Corrected(Task):
    language: str
    sentences: dict[int, str | None]  # as `after_correction` takes them
    keys: set[int]  # of their lines

    def only_in(self) -> Sequence[str]:
        return [self.language]

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        c = sentence_uses.c
        holders = select(c.resource_id).where(c.sentence_id.in_(list(self.sentences)))
        return sorted(set(connection.scalars(holders.where(window.holds(c.resource_id)))))

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        glossary = terms.current(connection, self.language)
        fields = [
            (item, place, cut_field(item.sources[place[1]], glossary))
            for item in found
            for place, old in item.translations.items()
            if place[0] == self.language and place[1] in item.sources
            if not old.lines or any(line.key in self.keys for line in old.lines)
        ]
        units = (unit for *_, field in fields for unit in field.units if unit.id in self.sentences)
        shared = history.shared(connection, self.language, units)
        changed = 0
        for item, place, field in fields:
            old = item.translations[place]
            item.translations[place] = after_correction(field, old, shared, self.sentences)
            changed += item.translations[place] is not old
        return changed


class Imported(Task):
    """A file has brought sentences that may be all that a missing or stale field lacks."""

    needs_translations: ClassVar[bool] = False
    language: str

    def only_in(self) -> Sequence[str]:
        return [self.language]

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        c = translation_status.c
        due = select(c.resource_id).where(c.language == self.language, c.due_since.is_not(None))
        due = due.where(window.holds(c.resource_id), ~backlog.AWAITS_SHOP)
        return connection.scalars(due.order_by(c.resource_id)).all()

    def change(self, connection: Connection, found: Sequence[Item]) -> int:
        glossary = terms.current(connection, self.language)
        fields = [
            (item, source.field, cut_field(source, glossary))
            for item in found
            for source in item.due(self.language)
        ]
        units = (unit for *_, field in fields for unit in field.units)
        shared = history.shared(connection, self.language, units)
        completed = 0
        for item, name, field in fields:
            if new := without_engine(field, item.translations.get((self.language, name)), shared):
                item.translations[self.language, name] = new
                completed += 1
        return completed


AnyTask = Imported | Recount | Index | NewSourceLanguage | NewModel | NewTerms | Corrected


def _translated(
    connection: Connection, window: Window, *where: ColumnElement[bool]
) -> Sequence[int]:
    id_ = translations.c.resource_id
    ids = select(id_).where(window.holds(id_), *where).distinct()
    return connection.scalars(ids.order_by(id_)).all()
