"""Has the engine redo what it may have got wrong while it was broken, or before an upgrade."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.field.states import Author, Hold
from domain.languages import Pair
from domain.settings import SweepSettings
from domain.sweep.engine import Segment
from domain.sweep.rendering import Field
from domain.sweep.translator import Translator
from domain.text.audit import looks_wrong
from domain.translation.item_checks import hold_unfit
from trueup.app.services import Services
from trueup.app.sweep.engine import resolve
from trueup.ledger import settings as settings_table
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, items, suspects, sweep_record, terms
from trueup.ledger.translation.memory import Memory

RESOURCES_A_TRANSACTION = 50


def watch(services: Services) -> None:
    """Run any recheck that is owed. It may read the whole catalog, so it has its own thread."""
    with services.database.read() as connection:
        if not sweep_record.read(connection).recheck:
            return
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
    if settings.translations_enabled and not problems:
        run(services, resolve(services, settings).memories)


def run(services: Services, memories: Mapping[str, Memory]) -> None:
    """Recheck those of these languages that are owed it. A draft engine redoes no better one."""
    with services.database.read() as connection:
        owed = [code for code in sweep_record.read(connection).recheck if code in memories]
    for language in owed if owed and not services.engine.drafts else ():
        _recheck(services, memories[language])
        with services.database.write(Topic.TRANSLATION) as connection:
            sweep_record.set_recheck(connection, language, wanted=False)


def _recheck(services: Services, memory: Memory) -> None:
    language, all_echoes = memory.target.language, False
    with services.database.read() as connection:
        ids = set(suspects.with_failed_checks(connection, language))
        # Since the upgrade, whatever a broken engine got past the probes has failed a check.
        if language in sweep_record.read(connection).unaudited:
            ids.update(_failing_checks(connection, memory.target.pair))
            if not memory.target.same_language:
                all_echoes = suspects.most_titles_are_unchanged(connection, language)
                ids.update(suspects.with_unchanged_text(connection, language))
    for chunk in chunks(sorted(ids), RESOURCES_A_TRANSACTION):
        with (
            services.database.write(Topic.TRANSLATION) as connection,
            items.editing(connection, chunk, services.now(), [language]) as found,
        ):
            glossary = terms.current(connection, language)
            translator = Translator(services.engine, memory.target, glossary)
            for item in found:
                _redo(connection, memory, translator, item, all_echoes=all_echoes)


def _failing_checks(connection: Connection, pair: Pair) -> Iterator[int]:
    """Yield the resources whose machine text was stored before a check that it fails."""
    for item in items.stream(connection, catalog.all_ids(connection), [pair.target]):
        if hold_unfit(item) or _wrong_fields(item, pair):
            yield item.id


def _wrong_fields(item: Item, pair: Pair) -> list[str]:
    return [
        name
        for name, text, _ in item.fields(pair.target)
        if text
        and text.author is Author.MACHINE
        and looks_wrong(item.sources[name], text.text, pair)
    ]


def _redo(
    connection: Connection, memory: Memory, translator: Translator, item: Item, *, all_echoes: bool
) -> None:
    """Make stale the fields that failed a check and, if the item was echoed, the unchanged ones."""
    failed, unchanged = _wrong_fields(item, memory.target.pair), []
    for name, text, _ in item.fields(memory.target.language):
        if text and text.author is Author.MACHINE and not text.draft:
            if text.hold is Hold.FAILED_CHECK:
                failed.append(name)
            elif text.text.strip() == item.sources[name].text.strip():
                unchanged.append(name)
    echoed: list[Segment] = []
    translator.render([Field(item.sources[name]) for name in unchanged], partial(_echo, echoed))
    if all_echoes or any(each.alone for each in echoed):  # a name gets no second try
        memory.forget(connection, echoed)
        item.redo(memory.target.language, unchanged)
    fields = [Field(item.sources[name]) for name in failed]
    translator.render(fields, partial(_forget_rejected, connection, memory))
    item.redo(memory.target.language, failed)


def _echo(asked: list[Segment], segments: Sequence[Segment]) -> dict[Segment, str]:
    asked += segments
    return {segment: segment.text for segment in segments}


def _forget_rejected(
    connection: Connection, memory: Memory, segments: Sequence[Segment]
) -> dict[Segment, str | None]:
    known = memory.recall(connection, segments)
    rejected = [each for each, text in known.items() if not each.accepts(text)]
    doubted = [
        replace(each, alone=alone) for each in segments if each.alone for alone in (False, True)
    ]
    memory.forget(connection, rejected + doubted)
    return {segment: known.get(segment) for segment in segments}
