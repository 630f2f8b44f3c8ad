"""Lists for people to page through. A page starts at an id, so a deep one costs no more."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, literal_column, or_, select

from domain.catalog.kinds import CATEGORY_GROUP
from domain.field.states import Hold
from domain.glossary.terms import Term
from domain.people.launch import EVERYTHING, CatalogSelection
from trueup.ledger.chunks import among
from trueup.ledger.people import launches
from trueup.ledger.translation.tables import (
    FIELD_COUNTS,
    STATUS_GROUP,
    failures,
    glossary,
    jobs,
    resources,
    sentence_uses,
    sentences,
    translation_counts,
    translation_status,
    translations,
)

PAGE_ROWS = 50
FAILING = "failing"
STATES = (*FIELD_COUNTS, FAILING)
MOST_SEARCH_WORDS = 8
SMALL_SELECTION = 20_000  # resources
# A bound zero would keep the databases from using their partial indexes.
_ZERO: ColumnElement[int] = literal_column("0")


@dataclass(frozen=True)
class Filter:
    language: str = ""
    state: str = ""  # one of STATES: at least one field is in it, in `language`
    status_group: str | None = None
    search: str = ""
    selection: CatalogSelection = EVERYTHING


@dataclass(frozen=True)
class Page:
    ids: Sequence[int]
    has_earlier: bool
    has_later: bool


@dataclass(frozen=True)
class Failure:
    count: int
    retry_at: datetime
    error: str


def page(
    connection: Connection,
    wanted: Filter,
    *,
    after: int = 0,
    before: int = 0,
    rows: int = PAGE_ROWS,
) -> Page:
    """Return a page of resources, in the order that they were first read."""
    query = _matching(wanted)
    id_ = query.selected_columns[0]
    query = query.where(*launches.conditions(wanted.selection, id_)).limit(rows + 1)
    if before:
        ids = connection.scalars(query.where(id_ < before).order_by(id_.desc())).all()
        return Page(ids[:rows][::-1], len(ids) > rows, True)
    ids = connection.scalars(query.where(id_ > after).order_by(id_)).all()
    return Page(ids[:rows], after > 0, len(ids) > rows)


def following(connection: Connection, selection: CatalogSelection, after: int) -> Iterator[int]:
    """Yield the selection's resources that come after this one, reading only as many as needed."""
    while ids := page(connection, Filter(selection=selection), after=after, rows=10_000).ids:
        yield from ids
        after = ids[-1]


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(resources.c.id))) or 0


def id_after(connection: Connection, after: int, count: int) -> int | None:
    """Return the id that comes this many resources later, if there are as many."""
    following = select(resources.c.id).where(resources.c.id > after).order_by(resources.c.id)
    id_: int | None = connection.scalar(following.offset(count - 1).limit(1))
    return id_


def total(connection: Connection, name: str) -> Counter[str]:
    """Add up one of the counts for each language, whatever the product's status."""
    c = translation_counts.c
    totals = connection.execute(select(c.language, func.sum(c[name])).group_by(c.language))
    return Counter({language: int(count) for language, count in totals})


def failures_of(connection: Connection, ids: Collection[int], language: str) -> dict[int, Failure]:
    theirs = _still_failing().where(
        failures.c.resource_id.in_(ids), failures.c.language == language
    )
    return {id_: Failure(*rest) for id_, _, *rest in connection.execute(theirs)}


def in_flight_among(connection: Connection, ids: Collection[int], language: str) -> set[int]:
    theirs = select(jobs.c.resource_id).where(jobs.c.resource_id.in_(ids))
    return set(connection.scalars(theirs.where(jobs.c.language == language)))


def statuses(connection: Connection) -> Sequence[str]:
    used = select(translation_counts.c.status_group).where(
        translation_counts.c.resources > 0, translation_counts.c.status_group != CATEGORY_GROUP
    )
    return connection.scalars(used.distinct().order_by(translation_counts.c.status_group)).all()


def due_ids(
    connection: Connection, status_groups: Collection[str], every: int = 1, most: int | None = None
) -> Sequence[int]:
    """List the resources in the backlog, or those of them whose id is a multiple of `every`."""
    c = translation_status.c
    due = select(c.resource_id).where(
        c.due_since.is_not(None), c.status_group.in_(status_groups), c.resource_id % every == 0
    )
    return sorted(set(connection.scalars(due.limit(most))))


def in_review(connection: Connection, *where: ColumnElement[bool]) -> Sequence[int]:
    """List the resources with text that waits for a person, in any language."""
    held = select(translations.c.resource_id).where(translations.c.state == "review", *where)
    return connection.scalars(held.distinct().order_by(translations.c.resource_id)).all()


def with_failed_checks(
    connection: Connection, language: str, selection: CatalogSelection = EVERYTHING
) -> Sequence[int]:
    """Only the resources that wait in review are read."""
    status, c = translation_status.c, translations.c
    waiting = select(status.resource_id).where(status.language == language, status.review > _ZERO)
    waiting = waiting.where(*launches.conditions(selection, status.resource_id))
    return in_review(
        connection, c.resource_id.in_(waiting), c.language == language, is_held(Hold.FAILED_CHECK)
    )


def sentences_in(
    connection: Connection, selection: CatalogSelection
) -> tuple[list[ColumnElement[bool]], list[ColumnElement[bool]]]:
    """Return what keeps the sentences to the selection, and what keeps their uses to it.

    A small selection's sentences are listed. A large one's are so common that it is quicker to
    try each in turn. Most selections lie close together, so a range of ids rules out much.
    """
    if not selection:
        return [], []
    ids, uses = launches.members(connection, selection) or [0], sentence_uses.c
    held = launches.conditions(selection, uses.resource_id, listed=0)
    held.append(uses.resource_id.between(ids[0], ids[-1]))
    used = select(uses.sentence_id).where(uses.fields > 0)
    # The limit and the materializing each keep PostgreSQL to the plan that is meant.
    if len(ids) > SMALL_SELECTION:
        one = used.where(uses.sentence_id == sentences.c.id, *held).limit(1)
        return [one.scalar_subquery().is_not(None)], held
    its = used.where(among(uses.resource_id, "ids").params(ids=ids)).distinct()
    return [sentences.c.id.in_(select(its.cte().prefix_with("MATERIALIZED")))], held


def is_held(*holds: Hold) -> ColumnElement[bool]:
    return or_(*(translations.c.holds.contains(f'"{hold}":') for hold in holds))


def errors(connection: Connection) -> dict[tuple[int, str], str]:
    """Return the last error of each failed job, by resource and language."""
    rows = connection.execute(select(failures))
    return {(row.resource_id, row.language): row.error for row in rows}


def terms(
    connection: Connection, search: str, skip: int, languages: Collection[str]
) -> tuple[list[Term], int]:
    """Return a page of the glossary, and how many terms match in all.

    Given `languages`, it leaves out the terms of any other.
    """
    c = glossary.c
    shown = [~c.removed, *([c.language.in_(["", *languages])] if languages else [])]
    listed = select(c.term, c.language, c.translation, c.vendor).where(*shown)
    listed = listed.order_by(c.term, c.language)
    if not search:
        total = connection.execute(select(func.count()).where(*shown)).scalar_one()
        rows = connection.execute(listed.offset(skip).limit(PAGE_ROWS))
        return [Term(*row) for row in rows], total
    wanted = search.casefold()  # SQLite's own lower() knows only ASCII
    found = [
        row
        for row in connection.execute(listed).all()
        if wanted in f"{row[0]}\n{row[2] or ''}".casefold()
    ]
    return [Term(*row) for row in found[skip : skip + PAGE_ROWS]], len(found)


def _matching(wanted: Filter) -> Select[int]:
    words = wanted.search.casefold().split()[:MOST_SEARCH_WORDS]
    described = [resources.c.search.contains(word, autoescape=True) for word in words]
    if wanted.status_group is not None:
        described.append(STATUS_GROUP.in_([wanted.status_group]))
    if not wanted.state:
        return select(resources.c.id).where(*described)
    if wanted.state == FAILING:
        table, query = failures, _still_failing().with_only_columns(failures.c.resource_id)
    else:
        table, query = translation_status, select(translation_status.c.resource_id)
        query = query.where(translation_status.c[wanted.state] > _ZERO)
    if described:
        query = query.join(resources, resources.c.id == table.c.resource_id).where(*described)
    return query.where(table.c.language == wanted.language)


def _still_failing() -> Select[*tuple[Any, ...]]:
    """Select the failures that still matter. One stays on record after a person writes the text."""
    failing = select(translation_status.c.failing).where(
        translation_status.c.resource_id == failures.c.resource_id,
        translation_status.c.language == failures.c.language,
    )
    return select(failures).where(failing.scalar_subquery() > 0)
