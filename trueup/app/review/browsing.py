"""What a person looks through: the catalog, the review queue, and one resource in the editor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from domain.catalog.item import Item
from domain.field.states import State
from domain.people.launch import EVERYTHING, CatalogSelection
from domain.review.selection import mark
from trueup.app.services import Services
from trueup.ledger.translation import browsing, items, jobs, overview
from trueup.ledger.translation.browsing import FAILING, PAGE_ROWS, STATES, Failure, Filter, Page

__all__ = ["FAILING", "PAGE_ROWS", "STATES", "Filter"]


@dataclass(frozen=True)
class ListedField:
    item: Item
    mark: str
    translated_title: str
    states: Counter[State]
    in_flight: bool
    failure: Failure | None


@dataclass(frozen=True)
class Listing:
    page: Page
    lines: list[ListedField]


@dataclass(frozen=True)
class Catalog:
    is_empty: bool
    statuses: Sequence[str]
    in_flight: int


@dataclass(frozen=True)
class Queue:
    """By language, the fields that wait in review and the jobs that are failing."""

    waiting: dict[str, int]
    failing: dict[str, int]


@dataclass(frozen=True)
class Opened:
    """A resource in the editor, with its neighbours in the review queue."""

    item: Item
    failure: Failure | None
    previous: int | None
    following: int | None


def catalog(services: Services) -> Catalog:
    with services.database.read() as connection:
        is_empty = not overview.has_resources(connection)
        return Catalog(is_empty, browsing.statuses(connection), jobs.in_flight(connection))


def listing(services: Services, wanted: Filter, *, after: int, before: int) -> Listing:
    language = wanted.language
    with services.database.read() as connection:
        page = browsing.page(connection, wanted, after=after, before=before)
        in_flight = browsing.in_flight_among(connection, page.ids, language)
        failures = browsing.failures_of(connection, page.ids, language)
        found = items.load(connection, page.ids, [language])
    lines = [
        ListedField(
            item,
            mark(item),
            title.text if (title := item.translations.get((language, "title"))) else "",
            Counter(text.state for _, text in item.fields(language)),
            item.id in in_flight,
            failures.get(item.id),
        )
        for item in found
    ]
    return Listing(page, lines)


def queue(services: Services) -> Queue:
    with services.database.read() as connection:
        waiting = browsing.fields_in_review(connection)
        return Queue(waiting, browsing.failing_by_language(connection))


def next_in_review(
    services: Services, language: str, selection: CatalogSelection, after: int = 0
) -> int | None:
    with services.database.read() as connection:
        return browsing.next_in_review(
            connection, Filter(language, "review", selection=selection), after
        )


def open_resource(
    services: Services, language: str, id_: int, selection: CatalogSelection = EVERYTHING
) -> Opened | None:
    waiting = Filter(language, "review", selection=selection)
    with services.database.read() as connection:
        if not (found := items.load(connection, [id_], [language])):
            return None
        following = browsing.next_in_review(connection, waiting, id_)
        return Opened(
            found[0],
            browsing.failures_of(connection, [id_], language).get(id_),
            browsing.previous_in_review(connection, waiting, id_),
            None if following == id_ else following,
        )
