"""Works off the marking that changes owe, a short transaction at a time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
from time import monotonic

from domain.field.fields import Fields
from domain.field.wordings import Change
from trueup.app.progress import Progress, unwatched
from trueup.app.services import Services
from trueup.ledger import heartbeats
from trueup.ledger.database import Topic
from trueup.ledger.translation import editing, marking
from trueup.ledger.translation import owed as owed_rows

# Waiting writers only poll for SQLite's lock, so each hold is followed by a pause of this share.
PAUSE = 0.3


@contextmanager
def changing(
    services: Services, change: Change, ids: Sequence[int], languages: Collection[str] | None
) -> Iterator[Fields]:
    """Edit these resources in one transaction. `settle` then takes that to the rest."""
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        editing.editing(connection, ids, services.now(), languages, change) as fields,
    ):
        yield fields


def owed(services: Services) -> int:
    """Return at most how many resources are still to be looked at."""
    with services.database.read() as connection:
        return sum(each.resources for each in owed_rows.read(connection))


def settle(services: Services) -> bool:
    """Finish what is owed: now in a command, else in the background. Say whether it waited."""
    if not owed(services):
        return False
    if services.watching is None:
        Thread(target=finish, args=(services,), name="marking", daemon=True).start()
        return False
    with services.watching() as progress:
        finish(services, progress)
    return True


def before_export(services: Services) -> None:
    """Wait until the stored states are true, so that nothing goes out as fresh that is not."""
    if owed(services):
        finish(services)


def finish(services: Services, progress: Progress = unwatched) -> None:
    with services.marking:
        total = owed(services)
        while not services.stopping.is_set() and step(services):
            progress(max(total - owed(services), 0), total)


def step(services: Services) -> bool:
    """Mark a few resources, and say whether there were any."""
    with services.database.read() as connection:
        found = marking.next_step(connection)
        if found is None:
            return False
        shared = services.watching is None or heartbeats.alive(connection, services.now())
    with services.database.write(Topic.TRANSLATION) as connection:
        started = monotonic()
        marking.take(connection, found, services.now())
    services.stopping.wait(PAUSE * (monotonic() - started) if shared else 0)
    return True
