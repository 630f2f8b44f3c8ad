"""Approves resources' translations, or gives the machine those that are in doubt."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from domain.catalog.resources import Kind
from domain.catalog.shops import MAIN, in_shop
from domain.errors import InputError
from domain.field.approving import Approval, why_left
from domain.field.events import Reclaimed
from domain.field.states import State
from domain.field.wordings import Change
from domain.people.launch import EVERYTHING, CatalogSelection
from domain.settings import SweepSettings
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.shop import names
from trueup.ledger import settings as settings_table
from trueup.ledger.chunks import chunks
from trueup.ledger.people import launches
from trueup.ledger.shop import catalog as shop_catalog
from trueup.ledger.translation import browsing, catalog, items

AT_ONCE = 100


def approve(
    services: Services,
    change: Change,
    ids: Iterable[int],
    how: Approval | Reclaimed,
    languages: Collection[str] | None = None,
) -> int:
    """Approve these resources' text as one change, and count the fields."""
    count = 0
    for chunk in chunks(ids, AT_ONCE):
        with marking.changing(services, change, chunk, languages) as fields:
            count += fields.apply_to_all(how, fields.items)
    marking.settle(services)
    return count


def reclaim(services: Services, change: Change, shop: str = "") -> int:
    """Give the machine the text in review that may not be a person's, and count the fields.

    Text of other languages, kinds and statuses stays, since nobody was asked to approve it.
    """
    shop = shop and names.known(services, shop)
    with services.database.read() as connection:
        settings = settings_table.read(connection, SweepSettings)
        ids = shop_catalog.in_doubt(connection, settings.of(shop) if shop else settings)
    return approve(services, change, ids, Reclaimed(), settings.targets)


def still_waiting(
    services: Services, ids: Iterable[int], languages: Collection[str] | None
) -> Counter[str]:
    """Count these resources' fields that are in review, by the reason that approving left them."""
    with services.database.read() as connection:
        return Counter(
            why_left(text)
            for item in items.stream(connection, ids, languages)
            for (_, name), text in item.translations.items()
            if name in item.sources and text.state is State.REVIEW
        )


def ids_to_approve(
    services: Services, keys: Sequence[str], selection: CatalogSelection = EVERYTHING
) -> Sequence[int]:
    """Find the resources with these keys or, given none, all whose text waits."""
    with services.database.read() as connection:
        chosen = launches.ids(connection, selection) if selection else None
        if not keys:
            return browsing.in_review(connection) if chosen is None else chosen
        keys = [in_shop(selection.shop or MAIN, key) for key in keys]
        found = catalog.ids_of(connection, [(kind, key) for key in keys for kind in Kind])
    if unknown := set(keys) - {key for _, key in found}:
        raise InputError(f"no resource has the key {min(unknown)!r}")
    return [id_ for id_ in found.values() if chosen is None or id_ in chosen]
