"""What has gone from one of the live shop's lists: resources, and the shop's own translations."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, func, literal, or_, select

from domain.catalog.resources import Kind, Origin
from domain.field.events import Withdrawn
from domain.field.states import By
from domain.shop.finders import deletion_cutoff
from domain.shop.interface import Shop, ShopList
from trueup.ledger.shop.tables import shop_resources
from trueup.ledger.tables import Moment
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.tables import resources, translations

Among = ColumnElement[bool]  # a condition on `resources`
Named = Row[*tuple[Any, ...]]  # with an id, a kind and a key

NAMED = select(resources.c.id, resources.c.kind, resources.c.key)
COUNTED = select(func.count()).select_from(resources)
MISSING = shop_resources.c.missing_since.is_not(None)
REMOVED = (translations.c.whole == By.SHOP) & translations.c.published.is_(None)
HAS_SOURCE = translations.c.fingerprint != ""


def is_of(shop: Shop) -> Among:
    return (resources.c.origin == shop.origin) & (resources.c.shop == shop.name)


def in_list(shop: Shop, listing: ShopList) -> Among:
    """Select a list's resources. Of its kind's lists, a key is in that of the longest prefix."""
    longer = (
        each.prefix
        for each in shop.listings
        if each.kind is listing.kind and each.prefix.startswith(listing.prefix)
    )
    return and_(
        is_of(shop),
        resources.c.kind == listing.kind,
        _starts_with(listing.prefix),
        *(~_starts_with(prefix) for prefix in longer if prefix != listing.prefix),
    )


def in_no_list(connection: Connection, shop: Shop) -> Sequence[int]:
    """Return the resources of another live shop, or of a list that this one no longer has."""
    live = resources.c.origin.in_([origin for origin in Origin if origin.live])
    listed = or_(*(in_list(shop, listing) for listing in shop.listings))
    return connection.scalars(
        select(resources.c.id).where(live, resources.c.shop == shop.name, ~listed)
    ).all()


def after(connection: Connection, among: Among, id_: int, most: int) -> Sequence[Named]:
    following = NAMED.where(among, resources.c.id > id_).order_by(resources.c.id)
    return connection.execute(following.limit(most)).all()


def not_missing(connection: Connection, among: Among) -> Sequence[Named]:
    return connection.execute(NAMED.join(shop_resources).where(among, ~MISSING)).all()


def note_missing(connection: Connection, ids: Collection[int], now: datetime) -> None:
    """Mark these as missing. Without a digest, one that returns is stored, which unmarks it."""
    its = shop_resources.c
    noted = shop_resources.update().where(its.resource_id.in_(ids))
    # A time in the future was set by a wrong clock.
    anew = its.missing_since.is_(None) | (its.missing_since > now)
    connection.execute(noted.where(anew).values(missing_since=literal(now, Moment), digest=None))


def deleted(
    connection: Connection, shop: Shop, among: Among, now: datetime
) -> tuple[Sequence[Named], int]:
    """Return the missing resources that count as deleted by now, and how many are missing."""
    if not (missing := connection.scalar(COUNTED.join(shop_resources).where(MISSING, among))):
        return [], 0
    products = COUNTED.where(is_of(shop), resources.c.kind == Kind.PRODUCT)
    lost = connection.execute(products.join(shop_resources).where(MISSING)).scalar_one()
    if 0 < lost == connection.scalar(products):  # an empty shop is never believed
        return [], missing
    cutoff = deletion_cutoff(missing, connection.execute(COUNTED.where(among)).scalar_one(), now)
    gone = NAMED.join(shop_resources).where(shop_resources.c.missing_since <= cutoff, among)
    return connection.execute(gone).all(), missing


def removed_translations(connection: Connection, among: Among) -> tuple[Sequence[Named], int]:
    """Return the resource of each of the shop's own translations that is gone, and their total."""
    removed = connection.execute(NAMED.join(translations).where(among, REMOVED, HAS_SOURCE)).all()
    its_own = COUNTED.join(translations).where(among, translations.c.whole == By.SHOP)
    return removed, connection.execute(its_own).scalar_one() if removed else 0


def forget_removed(connection: Connection, ids: Sequence[int], now: datetime) -> None:
    """Forget the shop's own translations that are gone, so that those fields are translated."""
    with editing(connection, ids, now) as fields:
        for item in fields.items:
            for (language, name), old in list(item.translations.items()):
                if old.whole is By.SHOP and not old.published:
                    fields.apply(item, language, name, Withdrawn())


def _starts_with(prefix: str) -> Among:
    return func.substr(resources.c.key, 1, len(prefix)) == prefix
