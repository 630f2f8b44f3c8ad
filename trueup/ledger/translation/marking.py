"""Carries a change through the catalog in short transactions. A crash loses none of it.

The change and the marking that it owes are committed together. Each step then marks a few
resources and moves a cursor past them, in one transaction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice

import msgspec
from sqlalchemy import Connection, select

from trueup.ledger.translation import browsing, editing
from trueup.ledger.translation.tables import markings
from trueup.ledger.translation.tasks import AnyTask, Retranslating, Window


@dataclass(frozen=True)
class Step:
    marking_id: int
    task: AnyTask
    window: Window
    ids: list[int]


def next_step(connection: Connection) -> Step | None:
    """Find the next few resources to mark. Markings are done in the order they were owed."""
    row = connection.execute(select(markings).order_by(markings.c.id).limit(1)).first()
    if row is None:
        return None
    task = _decoded(row.task)
    last = min(browsing.id_after(connection, row.after_id, task.window) or row.last_id, row.last_id)
    ids = list(islice(task.find(connection, Window(row.after_id, last)), task.at_once))
    return Step(
        row.id, task, Window(row.after_id, ids[-1] if len(ids) == task.at_once else last), ids
    )


def found_by(connection: Connection, task: AnyTask) -> Iterator[int]:
    """Yield every resource that the task may affect."""
    after, end = 0, browsing.last_id(connection)
    while after < end:
        last = browsing.id_after(connection, after, task.window) or end
        yield from task.find(connection, Window(after, last))
        after = last


def retranslations(connection: Connection) -> list[int]:
    """List the changes that are still gaining fields."""
    tasks = connection.scalars(select(markings.c.task).filter_by(kind=Retranslating.__name__))
    return [msgspec.json.decode(each, type=Retranslating).change for each in tasks]


def take(connection: Connection, step: Step, now: datetime) -> None:
    """Mark the step's resources, unless another process has."""
    ours = markings.c.id == step.marking_id, markings.c.after_id == step.window.after
    if connection.execute(
        markings.update().where(*ours).values(after_id=step.window.last)
    ).rowcount:
        connection.execute(markings.delete().where(markings.c.after_id >= markings.c.last_id))
        editing.mark(connection, step.task, step.ids, now)


@lru_cache(maxsize=1)  # a task keeps what it has compiled from one step to the next
def _decoded(stored: str) -> AnyTask:
    task: AnyTask = msgspec.json.decode(stored, type=AnyTask)
    return task
