"""Keys that a shop lists on their own, but whose text is read as part of another resource."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from trueup.ledger.shop.tables import shop_parts, shop_resources
from trueup.ledger.translation import catalog
from trueup.ledger.translation.tables import resources
from trueup.ledger.upsert import upsert


def store(connection: Connection, parts: Mapping[int, Sequence[str]], now: datetime) -> None:
    """Record each resource's parts, and remove any that was first read on its own."""
    connection.execute(shop_parts.delete().where(shop_parts.c.resource_id.in_(parts)))
    if owners := {key: id_ for id_, keys in parts.items() for key in keys}:
        upsert(connection, shop_parts, [{"key": key, "resource_id": owners[key]} for key in owners])
        keys = select(shop_parts.c.key).where(shop_parts.c.resource_id.in_(parts))
        alone = select(resources.c.id).join(shop_resources).where(resources.c.key.in_(keys))
        catalog.remove(connection, connection.scalars(alone).all(), now)


def without(connection: Connection, keys: Sequence[str]) -> list[str]:
    """Return those of `keys` that are no part of a resource."""
    parts = set(connection.scalars(select(shop_parts.c.key).where(shop_parts.c.key.in_(keys))))
    return [key for key in keys if key not in parts]
