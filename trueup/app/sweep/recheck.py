"""Has the engine redo what failed a check while it was broken."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from domain.field.events import Redo
from domain.field.states import Hold
from domain.settings import SweepSettings
from domain.sweep.engine import Segment
from trueup.app.services import Services
from trueup.app.sweep.engine import Assignment, resolve
from trueup.ledger import settings as settings_table
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import browsing, sweep_record
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.memory import Memory

RESOURCES_A_TRANSACTION = 50


def watch(services: Services) -> None:
    """Run any recheck that is owed. It may read the whole catalog, so it has its own thread."""
    with services.database.read() as connection:
        if not sweep_record.read(connection).recheck:
            return
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
    if settings.translations_enabled and not problems:
        run(services, resolve(services, settings).assigned)


def run(services: Services, assigned: Mapping[str, Assignment]) -> None:
    """Recheck those of these languages that are owed it. A draft engine redoes no better one."""
    with services.database.read() as connection:
        owed = [code for code in sweep_record.read(connection).recheck if code in assigned]
    for language in (code for code in owed if not assigned[code].engine.drafts):
        asked_in_it = (it for it in assigned.values() if it.memory.target.language == language)
        for each in asked_in_it:
            with services.database.read() as connection:
                ids = browsing.with_failed_checks(connection, each.target.language)
            for chunk in chunks(ids, RESOURCES_A_TRANSACTION):
                _recheck(services, each, chunk)
        with services.database.write(Topic.TRANSLATION) as connection:
            sweep_record.set_recheck(connection, language, wanted=False)


def _recheck(services: Services, assigned: Assignment, ids: Sequence[int]) -> None:
    language, memory = assigned.target.language, assigned.memory
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        editing(connection, ids, services.now(), [language]) as fields,
    ):
        failed = [
            (item, name)
            for item in fields.items
            for name, text in item.fields(language)
            if Hold.FAILED_CHECK in text.holds and not text.draft
        ]
        translator = assigned.translator(fields.glossaries[language])
        translator.render(translator.wanted(fields, failed), partial(_forget, connection, memory))
        for item, name in failed:
            fields.apply(item, language, name, Redo())


def _forget(
    connection: Connection, memory: Memory, segments: Sequence[Segment]
) -> dict[Segment, str | None]:
    """Answer from the memory, and forget what fails the checks or needed a second try."""
    known = memory.recall(connection, segments)
    rejected = [each for each, text in known.items() if not each.accepts(text)]
    doubted = [
        replace(each, alone=alone) for each in segments if each.alone for alone in (False, True)
    ]
    memory.forget(connection, rejected + doubted)
    return {segment: known.get(segment) for segment in segments}
