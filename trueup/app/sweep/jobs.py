"""Works one message's jobs: claim them, translate what is due, and store what is still wanted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from time import monotonic

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from domain.catalog.item import FieldFilter, Item
from domain.errors import InputError, ProviderError, Refused
from domain.field.machine import Answered
from domain.sweep.rendering import Unfinished
from domain.sweep.translator import Translator
from trueup.app.leases import Lease
from trueup.app.services import Services
from trueup.app.sweep.asking import Asking
from trueup.app.sweep.calls import Calls, Interrupted
from trueup.app.sweep.engine import assignment
from trueup.app.sweep.judging import Judging
from trueup.app.sweep.tick import read_settings
from trueup.ledger import counters
from trueup.ledger.database import Topic
from trueup.ledger.translation import items, jobs, sweep_record
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.jobs import Job
from trueup.ledger.translation.tables import jobs as jobs_table

log = structlog.get_logger()

# Resources in one message. Fewer are fresh edits, which should not wait for a cheaper tier.
SMALLEST_BACKLOG = 5
# Jobs that would wait longer for their engine give their slots to another engine's.
LONGEST_SHARED_WAIT = timedelta(seconds=30)


@dataclass(frozen=True)
class Work:
    """What came of a message's jobs, ready to be stored."""

    translator: Translator
    asking: Asking
    items: Sequence[Item]  # as they were translated
    results: dict[int, list[tuple[str, Answered | Unfinished]]]  # by resource


def work(services: Services, job_ids: Sequence[int], wanted: FieldFilter | None = None) -> None:
    lease, started = Lease(services, Topic.TRANSLATION, jobs_table, job_ids), monotonic()
    with lease.renewing(), services.database.turn.taken():
        with services.database.write(Topic.TRANSLATION) as connection:
            claimed = jobs.claim(connection, job_ids, lease.token, services.now())
        if not claimed:
            return
        try:
            done = _translate(lease, claimed, wanted)
        except SQLAlchemyError:
            raise  # the lease runs out, and the jobs are sent again
        except Exception as error:
            _give_back(lease, claimed, error)
            return
        with services.database.write(Topic.TRANSLATION) as connection:
            _store(connection, _held(connection, lease, claimed), done, services.now())
            counters.observe(
                connection, "translation_job_seconds", monotonic() - started, len(claimed)
            )


def _translate(lease: Lease, claimed: Sequence[Job], wanted: FieldFilter | None) -> Work:
    services = lease.services
    language, settings = claimed[0].language, read_settings(services)
    assigned = assignment(services, settings, language)
    parent, always_review = assigned.memory.target.language, settings.always_reviews(language)
    with services.database.read() as connection:
        found = items.load(connection, [job.resource_id for job in claimed], {language, parent})
        fields = items.fields_of(connection, found)
        glossary, is_backlog = fields.glossaries[language], len(claimed) >= SMALLEST_BACKLOG
        memory = assigned.memory_for_calls(connection, glossary, patient=is_backlog)
        translator = assigned.translator(glossary)
        due = [(item, name) for item in found for name in item.narrowed(wanted).due(language)]
        taken, due = translator.inherited(fields, due, parent, always_review=always_review)
        asked = translator.wanted(fields, due)
    asking = Asking(Calls(services, assigned.engine, memory, lease))
    judging = Judging.beside(asking, services.judge) if services.judge else None
    translator = replace(translator, judge=judging.verdicts if judging else None)
    translated = translator.translate(asked, asking.ask, memory.model, always_review=always_review)
    asking.interrupted = asking.interrupted or (judging.interrupted if judging else None)
    until = asking.interrupted and asking.interrupted.until
    if until and settings.engines and until - services.now() > LONGEST_SHARED_WAIT:
        asking.interrupted = Interrupted()
    results = defaultdict(list)
    for (item, name), result in [*taken, *zip(due, translated, strict=True)]:
        results[item.id].append((name, result))
    return Work(translator, asking, found, results)


def _give_back(lease: Lease, claimed: Sequence[Job], error: Exception) -> None:
    with lease.writing() as connection:
        now, held = lease.services.now(), _held(connection, lease, claimed)
        if isinstance(error, InputError | ProviderError):
            # The settings, the engine or this language is unusable, which the next tick names.
            log.warning("job.cancelled", jobs=len(held), error=str(error))
            jobs.cancel(connection, held)
            return
        log.exception("job.crashed", jobs=len(held))
        for job in held:
            jobs.retry(connection, job, f"an unexpected {type(error).__name__}; see the log", now)


def _held(connection: Connection, lease: Lease, claimed: Sequence[Job]) -> list[Job]:
    ids = set(lease.held(connection))
    return [job for job in claimed if job.id in ids]


def _store(connection: Connection, held: Sequence[Job], done: Work, now: datetime) -> None:
    language = done.translator.target.language
    ids = [job.resource_id for job in held]
    with editing(connection, ids, now, [language], earlier=done.items) as fields:
        for item in fields.items:
            for name, result in done.results[item.id]:
                if isinstance(result, Answered) and name in item.sources:
                    fields.apply(item, language, name, result)
    if done.results and not done.translator.judge:
        sweep_record.note_unjudged(connection)
    _settle(connection, held, done, now)
    engine, characters = done.translator.engine.name, done.asking.remembered_characters
    counters.add(connection, "translation_characters", characters, engine=engine, origin="memory")


def _settle(connection: Connection, held: Sequence[Job], done: Work, now: datetime) -> None:
    """Finish, fail, retry or hand back each job, by what became of its own segments."""
    finished, interrupted = [], []
    for job in held:
        unanswered = [
            segment
            for _, result in done.results[job.resource_id]
            if isinstance(result, Unfinished)
            for segment in result.segments
        ]
        error = next(filter(None, map(done.asking.errors.get, unanswered)), None)
        if not unanswered:
            finished.append(job)
        elif error is None:
            interrupted.append(job)
        else:
            log.info(
                "job.failed", resource_id=job.resource_id, language=job.language, error=str(error)
            )
            (jobs.fail if isinstance(error, Refused) else jobs.retry)(
                connection, job, str(error), now
            )
    jobs.finish(connection, finished)
    if until := done.asking.interrupted and done.asking.interrupted.until:
        jobs.snooze(connection, interrupted, done.asking.calls.token, until, now)
    else:
        jobs.cancel(connection, interrupted)
