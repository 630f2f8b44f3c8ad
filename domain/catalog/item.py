"""A stored resource with its text, as the sweep, the page and the exports work on it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from msgspec import structs

from domain.catalog.kinds import status_group
from domain.catalog.pictures import first_picture
from domain.catalog.resources import Kind, Origin, Resource, SourceText, fingerprint
from domain.catalog.skipping import is_skipped
from domain.field.states import (
    Author,
    Entry,
    State,
    Translation,
    needs_engine,
    note_on,
    state_of,
    suggestion_for,
)
from domain.text.documents import document
from domain.text.passages import UNPRINTABLE
from domain.translation.transitions import (
    after_new_context,
    after_shop,
    marked_for_redo,
    should_be_redone,
)

TITLE_CHARACTERS = 300  # enough to list and search by
CATEGORY_CHARACTERS = 100
SUMMARY_CHARACTERS = 120
# A title this short, such as "Tank", means different things in different categories.
SHORT_TITLE_WORDS = 2
TITLE_CONTEXT = "a product in the category "

FieldFilter = Callable[[Kind, str, str], bool]  # takes a resource's kind and key, and a field


@dataclass(slots=True)
class Item:
    id: int
    kind: Kind
    key: str
    origin: Origin
    status: str
    title: str
    sources: dict[str, SourceText] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    translations: dict[tuple[str, str], Translation] = field(default_factory=dict)
    category: str = ""
    skip_fields: Collection[str] = ()
    picture: str = ""

    @classmethod
    def new(cls, resource: Resource, origin: Origin) -> Self:
        """Create an unsaved item from a resource, without its text."""
        title = _title(resource.kind, resource.texts, resource.key)
        item = cls(0, resource.kind, resource.key, origin, "active", title)
        item._take_details(resource, origin)
        return item

    @property
    def status_group(self) -> str:
        return status_group(self.kind, self.status)

    @property
    def about(self) -> str:
        """Describe it for an engine: title and category, then a line of its description."""
        name = f"{self.title} ({self.category})" if self.category else self.title
        source = self.sources.get("description")
        return f"{name}\n{_start(source)}" if source else name

    def fields(self, language: str) -> Iterator[tuple[str, Translation | None, str]]:
        """Yield the name, translation and source's fingerprint of each field not skipped."""
        for name, source in self.fingerprints.items():
            if not (self.skip_fields and is_skipped(name, self.skip_fields)):
                yield name, self.translations.get((language, name)), source

    def narrowed(self, wanted: FieldFilter | None) -> Self:
        """Return a view, never to be saved, whose `fields` are only the wanted ones."""
        if wanted is None:
            return self
        names = [name for name in self.fingerprints if wanted(self.kind, self.key, name)]
        if len(names) == len(self.fingerprints):
            return self
        return replace(self, fingerprints={name: self.fingerprints[name] for name in names})

    def due(self, language: str) -> list[SourceText]:
        """Return the sources to translate. For text that may be ours, the one that it stood by."""
        return [
            structs.replace(self.sources[name], text=translation.earlier_source)
            if translation and translation.maybe_ours and translation.earlier_source
            else self.sources[name]
            for name, translation, source in self.fields(language)
            if needs_engine(translation, source)
        ]

    def leftovers(self, language: str) -> list[str]:
        """Return the cleared fields whose machine text the live shop still shows."""
        return [
            name
            for (its_language, name), text in self.translations.items()
            if its_language == language and name not in self.sources
            if text.published and text.author is Author.MACHINE
        ]

    def take(self, resource: Resource, origin: Origin) -> bool:
        """Update this item from what was just read, and say whether any source changed."""
        changed = self._take_sources(resource)
        for found in resource.translations:
            place, source = (found.language, found.field), self.fingerprints.get(found.field)
            if source and (translation := after_shop(self.translations.get(place), found, source)):
                self.translations[place] = translation
        self._take_details(resource, origin)
        self.title = _title(self.kind, self.sources.values(), self.key)
        return changed

    def redo(self, language: str, names: Iterable[str]) -> int:
        """Make these fields' machine text stale, and count them. A person's text never is."""
        redone = 0
        for name in names:
            if old := self.translations.get((language, name)):
                new = self.translations[language, name] = marked_for_redo(old)
                redone += new.redo
        return redone

    def redo_for(self, language: str, model: str, *, drafts: bool) -> None:
        fields = self.fields(language)
        lesser = [
            name
            for name, text, _ in fields
            if text and should_be_redone(text, model, drafts=drafts)
        ]
        self.redo(language, lesser)

    def entries(self, language: str) -> Iterator[Entry]:
        for name, translation, now in self.fields(language):
            source, state = self.sources[name], state_of(translation, now)
            yield Entry(
                self.kind,
                self.key,
                name,
                language,
                source.text,
                translation.text if translation else None,
                state,
                note_on(translation, now) if state is State.REVIEW else None,
                suggestion_for(translation, now),
                self.origin,
                source.format,
                source.reference,
                translation is not None and translation.must_be_read,
            )

    def _take_details(self, resource: Resource, origin: Origin) -> None:
        self.origin, self.status = origin, resource.status or self.status
        self.category = self._category_after(resource)
        self.picture = first_picture(resource.picture) or self.picture

    def _category_after(self, resource: Resource) -> str:
        types = (text.text for text in resource.texts if text.field == "product_type")
        read = " ".join((resource.category or next(types, "")).split())
        return read[:CATEGORY_CHARACTERS] or self.category

    def sources_after(self, resource: Resource) -> dict[str, SourceText]:
        read = {text.field: text for text in resource.texts}
        title, category = read.get("title"), self._category_after(resource)
        if title and category and len(title.text.split()) <= SHORT_TITLE_WORDS:
            read["title"] = structs.replace(title, context=TITLE_CONTEXT + category)
        return {
            name: text
            for name, text in (self.sources | read).items()
            if text.text.strip() and (name in read or not name.startswith(resource.replaces))
        }

    def _take_sources(self, resource: Resource) -> bool:
        """Replace the sources. A cleared field keeps its translations, in case it returns."""
        texts = self.sources_after(resource)
        if texts == self.sources:
            return False
        fingerprints = {name: fingerprint(text.text) for name, text in texts.items()}
        for (language, name), old in self.translations.items():
            was, now = self.sources.get(name), texts.get(name)
            was_current = old.fingerprint == self.fingerprints.get(name)
            if was and was_current and old.fingerprint != fingerprints.get(name):
                self.translations[language, name] = structs.replace(old, earlier_source=was.text)
            elif was and now and now.context != was.context:
                self.translations[language, name] = after_new_context(old)
        self.sources, self.fingerprints = texts, fingerprints
        return True


def _title(kind: Kind, texts: Collection[SourceText], key: str) -> str:
    """Return the title or, for content that has none, such as a policy, how its text starts."""
    title = next((text.text.strip() for text in texts if text.field == "title"), "")
    starts = () if title or kind is Kind.PRODUCT else map(_start, texts)
    return (title or next(filter(None, starts), key))[:TITLE_CHARACTERS]


def _start(source: SourceText) -> str:
    passages = document(source.text, source.format).passages[:1]
    start = "".join(passage.text[: 4 * SUMMARY_CHARACTERS] for passage, _ in passages)
    return " ".join(UNPRINTABLE.sub(" ", start).split())[:SUMMARY_CHARACTERS]
