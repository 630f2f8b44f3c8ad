"""A stored resource with its text, as the sweep, the page and the exports work on it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from msgspec import structs

from domain.catalog.kinds import DRAFTS, PRE_LAUNCH, status_group
from domain.catalog.pictures import first_picture
from domain.catalog.resources import Kind, Origin, Resource, SourceText, fingerprint
from domain.catalog.shops import bare, in_shop, shop_of
from domain.catalog.skipping import is_skipped
from domain.field.states import UNTRANSLATED, Entry, Translation
from domain.text.documents import document

TITLE_CHARACTERS = 300  # enough to list and search by
CATEGORY_CHARACTERS = 100
# A title this short, such as "Tank", means different things in different categories.
SHORT_TITLE_WORDS = 2
TITLE_CONTEXT = "a product in the category "

FieldFilter = Callable[[Kind, str], Collection[str]]  # names a resource's wanted fields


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
    other_languages: Collection[str] = ()  # that only other shops are translated into
    stamp: str = field(default="", compare=False)  # as stored; other sources have another

    @classmethod
    def new(cls, resource: Resource, origin: Origin) -> Self:
        """Create an unsaved item from a resource, without its text."""
        title = _title(resource.kind, resource.texts, resource.key)
        item = cls(0, resource.kind, resource.key, origin, "active", title)
        item._take_details(resource, origin)
        return item

    @property
    def status_group(self) -> str:
        return in_shop(shop_of(self.key), status_group(self.kind, self.status))

    @property
    def about(self) -> str:
        """Describe it for an engine: title and category, then a line of its description."""
        name = f"{self.title} ({self.category})" if self.category else self.title
        source = self.sources.get("description")
        return f"{name}\n{_start(source)}" if source else name

    def fields(self, language: str) -> Iterator[tuple[str, Translation]]:
        """Yield the name and translation of each field that is not skipped."""
        for name in () if language in self.other_languages else self.fingerprints:
            if not (self.skip_fields and is_skipped(name, self.skip_fields)):
                yield name, self.translations.get((language, name), UNTRANSLATED)

    def narrowed(self, wanted: FieldFilter | None) -> Self:
        """Return a view, never to be saved, whose `fields` are only the wanted ones."""
        if not (others := wanted and self.fingerprints.keys() - wanted(self.kind, self.key)):
            return self
        kept = {name: it for name, it in self.fingerprints.items() if name not in others}
        return replace(self, fingerprints=kept)

    def due(self, language: str) -> list[str]:
        """Name the fields that an engine has work to do on."""
        return [name for name, translation in self.fields(language) if translation.due]

    def leftovers(self, language: str) -> list[str]:
        """Return the cleared fields whose machine text the live shop still shows."""
        return [
            name
            for (its_language, name), text in self.translations.items()
            if its_language == language and name not in self.sources
            if text.published and text.has_machines_words
        ]

    def take(self, resource: Resource, origin: Origin) -> bool:
        """Take the sources and details, and say whether any source changed. See `Fields.take`."""
        texts = self.sources_after(resource)
        if changed := texts != self.sources:
            self.sources = texts
            self.fingerprints = {name: fingerprint(text.text) for name, text in texts.items()}
        self._take_details(resource, origin)
        self.title = _title(self.kind, self.sources.values(), self.key)
        return changed

    def entries(self, language: str) -> Iterator[Entry]:
        for name, translation in self.fields(language):
            source = self.sources[name]
            yield Entry(
                self.kind,
                self.key,
                name,
                language,
                source.text,
                translation.text or None,
                translation.state,
                translation.note,
                translation.suggestion,
                self.origin,
                source.format,
                source.reference,
                translation.must_be_read,
            )

    def _take_details(self, resource: Resource, origin: Origin) -> None:
        self.origin = origin
        if resource.status and not (self.status == PRE_LAUNCH and resource.status in DRAFTS):
            self.status = resource.status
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


def _title(kind: Kind, texts: Collection[SourceText], key: str) -> str:
    """Return the title or, for content that has none, such as a policy, how its text starts."""
    title = next((text.text.strip() for text in texts if text.field == "title"), "")
    starts = () if title or kind is Kind.PRODUCT else map(_start, texts)
    return (title or next(filter(None, starts), bare(key)))[:TITLE_CHARACTERS]


def _start(source: SourceText) -> str:
    return document(source.text, source.format).opening
