"""The changes that can affect any part of the catalog. Each finds what it affects, and marks it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

from msgspec import Struct
from sqlalchemy import ColumnElement, CompoundSelect, Connection, exists, func, literal, select

from domain.catalog.resources import Format, Kind, Origin
from domain.field.events import Compared, Reconsidered, Redo, Refreshed
from domain.field.fields import Fields
from domain.field.options import LOOSE_VALUE, folded, notes_on_alike
from domain.field.states import Hold, State
from domain.glossary.terms import Term, sieve
from trueup.ledger.translation import backlog, items, sentence_index, status, terms
from trueup.ledger.translation.tables import (
    resources,
    sentence_uses,
    sentences,
    sources,
    translation_status,
    translations,
    wordings,
)

MOST_SENTENCES = 2_000  # of one change, past which every field of a resource is worked out again


class Window(NamedTuple):
    """A range of resource ids."""

    after: int
    last: int

    def holds(self, id_: ColumnElement[int]) -> ColumnElement[bool]:
        return (id_ > self.after) & (id_ <= self.last)


class Task(Struct, tag=True):
    """It is stored as JSON until it is done, so a later release must still read its fields."""

    window: ClassVar[int] = 1_000  # resources that one step looks through, outside the lock
    at_once: ClassVar[int] = 100  # resources in one transaction
    needs_translations: ClassVar[bool] = True  # to have anything to do

    def only_in(self) -> Sequence[str] | None:
        """Return the languages that it can affect, or None for all."""
        return None

    def loads(self) -> Sequence[str] | None:
        return self.only_in()

    def most_fields(self, connection: Connection) -> int | None:
        return None

    def together_with(self, earlier: "Task") -> Self | None:
        """Return one task that does the work of both, if there is one."""
        return self if self == earlier else None

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        """Return the resources that may be affected, in order. No lock is held."""
        return _translated(connection, window)

    def mark(self, connection: Connection, fields: Fields) -> None:
        fields.apply_to_all(Refreshed(), fields.items)


class InOneLanguage(Task):
    language: str

    def only_in(self) -> Sequence[str]:
        return [self.language]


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

    def mark(self, connection: Connection, fields: Fields) -> None:
        status.remove_untracked(connection, [item.id for item in fields.items])


class NewSourceLanguage(Task):
    pass


class NewParent(InOneLanguage):
    """The language has begun or ceased to inherit."""


class NewModel(InOneLanguage):
    model: str
    drafts: bool

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        c = translations.c
        unfinished = c.language == self.language, c.holds.is_not(None) | c.draft
        return _translated(connection, window, *unfinished, c.engine != self.model)

    def mark(self, connection: Connection, fields: Fields) -> None:
        for item in fields.items:
            fields.redo_for(item, self.language, self.model, drafts=self.drafts)


class Unjudged(InOneLanguage):
    """A judge is to read this model's text. Another's is not in its memory, and would be redone."""

    model: str

    def mark(self, connection: Connection, fields: Fields) -> None:
        for item in fields.items:
            for name, text in item.fields(self.language):
                if text.engine == self.model and text.state is State.FRESH:
                    fields.apply(item, self.language, name, Redo())


class NewTerms(Task):
    added: tuple[Term, ...]
    removed: tuple[Term, ...]

    def only_in(self) -> Sequence[str] | None:
        languages = {term.language for term in self.added + self.removed}
        return sorted(languages) if all("-" in each for each in languages) else None  # or regions

    def loads(self) -> None:
        return None  # the index of sentences is for all languages

    def together_with(self, earlier: Task) -> Self | None:
        assert isinstance(earlier, NewTerms)
        return type(self)(self.added + earlier.added, self.removed + earlier.removed)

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

    def mark(self, connection: Connection, fields: Fields) -> None:
        fields.apply_to_all(Refreshed(), fields.items)
        sentence_index.remove(
            connection, [it.id for it in fields.items]
        )  # a name can end a sentence
        sentence_index.add(connection, fields.items)


class Reworded(InOneLanguage):
    """The wordings in a range of ids are new, or those of a change were undone or redone."""

    first: int = 0
    last: int = 0
    change: int | None = None
    parent: str | None = None  # the wordings' language, if this one inherits them

    def together_with(self, earlier: Task) -> Self | None:
        assert isinstance(earlier, Reworded)
        if (
            self.change
            or earlier.change
            or (self.language, self.parent) != (earlier.language, earlier.parent)
        ):
            return None
        return type(self)(self.language, earlier.first, self.last, parent=self.parent)

    def most_fields(self, connection: Connection) -> int:
        held = select(func.sum(sentences.c.reach)).where(sentences.c.id.in_(self._sentences()))
        places = select(func.count()).where(*self._ours(), literal(self._has_places))
        return int(connection.scalar(held) or 0) + (connection.scalar(places) or 0)

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        uses, c = sentence_uses.c, wordings.c
        holders = select(uses.resource_id).where(uses.sentence_id.in_(self._sentences()))
        ids = set(connection.scalars(holders.where(window.holds(uses.resource_id))))
        if self._has_places:
            there = (c.resource_key == resources.c.key) & (c.resource_kind == resources.c.kind)
            made_in = select(resources.c.id).join(wordings, there).where(*self._ours())
            ids.update(connection.scalars(made_in.where(window.holds(resources.c.id))))
        return sorted(ids)

    def mark(self, connection: Connection, fields: Fields) -> None:
        said = select(wordings.c.key).where(*self._ours(), wordings.c.everywhere)
        few = said.distinct().limit(MOST_SENTENCES)
        keys = set(() if self._has_places else connection.scalars(few))
        is_all = self._has_places or len(keys) == MOST_SENTENCES
        for item in fields.items:
            for (language, name), old in list(item.translations.items()):
                if self.change and not self.parent:
                    fields.apply(item, language, name, Reconsidered(self.change))
                elif is_all or not old.lines or any(it.key in keys or it.was for it in old.lines):
                    fields.apply(item, language, name, Refreshed())

    @property
    def _has_places(self) -> bool:
        """Whether the fields that the wordings were made in have yet to follow them."""
        return bool(self.change or self.parent)

    def _ours(self) -> list[ColumnElement[bool]]:
        c = wordings.c
        among = c.change == self.change if self.change else c.id.between(self.first, self.last)
        return [among, c.language + "" == (self.parent or self.language)]  # keeps its index out

    def _sentences(self) -> CompoundSelect[int]:
        keys = select(wordings.c.key).where(*self._ours(), wordings.c.everywhere)
        return keys.union_all(select(sentences.c.id).where(sentences.c.key.in_(keys)))


class Imported(InOneLanguage):
    """A file has brought sentences that may be all that a missing field lacks."""

    needs_translations: ClassVar[bool] = False

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        c = translation_status.c
        due = select(c.resource_id).where(c.language == self.language, c.missing > 0)
        due = due.where(window.holds(c.resource_id), ~backlog.AWAITS_SHOP)
        return connection.scalars(due.order_by(c.resource_id)).all()

    def mark(self, connection: Connection, fields: Fields) -> None:
        for item in fields.items:
            for name in item.due(self.language):
                fields.apply(item, self.language, name, Refreshed())


class AlikeOptions(InOneLanguage):
    """An option value from Shopify's translation CSV has changed, and no job sees them together."""

    window: ClassVar[int] = 2**31 - 1  # each step reads them all
    at_once: ClassVar[int] = 2_000

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        return sorted(id_ for id_ in self._notes(connection) if window.after < id_ <= window.last)

    def mark(self, connection: Connection, fields: Fields) -> None:
        notes = self._notes(connection)
        for item in (item for item in fields.items if item.id in notes):
            fields.apply(
                item, self.language, "name", Compared(Hold.ALIKE_ELSEWHERE, notes[item.id])
            )

    def _notes(self, connection: Connection) -> dict[int, str | None]:
        """Return the resources whose note must change, with the new note."""
        c = translations.c
        values = (
            select(resources.c.id, resources.c.shop, sources.c.text, c.text, c.findings)
            .select_from(resources.join(sources).join(translations))
            .where(resources.c.kind == Kind.PRODUCT, resources.c.key.contains(LOOSE_VALUE))
            .where(resources.c.origin == Origin.SHOPIFY_TRANSLATIONS, sources.c.field == "name")
            .where(c.language == self.language, c.field == "name", c.text != "")
        )
        alike: dict[str, dict[int, str]] = defaultdict(dict)
        doubted, changed = set(), {}
        for id_, shop, source, text, findings in connection.execute(values):
            alike[same := f"{shop} {folded(text)}"][id_] = folded(source)
            doubted.update([same] if findings else [])
        for text, group in alike.items():
            if text in doubted or len(set(group.values())) > 1:
                found = items.stream(connection, group, [self.language])
                uses = {item.id: item.translations[self.language, "name"] for item in found}
                notes = notes_on_alike([(group[id_], each) for id_, each in uses.items()])
                for id_, each in uses.items():
                    if (note := notes.get(group[id_])) != each.findings.get(Hold.ALIKE_ELSEWHERE):
                        changed[id_] = note
        return changed


AnyTask = (
    AlikeOptions
    | Imported
    | NewModel
    | NewParent
    | NewSourceLanguage
    | NewTerms
    | Recount
    | Reworded
    | Unjudged
)


def _translated(
    connection: Connection, window: Window, *where: ColumnElement[bool]
) -> Sequence[int]:
    id_ = translations.c.resource_id
    ids = select(id_).where(window.holds(id_), *where).distinct()
    return connection.scalars(ids.order_by(id_)).all()
