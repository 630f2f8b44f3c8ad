"""Puts jobs into messages. The ceiling counts jobs, but one message and one call carry many."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.ledger import claims
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation.jobs import Job
from trueup.ledger.translation.tables import jobs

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
    """Send each job whose wait is over, or whose message or worker was lost."""
    with services.database.read() as connection:
        if not claims.any_due(connection, jobs, services.now()):
            return
    with services.database.write(Topic.TRANSLATION) as connection:
        due = claims.take_due(connection, jobs, services.now())
    send(services, due)
