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
from sqlalchemy import Connection, func, select

from domain.glossary.terms import Term
from trueup.ledger.translation import browsing, sentence_index
from trueup.ledger.translation.tables import markings, resources, translations
from trueup.ledger.translation.tasks import AnyTask, Corrected, NewTerms, Window

WINDOW = 1_000  # resources that one step looks through, outside the lock
ON_THE_SPOT = 250  # resources, or fields of a correction, that are marked with the change itself


@dataclass(frozen=True)
class Step:
    marking_id: int
    task: AnyTask
    window: Window
    ids: list[int]


def owe(connection: Connection, task: AnyTask, now: datetime) -> int:
    """Mark what the task affects now, if that is little, or else later. Count the fields marked."""
    if task.needs_translations and not connection.scalar(select(translations.c.field).limit(1)):
        return 0
    last = browsing.last_id(connection)
    first = connection.scalar(select(func.min(markings.c.id)))
    if isinstance(task, Corrected):
        fields = sum(sentence_index.reach(connection, task.sentences).values())
        is_little = fields <= ON_THE_SPOT
    else:
        fields, is_little = None, _id_after(connection, 0, ON_THE_SPOT + 1) is None
    if is_little and first is None:
        ids = list(task.find(connection, Window(0, last)))
        return task.mark(connection, ids, now) if ids else 0
    if isinstance(task, NewTerms) and not task.removed:
        task = NewTerms(task.added + _take_waiting_terms(connection), ())
    connection.execute(
        markings.insert().values(
            kind=type(task).__name__,
            task=msgspec.json.encode(task).decode(),
            languages=task.only_in(),
            most_fields=fields,
            after_id=0,
            last_id=last,
        )
    )
    return 0


def next_step(connection: Connection) -> Step | None:
    """Find the next few resources to mark. Markings are done in the order they were owed."""
    row = connection.execute(select(markings).order_by(markings.c.id).limit(1)).first()
    if row is None:
        return None
    task = _decoded(row.task)
    last = min(_id_after(connection, row.after_id, WINDOW) or row.last_id, row.last_id)
    ids = list(islice(task.find(connection, Window(row.after_id, last)), task.at_once))
    return Step(
        row.id, task, Window(row.after_id, ids[-1] if len(ids) == task.at_once else last), ids
    )


def found_by(connection: Connection, task: AnyTask) -> Iterator[int]:
    """Yield every resource that the task may affect."""
    after, end = 0, browsing.last_id(connection)
    while after < end:
        last = _id_after(connection, after, WINDOW) or end
        yield from task.find(connection, Window(after, last))
        after = last


def take(connection: Connection, step: Step, now: datetime) -> None:
    """Mark the step's resources, unless another process has."""
    ours = markings.c.id == step.marking_id, markings.c.after_id == step.window.after
    if connection.execute(
        markings.update().where(*ours).values(after_id=step.window.last)
    ).rowcount:
        if step.ids:
            step.task.mark(connection, step.ids, now)
        connection.execute(markings.delete().where(markings.c.after_id >= markings.c.last_id))


def _take_waiting_terms(connection: Connection) -> tuple[Term, ...]:
    """Remove the added terms that no step has begun on, so that an import scans only once."""
    unbegun = markings.c.kind == NewTerms.__name__, markings.c.after_id == 0
    for row in connection.execute(select(markings).where(*unbegun)).all():
        task = _decoded(row.task)
        if isinstance(task, NewTerms) and not task.removed:
            connection.execute(markings.delete().where(markings.c.id == row.id))
            return task.added
    return ()


def _id_after(connection: Connection, after: int, count: int) -> int | None:
    following = select(resources.c.id).where(resources.c.id > after).order_by(resources.c.id)
    id_: int | None = connection.scalar(following.offset(count - 1).limit(1))
    return id_


@lru_cache(maxsize=1)  # a task keeps what it has compiled from one step to the next
def _decoded(stored: str) -> AnyTask:
    task: AnyTask = msgspec.json.decode(stored, type=AnyTask)
    return task
