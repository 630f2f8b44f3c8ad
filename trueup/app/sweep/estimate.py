"""What a run would send to the engine, after the memory. It changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.catalog.resources import Origin, Resource, SourceText
from domain.glossary.terms import Glossary, Term
from domain.plurals import count
from domain.settings import SweepSettings
from domain.sweep.engine import Segment
from domain.sweep.translator import Translator
from trueup.app.services import Services
from trueup.app.sweep.engine import require
from trueup.app.translation.assembly import fields_to_ask
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import budget, catalog, glossary, terms
from trueup.ledger.translation.memory import Memory
from trueup.providers.files import CatalogFile

_WHAT_IS_PAID_FOR = attrgetter("text", "context", "alone", "terms")


@dataclass
class Estimate:
    engine: str
    paid: bool
    characters_left_today: int | None  # of `daily_characters`; none for a free engine
    jobs: int = 0
    fields: int = 0
    characters: int = 0
    remembered_characters: int = 0

    def __str__(self) -> str:
        cost = f"{count(self.characters, 'character')} to {self.engine}"
        free = f" Another {self.remembered_characters:,} are already translated, and cost nothing."
        return (
            f"Translating {count(self.fields, 'field')} would send {cost}."
            f"{free if self.remembered_characters else ''} {self.bound}"
        )

    @property
    def bound(self) -> str:
        """Say what can come on top of `characters`, and what the bill cannot pass."""
        if not self.paid:
            return "This engine is free."
        return (
            "Retries and checks of the engine can add to that, but today's budget allows only "
            f"{count(self.characters_left_today or 0, 'more character')}."
        )


@dataclass
class DryRun:
    """Renders fields from the memory alone, and notes each segment that it is asked for."""

    connection: Connection
    memory: Memory
    translator: Translator
    asked: dict[Segment, bool] = field(default_factory=dict)  # whether it is remembered

    def segments(
        self, due: Sequence[tuple[Item, SourceText]], *, afresh: bool
    ) -> dict[Segment, bool]:
        self.asked = {}
        fields = fields_to_ask(self.connection, self.translator, due, afresh=afresh)
        self.translator.render(fields, self._ask)
        return self.asked

    def _ask(self, segments: Sequence[Segment]) -> dict[Segment, str]:
        known = self.memory.recall(self.connection, segments)
        self.asked |= {segment: segment in known for segment in segments}
        return known


def estimate(
    services: Services,
    settings: SweepSettings,
    found: Iterable[Item],
    *,
    afresh: bool = False,
    vendors: Iterable[str] = (),
) -> Estimate:
    """With `afresh`, count what "translate again" would send: all machine text, memory or not."""
    engine = services.engine
    memories = require(services, settings).memories
    with services.database.read() as connection:
        left = max(settings.daily_characters - budget.used(connection, services.now()), 0)
        total = Estimate(engine.name, engine.paid, left if engine.paid else None)
        new_vendors = glossary.unknown_vendors(connection, set(vendors))
        dry_runs = {}
        for code, memory in memories.items():
            its = _glossary(connection, code, new_vendors, settings.source_language)
            dry_runs[code] = DryRun(connection, memory, Translator(engine, memory.target, its))
        counted: set[int] = set()  # hashes, since a large catalog has millions of segments
        for chunk in chunks(found):
            for language, dry_run in dry_runs.items():
                for item in chunk:
                    item.redo_for(language, dry_run.memory.model, drafts=engine.drafts)
                    item.redo(language, item.sources if afresh else ())
                due = [(item, source) for item in chunk for source in item.due(language)]
                total.jobs += len({id(item) for item, _ in due})
                total.fields += len(due)
                segments = dry_run.segments(due, afresh=afresh)
                for segment, remembered in segments.items():
                    mark = hash((language, *_WHAT_IS_PAID_FOR(segment)))
                    if mark in counted or (remembered and not afresh):
                        total.remembered_characters += len(segment.text)
                    else:
                        total.characters += len(segment.text)
                        counted.add(mark)
    return total


def _glossary(
    connection: Connection, language: str, new_vendors: list[Term], source: str
) -> Glossary:
    if new_vendors:
        return Glossary(terms.terms(connection) + new_vendors, language, source)
    return terms.current(connection, language)


def estimate_file(services: Services, settings: SweepSettings, file: CatalogFile) -> Estimate:
    """Estimate a file without importing it, since a running service would start paying."""
    vendors = (resource.vendor for resource in file.resources)
    found = as_if_stored(services, settings, file.resources, file.origin)
    is_in_file = file.field_filter()
    narrowed = (item.narrowed(is_in_file) for item in found)
    return estimate(services, settings, narrowed, vendors=vendors)


def as_if_stored(
    services: Services, settings: SweepSettings, resources: Iterable[Resource], origin: Origin
) -> Iterator[Item]:
    """Yield the items that would be swept if these resources were stored."""
    for chunk in chunks(resources):
        with services.database.read() as connection:
            keys = [(each.kind, each.key) for each in chunk]
            by_key = catalog.load_by_key(connection, keys, settings.targets)
        for resource in chunk:
            item = by_key.get((resource.kind, resource.key)) or Item.new(resource, origin)
            item.skip_fields = settings.skip_fields
            item.take(resource, origin)
            if item.status_group in settings.status_groups:
                yield item
