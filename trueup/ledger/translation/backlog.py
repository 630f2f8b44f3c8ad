"""What a tick may select. It reads the first rows of an index, whatever the catalog's size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from heapq import merge
from itertools import chain, islice, zip_longest

from sqlalchemy import ColumnElement, Connection, Table, bindparam, exists, func, select

from domain.catalog.item import Item
from domain.catalog.shops import shop_of
from domain.clock import SKEW
from domain.settings import SweepSettings
from domain.sweep.tick import ITEM_BACKOFF, Candidate
from trueup.ledger.chunks import among, chunks
from trueup.ledger.shop.tables import shop_resources
from trueup.ledger.translation.tables import (
    failures,
    jobs,
    resources,
    sources,
    translation_counts,
    translation_status,
    translations,
)


def _same_job(table: Table) -> ColumnElement[bool]:
    same_resource = table.c.resource_id == translation_status.c.resource_id
    return same_resource & (table.c.language == translation_status.c.language)


# The live shop may have this translation already, or have deleted the resource.
AWAITS_SHOP = exists().where(
    shop_resources.c.resource_id == translation_status.c.resource_id,
    ~shop_resources.c.languages.contains(" " + translation_status.c.language + " ")
    | shop_resources.c.missing_since.is_not(None),
)
BACKING_OFF = (failures.c.retry_at > bindparam("now")) & (
    failures.c.retry_at <= bindparam("latest")
)
SELECTABLE = (
    translation_status.c.due_since.is_not(None),
    ~exists().where(_same_job(jobs)),
    ~AWAITS_SHOP,
    ~exists().where(_same_job(failures), BACKING_OFF),
)
OLDEST = (
    select(translation_status.c.due_since, translation_status.c.resource_id)
    .where(translation_status.c.language == bindparam("language"), *SELECTABLE)
    .where(translation_status.c.status_group == bindparam("status_group"))
    .order_by(translation_status.c.due_since, translation_status.c.resource_id)
    .limit(bindparam("rows"))
)
_BEHIND = (
    select(translation_counts.c.language, translation_counts.c.status_group)
    .where(translation_counts.c.due > 0)
    .order_by(translation_counts.c.due)
)
_DUE_LANGUAGES = select(translation_status.c.resource_id, translation_status.c.language).where(
    among(translation_status.c.resource_id, "ids"),
    among(translation_status.c.language, "languages"),
    *SELECTABLE,
)


def candidates(
    connection: Connection,
    settings: SweepSettings,
    languages: Sequence[str],
    now: datetime,
    most: int,
) -> list[Candidate]:
    """Return up to `most` candidates: in the order of kinds, the longest waiting first.

    Shops take turns, from the least behind, so that a large one holds up no other.
    """
    queues = [row._asdict() for row in connection.execute(_BEHIND) if row.language in languages]
    shops = dict.fromkeys(shop_of(each["status_group"]) for each in queues)
    # A back-off past its longest was set by a clock that ran ahead.
    times = {"now": now, "latest": now + ITEM_BACKOFF.longest + SKEW}

    def oldest(groups: Sequence[str]) -> Iterator[tuple[datetime, int]]:
        wanted = (
            each | times | {"rows": most} for each in queues if each["status_group"] in groups
        )
        yield from merge(*(connection.execute(OLDEST, each).all() for each in wanted))

    def in_order(shop: str) -> Iterable[int]:
        waiting = chain.from_iterable(map(oldest, settings.of(shop).sweep_order))
        return dict.fromkeys(id_ for _, id_ in waiting)

    turns = zip_longest(*(in_order(shop) for shop in shops if shop in settings.shops))
    ids = list(islice(filter(None, chain.from_iterable(turns)), most))
    if not ids:
        return []
    due = defaultdict(list)
    theirs = times | {"ids": ids, "languages": settings.targets}
    for id_, language in connection.execute(_DUE_LANGUAGES, theirs).all():
        due[id_].append(language)
    return [Candidate(id_, tuple(sorted(due[id_]))) for id_ in ids]


def maybe_due(
    connection: Connection, ids: Iterable[int], languages: Sequence[str]
) -> Iterator[int]:
    """Leave out the resources whose every field is up to date, so that they need not be loaded."""
    texts, status = translations.c, translation_status.c
    settled = select(func.count()).where(
        status.resource_id == resources.c.id,
        status.language.in_(languages),
        status.due_since.is_(None),
    )
    up_to_date = select(func.count()).where(
        texts.resource_id == sources.c.resource_id,
        texts.language.in_(languages),
        texts.field == sources.c.field,
        ~texts.due,
    )
    behind = select(resources.c.id).where(
        settled.scalar_subquery() < len(languages),
        # A language that is not tracked has no status rows.
        exists().where(
            sources.c.resource_id == resources.c.id, up_to_date.scalar_subquery() < len(languages)
        ),
    )
    for chunk in chunks(ids):
        found = set(connection.scalars(behind.where(resources.c.id.in_(chunk))))
        yield from (id_ for id_ in chunk if id_ in found)


def due_of(items: Iterable[Item], languages: Sequence[str]) -> Iterator[Candidate]:
    """Yield the candidates among items that someone chose, in languages tracked or not."""
    for item in items:
        if due := tuple(language for language in languages if item.due(language)):
            yield Candidate(item.id, due)
