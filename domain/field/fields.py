"""Some resources' fields, open for events. Whoever opened them decides whether to save them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import Origin, Resource, SourceText
from domain.field.cut_field import cut_field
from domain.field.events import Event, Redo, SourceChanged, apply
from domain.field.fit import FITS_ANY_KEY
from domain.field.machine import Answered, is_outgrown
from domain.field.states import UNTRANSLATED, State, Translation
from domain.field.wordings import NO_WORDINGS, Place, Wording, Wordings
from domain.field.working_out import Field
from domain.glossary.terms import Glossary


class WordingStore(Protocol):
    def has_any(self, language: str) -> bool: ...

    def last_id(self) -> int: ...

    def find(
        self, language: str, sentences: Collection[int], keys: Collection[str]
    ) -> Iterable[Wording]:
        """Return these sentences' wordings for every field, and those made in these resources."""


class Phrasebook:
    """One language's wordings, as far as they have been looked up or added."""

    def __init__(self, language: str, store: WordingStore) -> None:
        self._language, self._store = language, store
        self._by_sentence: dict[int, dict[int, Wording]] = {}
        self._by_key: dict[str, dict[str, dict[int, Wording]]] = {}  # and then by field

    def fetch(self, sentences: Iterable[int], keys: Iterable[str]) -> None:
        new_sentences = {each for each in sentences if each not in self._by_sentence}
        new_keys = {each for each in keys if each not in self._by_key}
        if not (new_sentences or new_keys):
            return
        self._by_sentence |= {each: {} for each in new_sentences}
        self._by_key |= {each: defaultdict(dict) for each in new_keys}
        for wording in self._store.find(self._language, new_sentences, new_keys):
            self.add(wording)

    def add(self, wording: Wording) -> None:
        if wording.everywhere and wording.key in self._by_sentence:
            self._by_sentence[wording.key][wording.id] = wording
        if wording.place and wording.place.key in self._by_key:
            self._by_key[wording.place.key][wording.place.field][wording.id] = wording

    def of(self, sentences: Iterable[int], place: Place | None) -> Wordings:
        rows = dict(self._by_key[place.key].get(place.field, ())) if place else {}
        for each in sentences:
            rows |= self._by_sentence[each]
        return Wordings([rows[id_] for id_ in sorted(rows)], place) if rows else NO_WORDINGS


class Fields:
    def __init__(
        self, items: Sequence[Item], glossaries: Mapping[str, Glossary], store: WordingStore
    ) -> None:
        self.items, self.glossaries, self._store = items, glossaries, store
        self.said: list[Wording] = []
        self.originals: dict[tuple[int, str, str], Translation | None] = {}  # of what has changed
        self._books: dict[str, Phrasebook] = {}
        self._firsts: dict[object, Field] = {}
        self._fetched: set[str] = set()  # languages, for all the items at once

    def get(self, item: Item, language: str, name: str) -> Field:
        source = item.sources.get(name) or SourceText(name, "")
        cut, place = cut_field(source, self.glossaries[language]), Place(item.kind, item.key, name)
        old, wordings = item.translations.get((language, name), UNTRANSLATED), NO_WORDINGS
        if language in self._books or self._store.has_any(language):
            book = self._book(language)
            if language not in self._fetched:
                self._fetched.add(language)
                book.fetch(self._sentences(language), (each.key for each in self.items))
            sentences = {*(unit.spot.key for unit in cut.units), *_sentences_in(old)}
            book.fetch(sentences, [item.key])
            wordings = book.of(sentences, place)
        return Field(place, item.origin, source, cut, old, wordings)

    def apply(self, item: Item, language: str, name: str, event: Event) -> bool:
        """Apply the event to one field, and say whether that changed anything."""
        field = self.get(item, language, name)
        if isinstance(event, Answered) and field.is_untouched and len(event.text) <= FITS_ANY_KEY:
            same = event, field.source, item.origin, item.kind  # as most option values are
            new = self._firsts.get(same) or self._firsts.setdefault(same, apply(field, event))
        else:
            new = apply(field, event)
        added = new.wordings.rows[len(field.wordings.rows) :]
        for wording in added:
            self.say(language, wording)
        old, translation = item.translations.get((language, name)), new.translation
        has_nothing = translation.state is State.MISSING and not (old or translation.published)
        if has_nothing or translation == old:
            return bool(added)
        self.originals.setdefault((item.id, language, name), old)
        item.translations[language, name] = translation
        return True

    def take(self, read: Sequence[tuple[Item, Resource]], origin: Origin) -> list[Item]:
        """Update the items from what was just read, and return those whose sources changed."""
        before = [item.sources for item, _ in read]
        changed = [item for item, resource in read if item.take(resource, origin)]
        if any(item.sources for item in changed):
            self._fetched.clear()
        for (item, resource), old in zip(read, before, strict=True):
            for language, name in list(item.translations) if old is not item.sources else ():
                if old.get(name) != item.sources.get(name):
                    self.apply(item, language, name, SourceChanged(old.get(name)))
            for found in resource.translations:
                if found.field in item.sources:
                    self.apply(item, found.language, found.field, found)
        return changed

    def bring_back(self, item: Item, kept: Iterable[tuple[tuple[str, str], Translation]]) -> None:
        """Give a returning resource the translations that it had, before it takes its sources."""
        for (language, name), translation in kept:
            self.originals[item.id, language, name] = None
            item.translations[language, name] = translation

    def apply_to_all(self, event: Event, items: Iterable[Item]) -> int:
        """Apply the event to every translated field of these items, and count those it changed."""
        places = [(item, *place) for item in items for place in item.translations]
        return sum(self.apply(*place, event) for place in places if place[2] in place[0].sources)

    @property
    def newly_due(self) -> int:
        """Count the translated fields that the events have left for an engine to redo."""
        by_id = {item.id: item for item in self.items}
        was_done = (place for place, old in self.originals.items() if old and not old.due)
        return sum(by_id[id_].translations[language, name].due for id_, language, name in was_done)

    def redo_for(self, item: Item, language: str, model: str, *, drafts: bool) -> None:
        """Have a model that is new to the language redo what it has outgrown."""
        for name, translation in item.fields(language):
            if is_outgrown(translation, model, drafts=drafts):
                self.apply(item, language, name, Redo())

    def shared(self, language: str, sentences: Collection[int]) -> Wordings:
        book = self._book(language)
        book.fetch(sentences, ())
        return book.of(sentences, None)

    def say(self, language: str, wording: Wording) -> None:
        id_ = (self.said[-1].id if self.said else self._store.last_id()) + 1
        self.said.append(numbered := replace(wording, language=language, id=id_))
        book = self._book(language)
        book.fetch([wording.key] * wording.everywhere, [wording.place.key] if wording.place else [])
        book.add(numbered)

    def _book(self, language: str) -> Phrasebook:
        if language not in self._books:
            self._books[language] = Phrasebook(language, self._store)
        return self._books[language]

    def _sentences(self, language: str) -> Iterable[int]:
        """Yield the sentences of all the fields, so that one look-up serves them all."""
        for item in self.items:
            for name, source in item.sources.items():
                old = item.translations.get((language, name), UNTRANSLATED)
                yield from _sentences_in(old)
                if old.fingerprint != item.fingerprints[name]:
                    yield from (
                        it.spot.key for it in cut_field(source, self.glossaries[language]).units
                    )


def _sentences_in(translation: Translation) -> Iterable[int]:
    for line in translation.lines:
        yield line.key
        yield from (spot.key for spot in line.was)
