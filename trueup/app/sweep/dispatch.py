"""Puts jobs into messages. The ceiling counts jobs, but one message and one call carry many."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import jobs
from trueup.ledger.translation.jobs import Job

JOBS_PER_MESSAGE = 50


def messages(due: Iterable[Job]) -> Iterator[list[int]]:
    """Group job ids by language. A job that failed goes alone, so it fails no other twice."""
    by_language = defaultdict(list)
    for job in due:
        if job.attempts:
            yield [job.id]
        else:
            by_language[job.language].append(job.id)
    for ids in by_language.values():
        yield from chunks(ids, JOBS_PER_MESSAGE)


def send(services: Services, due: Iterable[Job]) -> None:
    if services.messages.reach_workers:
        for ids in messages(due):
            services.messages.send(ActorName.TRANSLATE, ids)


def send_due(services: Services) -> None:
    send(services, take_due(services))


def take_due(services: Services, among: set[int] | None = None) -> list[Job]:
    """Take each job whose wait is over, or whose message or worker was lost."""
    with services.database.read() as connection:
        due = jobs.due(connection, services.now())
    if not (due := due if among is None else due & among):
        return []
    with services.database.write(Topic.TRANSLATION) as connection:
        return jobs.take_due(connection, due, services.now())
