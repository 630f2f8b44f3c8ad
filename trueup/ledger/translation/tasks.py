"""The changes that can affect any part of the catalog. Each finds what it affects, and marks it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

from msgspec import Struct
from sqlalchemy import ColumnElement, CompoundSelect, Connection, exists, func, literal, select

from domain.catalog.resources import Format, Kind, Origin
from domain.field.events import Compared, Reconsidered, Redo, Refreshed, Retranslated
from domain.field.fields import Fields
from domain.field.options import LOOSE_VALUE, folded, notes_on_alike
from domain.field.states import Hold, State
from domain.field.wordings import Change
from domain.glossary.terms import Term, sieve
from domain.people.launch import CatalogSelection
from trueup.ledger.chunks import among
from trueup.ledger.people import launches
from trueup.ledger.translation import backlog, items, sentence_index, status, terms
from trueup.ledger.translation.tables import (
    STATUS_GROUP,
    resources,
    sentence_uses,
    sentences,
    sources,
    translation_status,
    translations,
    wordings,
)
from trueup.ledger.translation.wordings import changes_among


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

    def part_of(self, connection: Connection) -> Change | None:
        """Return the change that its wordings belong to, if it makes any."""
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
        # A name can end a sentence.
        sentence_index.remove(connection, [it.id for it in fields.items])
        sentence_index.add(connection, fields.items, fields.glossaries)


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
        ours = self._ours()
        held = select(func.sum(sentences.c.reach)).where(sentences.c.id.in_(_sentences_of(*ours)))
        places = select(func.count()).where(*ours, literal(self._has_places))
        return int(connection.scalar(held) or 0) + (connection.scalar(places) or 0)

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        """Start from the wordings or, if they outnumber its resources, from the window."""
        uses, c = sentence_uses.c, wordings.c
        used = select(uses.sentence_id).where(window.holds(uses.resource_id))
        of_sentences = in_places = self._ours()
        number, first, last = self._range
        listed = select(number).where(number.between(first, last)).order_by(number)
        if connection.scalar(listed.offset(window.last - window.after).limit(1)):
            # Given as values, since PostgreSQL would scan the wordings to join them to a query.
            alone = select(sentences.c.key).where(sentences.c.id.in_(used))
            keys = set(connection.scalars(used.union(alone))) - {None}
            names = connection.scalars(select(resources.c.key).where(window.holds(resources.c.id)))
            of_sentences = self._ours(among(c.key, "keys").params(keys=keys))
            in_places = self._ours(among(c.resource_key, "names").params(names=names.all()))
        holders = used.with_only_columns(uses.resource_id)
        ids = set(
            connection.scalars(holders.where(uses.sentence_id.in_(_sentences_of(*of_sentences))))
        )
        if self._has_places:
            same = (c.resource_key == resources.c.key) & (c.resource_kind == resources.c.kind)
            made_in = select(resources.c.id).join(wordings, same).where(*in_places)
            ids.update(connection.scalars(made_in.where(window.holds(resources.c.id))))
        return sorted(ids)

    def mark(self, connection: Connection, fields: Fields) -> None:
        if self._has_places:
            event = Refreshed() if self.parent or not self.change else Reconsidered(self.change)
            for item in fields.items:
                for language, name in list(item.translations):
                    fields.apply(item, language, name, event)
            return
        texts = [(item, *each) for item in fields.items for each in item.translations.items()]
        held = {line.key for _, _, text in texts for line in text.lines}
        said = select(wordings.c.key).where(*self._ours(among(wordings.c.key, "keys")))
        keys = set(connection.scalars(said.where(wordings.c.everywhere), {"keys": held}))
        for item, place, text in texts:
            if not text.lines or any(line.key in keys or line.was for line in text.lines):
                fields.apply(item, *place, Refreshed())

    @property
    def _has_places(self) -> bool:
        """Whether the fields that the wordings were made in have yet to follow them."""
        return bool(self.change or self.parent)

    @property
    def _range(self) -> tuple[ColumnElement[int], int, int]:
        c, change = wordings.c, self.change
        return (c.change, change, change) if change else (c.id, self.first, self.last)

    def _ours(self, *near: ColumnElement[bool]) -> list[ColumnElement[bool]]:
        """Look the wordings up by what is `near`, if that is given, or else by their ids.

        Adding nothing to a column keeps its index out of the plan.
        """
        (number, first, last), language = self._range, wordings.c.language
        is_ours = (number + 0 if near else number).between(first, last)
        return [
            *near,
            is_ours,
            (language if near else language + "") == (self.parent or self.language),
        ]


class Retranslating(Task):
    """The machine's text in a selection is to be redone. Undoing the change stops it."""

    change: int
    drafts: dict[str, bool]  # whether the engine does, by language
    selection: CatalogSelection
    status_groups: tuple[str, ...]

    def only_in(self) -> Sequence[str]:
        return list(self.drafts)

    def part_of(self, connection: Connection) -> Change:
        return changes_among(connection, [self.change])[self.change]

    def find(self, connection: Connection, window: Window) -> Iterable[int]:
        if self.part_of(connection).undone_by:
            return ()
        id_ = resources.c.id
        chosen = select(id_).where(window.holds(id_), STATUS_GROUP.in_(self.status_groups))
        chosen = chosen.where(*launches.conditions(self.selection, id_, listed=0))
        return connection.scalars(chosen.order_by(id_)).all()

    def mark(self, connection: Connection, fields: Fields) -> None:
        for item in () if self.part_of(connection).undone_by else fields.items:
            for language, drafts in self.drafts.items():
                for name, _ in item.fields(language):
                    fields.apply(item, language, name, Retranslated(drafts))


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
    | Retranslating
    | Reworded
    | Unjudged
)


def _sentences_of(*which: ColumnElement[bool]) -> CompoundSelect[int]:
    """Select the sentences that these wordings are for in every field, in each context."""
    keys = select(wordings.c.key).where(*which, wordings.c.everywhere)
    return keys.union_all(select(sentences.c.id).where(sentences.c.key.in_(keys)))


def _translated(
    connection: Connection, window: Window, *where: ColumnElement[bool]
) -> Sequence[int]:
    id_ = translations.c.resource_id
    ids = select(id_).where(window.holds(id_), *where).distinct()
    return connection.scalars(ids.order_by(id_)).all()
