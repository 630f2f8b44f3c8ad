"""Unfinished translation jobs, and the back-off of those that ended badly."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from msgspec import Struct, convert
from sqlalchemy import Connection, bindparam, exists, func, select, true

from domain.backoff import MAX_ATTEMPTS
from domain.sweep.tick import ITEM_BACKOFF, JOB_RETRY, Candidate, JobOutcome
from trueup.ledger import claims, counters
from trueup.ledger.chunks import among, chunks
from trueup.ledger.translation import status
from trueup.ledger.translation.tables import LONGEST_SNOOZE, failures, jobs
from trueup.ledger.upsert import upsert

ERROR_CHARACTERS = 500


class Job(Struct, frozen=True, order=True, gc=False):
    """Its times matter only to queries, and are slow to read."""

    id: int
    resource_id: int
    language: str
    attempts: int
    token: str | None


_UNFINISHED = select(*jobs.c[Job.__struct_fields__])
_COUNT = select(func.count()).select_from(jobs)
_HELD = among(jobs.c.id, "ids"), jobs.c.token == bindparam("token")
_ANY_WANTED = select(exists().where(*_HELD, ~jobs.c.stopped))
_ANY_FAILURE = select(exists(failures))
_NEWEST = _UNFINISHED.order_by(jobs.c.id.desc()).limit(bindparam("rows"))
_END = jobs.delete().where(among(jobs.c.id, "ids"))


def in_flight(connection: Connection) -> int:
    return connection.execute(_COUNT).scalar_one()


def unfinished(connection: Connection) -> Sequence[Job]:
    return [Job(*row) for row in connection.execute(_UNFINISHED).all()]


def failed(connection: Connection) -> set[tuple[int, str]]:
    """Return each resource and language whose last job ended badly."""
    return {(row.resource_id, row.language) for row in connection.execute(select(failures))}


def not_in_flight(connection: Connection, candidates: Iterable[Candidate]) -> list[Candidate]:
    return without(candidates, {(job.resource_id, job.language) for job in unfinished(connection)})


def without(candidates: Iterable[Candidate], taken: Collection[tuple[int, str]]) -> list[Candidate]:
    """Return the same resources, each without the languages that are taken."""
    found = ((each.resource_id, each.languages) for each in candidates)
    return [
        Candidate(id_, tuple(code for code in languages if (id_, code) not in taken))
        for id_, languages in found
    ]


def enqueue(
    connection: Connection, selected: Iterable[Candidate], now: datetime, *, sending: bool
) -> Sequence[Job]:
    """Make the jobs. Unless the caller is `sending` their messages, a watchdog soon does."""
    first_send = claims.waiting(now) | ({"send_at": now + claims.RESEND_AFTER} if sending else {})
    rows = [
        {"resource_id": candidate.resource_id, "language": language, **first_send}
        for candidate in selected
        for language in candidate.languages
    ]
    upsert(connection, jobs, rows)
    made = connection.execute(_NEWEST, {"rows": len(rows)}).all() if rows else []
    return [Job(*row) for row in reversed(made)]


def claim(connection: Connection, ids: Collection[int], token: str, now: datetime) -> list[Job]:
    """Take those that are free. One that has outlasted too many workers fails instead."""
    claimed = _as_jobs(claims.claim(connection, jobs, ids, token, now))
    for job in claimed:
        if job.attempts > MAX_ATTEMPTS:
            fail(connection, job, "its worker stopped before it finished", now)
    return [job for job in claimed if job.attempts <= MAX_ATTEMPTS]


def take_due(connection: Connection, ids: Collection[int], now: datetime) -> list[Job]:
    return _as_jobs(claims.take_due(connection, jobs, now, jobs.c.id.in_(ids)))


def finish(connection: Connection, done: Sequence[Job]) -> None:
    _end(connection, done, JobOutcome.DONE)
    for language in {job.language for job in done}:
        ids = [job.resource_id for job in done if job.language == language]
        forgive(connection, ids, [language])


def cancel(connection: Connection, cancelled: Sequence[Job]) -> None:
    """Return their work to the backlog. A worker that holds one finds it gone."""
    _end(connection, cancelled, JobOutcome.CANCELLED)


def stop(connection: Connection, now: datetime) -> int:
    """Cancel every job, and count them. One that is running first keeps its call's answers."""
    running = jobs.update().where(claims.is_leased(jobs, now)).values(stopped=True)
    ids = set(connection.scalars(running.returning(jobs.c.id)))
    waiting = [job for job in unfinished(connection) if job.id not in ids]
    cancel(connection, waiting)
    return len(ids) + len(waiting)


def any_wanted(connection: Connection, ids: Collection[int], token: str) -> bool:
    """Whether any of these jobs is still held with `token`, and was not stopped."""
    return bool(connection.scalar(_ANY_WANTED, {"ids": list(ids), "token": token}))


def due(connection: Connection, now: datetime) -> set[int]:
    return set(connection.scalars(select(jobs.c.id).where(claims.is_due(jobs, now))))


def snooze(
    connection: Connection, snoozed: Sequence[Job], token: str, until: datetime, now: datetime
) -> None:
    until = min(until, now + LONGEST_SNOOZE)
    claims.release(connection, jobs, [job.id for job in snoozed], token, until, failed=False)
    counters.add(connection, "translation_jobs", len(snoozed), outcome=JobOutcome.SNOOZED)


def retry(connection: Connection, job: Job, error: str, now: datetime) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        fail(connection, job, error, now)
        return
    until = now + JOB_RETRY.after(job.attempts)
    claims.release(connection, jobs, [job.id], job.token or "", until, failed=True)
    counters.add(connection, "translation_jobs", outcome=JobOutcome.RETRIED)


def fail(connection: Connection, job: Job, error: str, now: datetime) -> None:
    """End the job, so that it holds no slot, and have its item back off."""
    _end(connection, [job], JobOutcome.FAILED)
    item = {"resource_id": job.resource_id, "language": job.language}
    count = 1 + (connection.scalar(select(failures.c.count).filter_by(**item)) or 0)
    failure = {"count": count, "retry_at": now + ITEM_BACKOFF.after(count)}
    upsert(connection, failures, [item | failure | {"error": error[:ERROR_CHARACTERS]}])
    status.note_failures(connection, [job.resource_id])


def forgive(
    connection: Connection, resource_ids: Iterable[int], languages: Collection[str] | None = None
) -> None:
    """End the back-off of these resources."""
    if not connection.scalar(_ANY_FAILURE):
        return
    in_languages = true() if languages is None else failures.c.language.in_(languages)
    for chunk in chunks(resource_ids):
        theirs = failures.delete().where(failures.c.resource_id.in_(chunk), in_languages)
        if connection.execute(theirs).rowcount:
            status.note_failures(connection, chunk)


def _as_jobs(rows: Sequence[object]) -> list[Job]:
    return convert(rows, list[Job], from_attributes=True)


def _end(connection: Connection, ended: Sequence[Job], outcome: JobOutcome) -> None:
    for chunk in chunks(ended):
        connection.execute(_END, {"ids": [job.id for job in chunk]})
    counters.add(connection, "translation_jobs", len(ended), outcome=outcome)
