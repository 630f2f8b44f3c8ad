"""Each resource's categories and tags, and the resources that a selection names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Text, func, intersect, select

from domain.catalog.item import Item
from domain.catalog.resources import Kind, Resource
from domain.errors import InputError
from domain.people.launch import CatalogSelection, Facet, by_key
from trueup.ledger.people.tables import resource_labels
from trueup.ledger.translation.tables import resources, translation_status
from trueup.ledger.upsert import upsert_rows

_c = resource_labels.c


class LaunchProgress(NamedTuple):
    """Resources, in one language."""

    resources: int
    left: int  # with a field that is missing, stale or in review
    in_review: int
    drafts: int  # that the sweep leaves out


def take(connection: Connection, read: Sequence[tuple[Item, Resource]]) -> None:
    """Store the categories and tags that a selection goes by."""
    categories = {
        item.id: each.categories or [item.category]
        for item, each in read
        if each.category or (item.category and "product_type" in item.sources)
    }
    _label(connection, Facet.CATEGORY, categories)
    _label(connection, Facet.TAG, {it.id: each.tags for it, each in read if each.tags is not None})


def _label(connection: Connection, facet: Facet, names: Mapping[int, Iterable[str]]) -> None:
    if not names:
        return
    connection.execute(resource_labels.delete().where(_c.resource_id.in_(names), _c.facet == facet))
    rows = [(id_, facet, *label) for id_, its in names.items() for label in by_key(its).items()]
    upsert_rows(connection, resource_labels, ("resource_id", "facet", "key", "name"), rows)


def conditions(
    selection: CatalogSelection, id_: ColumnElement[int], *, listed: int = 1
) -> list[ColumnElement[bool]]:
    """Return what keeps a query to the selection, given its column of resources' ids.

    SQLite lists all of an IN before it starts. So at most the part that is likely to be the
    smallest is `listed`, and the others are looked up for each row that is left.
    """
    parts = _labelled(selection)
    its = resources.c if id_ is resources.c.id else resources.alias().c
    own = _own(selection, its)
    if own and id_ is not resources.c.id:
        parts, own = [*parts, select(its.id).where(*own)], []
    looked_up = [part.where(part.selected_columns[0] == id_).exists() for part in parts[listed:]]
    return [*map(id_.in_, parts[:listed]), *looked_up, *own]


def _labelled(selection: CatalogSelection) -> list[Select[int]]:
    return [
        select(_c.resource_id).where(_c.facet == facet, _c.key.in_(by_key(names)))
        for facet, names in reversed(selection.labels.items())
    ]


def _own(selection: CatalogSelection, its: Any) -> list[ColumnElement[bool]]:
    own = [its.changed_at >= selection.changed_since] if selection.changed_since else []
    return own + ([its.shop == selection.shop] if selection.shop else [])


def ids(
    connection: Connection, selection: CatalogSelection, *only: ColumnElement[bool]
) -> Sequence[int]:
    """A category or tag that nothing has is refused, or a typo would look like finished work."""
    for facet, names in selection.labels.items():
        for key, name in by_key(names).items():
            if not connection.scalar(select(1).where(_c.facet == facet, _c.key == key).limit(1)):
                raise InputError(f"no product has the {facet} {name!r}")
    if selection.shop and not connection.scalar(
        select(resources.c.id).filter_by(shop=selection.shop).limit(1)
    ):
        raise InputError(f"no resource is in the shop {selection.shop[:40]!r}")
    return members(connection, selection, *only)


def members(
    connection: Connection, selection: CatalogSelection, *only: ColumnElement[bool]
) -> list[int]:
    """They come as one text: fetching 100,000 rows takes several times as long as finding them."""
    parts, own = _labelled(selection), [*_own(selection, resources.c), *only]
    if own or not parts:
        parts.append(select(resources.c.id).where(*own))
    (id_,) = intersect(*parts).subquery().c
    listed = connection.scalar(select(func.aggregate_strings(id_.cast(Text), " "))) or ""
    return sorted(set(map(int, listed.split())))


def with_status(statuses: Collection[str]) -> list[ColumnElement[bool]]:
    return [resources.c.kind == Kind.PRODUCT, resources.c.status.in_(statuses)]


def progress(
    connection: Connection, selection: CatalogSelection, language: str, drafts: Collection[str]
) -> LaunchProgress:
    c = translation_status.c
    which = (c.missing + c.stale + c.review > 0, c.review > 0, c.status_group.in_(drafts))
    counted = select(func.count(), *(func.count().filter(each) for each in which))
    counted = counted.where(c.language == language, *conditions(selection, c.resource_id))
    return LaunchProgress._make(connection.execute(counted).one())


def names(connection: Connection, facet: Facet, most: int) -> Sequence[str]:
    """List the names on the newest products, where a launch's are, and read no others."""
    newest = select(resources.c.id).order_by(resources.c.id.desc()).offset(10 * most)
    is_new = _c.resource_id > (connection.scalar(newest.limit(1)) or 0)
    found = select(_c.name).where(is_new, _c.facet + "" == facet).distinct()
    return connection.scalars(found.order_by(_c.name).limit(most)).all()
