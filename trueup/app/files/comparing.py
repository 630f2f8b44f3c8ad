"""Compares a catalog file with what is stored, and changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from domain.catalog.item import Item
from domain.catalog.likeness import is_another_catalog, is_another_product
from domain.catalog.resources import Kind, Origin, Resource
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import catalog
from trueup.providers.files import CatalogFile

FILE_ORIGINS = [origin for origin in Origin if not origin.live]
_COMPARED_PRODUCTS = 200


@dataclass(frozen=True)
class Changes:
    new: int
    changed: int
    gone: int  # came from a file before, and is not in this one


def changes(services: Services, file: CatalogFile) -> Changes:
    shared = changed = from_files = 0
    for item, resource in _shared(services, file):
        before = item.origin, item.status
        shared += 1
        from_files += not item.origin.live
        changed += item.take(resource, file.origin) or before != (item.origin, item.status)
    with services.database.read() as connection:
        counts = catalog.counts_by_origin(connection, file.shop)
    gone = sum(counts.get(origin, 0) for origin in FILE_ORIGINS) - from_files
    return Changes(file.count - shared, changed, gone)


def absent_ids(
    services: Services, file: CatalogFile, origins: list[Origin], shop: str | None = None
) -> list[int]:
    """List the resources from these origins that the file does not have."""
    kept: set[int] = set()
    with services.database.read() as connection:
        stored = catalog.all_ids(connection, origins, shop)
        for chunk in chunks(file.resources if stored else ()):
            keys = [(each.kind, each.key) for each in chunk]
            kept.update(catalog.ids_of(connection, keys).values())
    return [id_ for id_ in stored if id_ not in kept]


def sign_of_another_catalog(services: Services, file: CatalogFile) -> str | None:
    """Say why the file seems to be another catalog that reuses the stored one's keys."""
    products = (pair for pair in _shared(services, file) if pair[0].kind is not Kind.CATEGORY)
    compared = list(islice(products, _COMPARED_PRODUCTS))
    others = [(item, read) for item, read in compared if is_another_product(item, read)]
    if not is_another_catalog(len(others), len(compared)):
        return None
    item, read = others[0]
    return (
        f"{file.name} looks like another catalog with the same ids: {item.key[:40]} is "
        f"{item.title[:60]!r} here, and {Item.new(read, file.origin).title[:60]!r} in the file"
    )


def other_fields(services: Services, file: CatalogFile) -> list[str]:
    """Name the kinds of stored field that the file's first products would keep unmentioned."""
    found: set[str] = set()
    for item, read in islice(_shared(services, file), _COMPARED_PRODUCTS):
        item.take(read, file.origin)
        found |= item.sources.keys() - {text.field for text in read.texts}
    return sorted({field.partition(":")[0] for field in found})[:10]


def _shared(services: Services, file: CatalogFile) -> Iterator[tuple[Item, Resource]]:
    """Yield each stored item that the file has too, with what the file says of it."""
    with services.database.read() as connection:
        if not catalog.counts_by_origin(connection):
            return
    for chunk in chunks(file.resources):
        with services.database.read() as connection:
            stored = catalog.load_by_key(connection, [(each.kind, each.key) for each in chunk], ())
        yield from ((item, read) for read in chunk if (item := stored.get((read.kind, read.key))))
