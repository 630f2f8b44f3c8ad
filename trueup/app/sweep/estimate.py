"""What a run would send to the engine, after the memory. It changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.catalog.resources import Origin, Resource
from domain.field.events import Redo
from domain.field.fields import Fields
from domain.plurals import count
from domain.settings import SweepSettings
from domain.sweep.engine import Segment
from domain.sweep.translator import Translator
from trueup.app.services import Services
from trueup.app.sweep.engine import require
from trueup.app.sweep.judging import verdict_memory
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import budget, catalog, glossary, items, terms
from trueup.ledger.translation.memory import Memory
from trueup.ledger.translation.tasks import Task
from trueup.ledger.translation.wordings import StoredWordings
from trueup.providers.files import CatalogFile

_WHAT_IS_PAID_FOR = attrgetter("text", "context", "alone", "terms")


@dataclass
class Estimate:
    engine: str
    paid: bool
    characters_left_today: int | None  # of `daily_characters`; none if nothing counts against it
    jobs: int = 0
    fields: int = 0
    characters: int = 0  # beside a paid engine, a free one's are left out
    remembered_characters: int = 0
    judge_characters: int = (
        0  # of both texts; a new translation is taken to be as long as its source
    )

    @property
    def billed(self) -> int:
        return self.characters * self.paid + self.judge_characters

    @property
    def is_over_budget(self) -> bool:
        return self.billed > (self.characters_left_today or 0)

    def __str__(self) -> str:
        cost = f"{count(self.characters, 'character')} to {self.engine}"
        cost += (
            f", and about {self.judge_characters:,} to the judge" if self.judge_characters else ""
        )
        free = f" Another {self.remembered_characters:,} are already translated, and cost nothing."
        said = f"Translating {count(self.fields, 'field')} would send {cost}."
        said += free if self.remembered_characters else ""
        if self.characters_left_today is None:
            return f"{said} This engine is free."
        return (
            f"{said} Retries and checks of the engine can add to that. Today's budget has "
            f"{count(self.characters_left_today, 'character')} left."
        )


@dataclass
class DryRun:
    """Renders fields from the memory alone, and notes each segment that it is asked for."""

    connection: Connection
    memory: Memory
    translator: Translator
    asked: dict[Segment, bool] = field(default_factory=dict)  # whether it is remembered
    verdicts: Memory | None = None  # the judge's
    unread: set[Segment] = field(default_factory=set)  # remembered answers that it has not read

    def segments(self, fields: Fields, due: Sequence[tuple[Item, str]]) -> dict[Segment, bool]:
        self.asked, self.unread = {}, set()
        translator = replace(self.translator, judge=self._judge if self.verdicts else None)
        translator.render(self.translator.wanted(fields, due), self._ask)
        return self.asked

    def _ask(self, segments: Sequence[Segment]) -> dict[Segment, str]:
        known = self.memory.recall(self.connection, segments)
        self.asked |= {segment: segment in known for segment in segments}
        return known

    def _judge(self, questions: Sequence[Segment]) -> dict[Segment, str]:
        known = self.verdicts.recall(self.connection, questions) if self.verdicts else {}
        self.unread.update(each for each in questions if each not in known)
        return known


def estimate(
    services: Services,
    settings: SweepSettings,
    found: Iterable[Item],
    *,
    afresh: bool = False,
    vendors: Iterable[str] = (),
    after: Sequence[Task] = (),
) -> Estimate:
    """With `afresh`, count what "translate again" would send: all machine text, memory or not."""
    resolved = require(services, settings)
    judge, paid = resolved.judge, any(each.paid for each in resolved.engines)
    names = " and ".join(each.name for each in resolved.engines if each.paid == paid)
    with services.database.read() as connection:
        left = max(settings.daily_characters - budget.used(connection, services.now()), 0)
        total = Estimate(names, paid, left if paid or judge else None)
        glossaries = terms.glossaries(connection)
        new_vendors = glossary.unknown_vendors(connection, set(vendors))
        if new_vendors or glossaries.source != settings.source_language:
            glossaries = terms.Glossaries(glossaries.terms + new_vendors, settings.source_language)
        dry_runs = {
            code: DryRun(connection, its.memory, its.translator(glossaries[code]))
            for code, its in resolved.assigned.items()
        }
        for each in dry_runs.values():
            each.verdicts = verdict_memory(judge, each.memory.target) if judge else None
        counted: set[int] = set()  # hashes, since a large catalog has millions of segments
        for chunk in chunks(found, items.STREAMED_AT_ONCE):
            fields = Fields(chunk, glossaries, StoredWordings(connection))
            for task in after:
                task.mark(connection, fields)
            if afresh:
                fields.apply_to_all(Redo(afresh=True), chunk)
            for language, dry_run in dry_runs.items():
                engine, asked_in = dry_run.translator.engine, dry_run.memory.target.language
                for item in chunk:
                    fields.redo_for(item, language, dry_run.memory.model, drafts=engine.drafts)
                due = [(item, name) for item in chunk for name in item.due(language)]
                total.jobs += len({id(item) for item, _ in due})
                total.fields += len(due)
                _, due = dry_run.translator.inherited(fields, due, asked_in)
                segments = dry_run.segments(fields, due)
                for segment, remembered in segments.items():
                    mark = hash((asked_in, *_WHAT_IS_PAID_FOR(segment)))
                    if mark in counted or (remembered and not afresh):
                        total.remembered_characters += len(segment.text)
                    else:
                        total.characters += len(segment.text) if engine.paid == paid else 0
                        total.judge_characters += 2 * len(segment.text) + 1 if judge else 0
                        counted.add(mark)
                for question in () if afresh else dry_run.unread:
                    mark = hash((asked_in, *_WHAT_IS_PAID_FOR(question)))
                    total.judge_characters += len(question.text) * (mark not in counted)
                    counted.add(mark)
    return total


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
            read = [(by_key.get((it.kind, it.key)) or Item.new(it, origin), it) for it in chunk]
            items.fields_of(connection, [item for item, _ in read]).take(read, origin)
        for item, _ in read:
            item.skip_fields = settings.skip_fields
            if item.status_group in settings.status_groups:
                yield item
