"""What a person looks through: the catalog, the review queue, and one resource in the editor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from domain.catalog.item import Item
from domain.field.states import State
from domain.people.launch import CatalogSelection
from trueup.app.review.selection import mark
from trueup.app.services import Services
from trueup.ledger.translation import browsing, items, jobs, overview
from trueup.ledger.translation.browsing import FAILING, PAGE_ROWS, STATES, Failure, Filter, Page

__all__ = ["FAILING", "PAGE_ROWS", "STATES", "Filter"]


@dataclass(frozen=True)
class ListedResource:
    """A resource, as it stands in one language."""

    item: Item
    mark: str
    translated_title: str
    states: Counter[State]
    in_flight: bool
    failure: Failure | None


@dataclass(frozen=True)
class Catalog:
    is_empty: bool
    statuses: Sequence[str]
    in_flight: int


def catalog(services: Services) -> Catalog:
    with services.database.read() as connection:
        is_empty = not overview.has_resources(connection)
        return Catalog(is_empty, browsing.statuses(connection), jobs.in_flight(connection))


def page(services: Services, wanted: Filter, **where: int) -> Page:
    with services.database.read() as connection:
        return browsing.page(connection, wanted, **where)


def listed(services: Services, ids: Sequence[int], language: str) -> list[ListedResource]:
    with services.database.read() as connection:
        in_flight = browsing.in_flight_among(connection, ids, language)
        failures = browsing.failures_of(connection, ids, language)
        return [
            ListedResource(
                item,
                mark(item),
                title.text if (title := item.translations.get((language, "title"))) else "",
                Counter(text.state for _, text in item.fields(language)),
                item.id in in_flight,
                failures.get(item.id),
            )
            for item in items.load(connection, ids, [language])
        ]


def queue(services: Services) -> tuple[Counter[str], Counter[str]]:
    """Count, by language, the fields that wait in review and the jobs that are failing."""
    with services.database.read() as connection:
        return browsing.total(connection, "review"), browsing.total(connection, "failing")


def next_in_review(
    services: Services, language: str, selection: CatalogSelection, **where: int
) -> int | None:
    """Return the one that waits `after` or `before` an id. After the last comes the first."""
    if ids := page(services, Filter(language, "review", selection=selection), rows=1, **where).ids:
        return ids[0]
    return next_in_review(services, language, selection) if where.get("after") else None
