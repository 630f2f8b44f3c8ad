"""A field as the editor lays it out: a row for each sentence that a person can change."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from msgspec import structs

from domain.catalog.item import Item
from domain.catalog.resources import SourceText, fingerprint
from domain.field.cut_field import cut_field
from domain.field.states import Author, State, note_on, state_of, suggestion_for
from domain.glossary.terms import Glossary
from domain.translation.approval import as_read, obstacle
from domain.translation.changes import PERSON, WHOLE_FIELD
from domain.translation.lines import By
from domain.translation.sentence_pairs import SentencePair, is_whole, sentence_pairs


def field_id(name: str) -> str:
    """Name a field for a form, which would not give the catalog's own text back unchanged."""
    return fingerprint(repr(name))[:12]


@dataclass(frozen=True)
class Row:
    pair: SentencePair
    # The translation does not pair with its source, so `pair` is cut from the translation alone.
    whole: bool = False
    changed: bool = False  # its source is new since the field was last approved
    earlier: str | None = None  # the source sentence that it replaced
    reach: int = 1

    @property
    def address(self) -> str:
        resource_id, name, position = self.pair.place
        return f"{resource_id}-{field_id(name)}-{position}-{self.pair.id}"

    @property
    def version(self) -> str:
        return fingerprint(repr(self.pair.text))[:12]

    @property
    def history_id(self) -> int:
        return WHOLE_FIELD if self.whole else self.pair.id

    @property
    def stands_alone(self) -> bool:
        """Whether its text belongs to this field, so that no correction elsewhere changes it."""
        return self.pair.by in (By.ONLY_HERE, By.UNSURE, By.APPROVED)


class FieldRows:
    def __init__(self, item: Item, name: str, glossary: Glossary) -> None:
        self.item, self.name, self.glossary = item, name, glossary
        self.id, self.source, now = field_id(name), item.sources[name], item.fingerprints[name]
        self.translation = old = item.translations.get((glossary.pair.target, name))
        self.state, self.note = state_of(old, now), note_on(old, now)
        self.whole = is_whole(item, name, glossary)
        self.suggestion = suggestion_for(old, now) if self.whole else None
        self.text = old.text if old else ""
        self.version = f"{self.id}-{fingerprint(repr((now, self.text)))}"

    @property
    def earlier_source(self) -> str | None:
        earlier = self.translation.earlier_source if self.translation else None
        return earlier if earlier != self.source.text and self.state is not State.FRESH else None

    @property
    def own_source(self) -> SourceText:
        """The translation, as text to cut into sentences."""
        return structs.replace(self.source, text=self.text, context="")

    @cached_property
    def obstacle(self) -> str | None:
        """Why one key does not approve it, if it waits."""
        old = self.translation
        if not old or self.state is not State.REVIEW or as_read(self.source, old, self.glossary):
            return None
        return obstacle(self.source, old) or "Some of its sentences need you first."

    @cached_property
    def rows(self) -> list[Row]:
        if self.whole:
            return self._own_sentences()
        pairs = sentence_pairs(self.item, self.name, self.glossary)
        if not self.earlier_source:
            return [Row(pair, changed=pair.outdated) for pair in pairs]
        earlier = cut_field(structs.replace(self.source, text=self.earlier_source), self.glossary)
        before = {unit.text for unit in earlier.units}
        gone = before - {pair.source for pair in pairs}
        return [
            Row(
                pair,
                changed=pair.outdated or pair.source not in before,
                earlier=_likest(pair.source, gone) if pair.outdated else None,
            )
            for pair in pairs
        ]

    def _own_sentences(self) -> list[Row]:
        old = self.translation
        assert old
        author = {Author.MACHINE: old.engine, Author.PERSON: PERSON}.get(old.author, old.author)
        alone = replace(self.item, sources={self.name: self.own_source}, translations={})
        return [
            Row(
                replace(pair, text=pair.source, by=By.ONLY_HERE, author=author, state=self.state),
                whole=True,
            )
            for pair in sentence_pairs(alone, self.name, self.glossary)
        ]


def _likest(text: str, others: set[str]) -> str | None:
    return next(iter(get_close_matches(text, sorted(others), 1, cutoff=0.3)), None)
