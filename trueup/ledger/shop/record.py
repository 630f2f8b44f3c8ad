"""The state of a shop's sync: how far it has come, who is at work, and what waits to be read."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from domain.clock import is_waiting
from domain.shop.interface import ShopList
from domain.shop.progress import Progress
from trueup.ledger import claims
from trueup.ledger.shop.tables import shop, shop_changes, shop_checksums, shop_resources
from trueup.ledger.translation.tables import translation_status
from trueup.ledger.upsert import upsert

ROW = (1,)
# Built once, since every tick runs them.
READ = select(shop)
UPDATE = shop.update()


def progress(connection: Connection) -> Progress:
    stored = connection.execute(READ).one().progress
    return msgspec.json.decode(stored, type=Progress)


def save(connection: Connection, progress: Progress) -> None:
    connection.execute(UPDATE, {"progress": msgspec.json.encode(progress).decode()})


def is_free(connection: Connection, now: datetime) -> bool:
    row = connection.execute(READ).one()
    return row.token is None or not is_waiting(row.send_at, now, claims.LEASE)


def claim(connection: Connection, token: str, now: datetime) -> bool:
    """Take the lease if it is free or has run out. Call it under the write lock."""
    if free := is_free(connection, now):
        connection.execute(UPDATE, {"token": token, "send_at": now + claims.LEASE})
    return free


def release(connection: Connection) -> None:
    connection.execute(UPDATE, claims.finished())


def queue(connection: Connection, shop_list: ShopList, finder: str, keys: Sequence[str]) -> None:
    its = {"list": shop_list.name, "finder": finder}
    rows = [{**its, "key": key, "position": n} for n, key in enumerate(dict.fromkeys(keys))]
    upsert(connection, shop_changes, rows)


def queued(connection: Connection, shop_list: ShopList, finder: str, most: int) -> Sequence[str]:
    keys = select(shop_changes.c.key).filter_by(list=shop_list.name, finder=finder)
    return connection.scalars(keys.order_by(shop_changes.c.position).limit(most)).all()


def unqueue(connection: Connection, shop_list: ShopList, finder: str, keys: Sequence[str]) -> None:
    its = shop_changes.delete().filter_by(list=shop_list.name, finder=finder)
    connection.execute(its.where(shop_changes.c.key.in_(keys)))


def hand_over(connection: Connection, shop_list: ShopList, giver: str, taker: str) -> None:
    given = shop_changes.delete().filter_by(list=shop_list.name, finder=giver)
    queue(
        connection, shop_list, taker, connection.scalars(given.returning(shop_changes.c.key)).all()
    )


def checksums(connection: Connection, shop_list: ShopList) -> str | None:
    sums = select(shop_checksums.c.sums).filter_by(list=shop_list.name)
    return connection.execute(sums).scalar_one_or_none()


def save_checksums(connection: Connection, shop_list: ShopList, sums: str) -> None:
    upsert(connection, shop_checksums, [{"list": shop_list.name, "sums": sums}])


def hold_until_read(connection: Connection) -> None:
    """Let no resource with work to do be translated before it has been read again."""
    status = translation_status.c
    due = select(status.resource_id).where(status.due_since.is_not(None))
    held = shop_resources.update().where(shop_resources.c.resource_id.in_(due))
    connection.execute(held.values(languages="", digest=None))


def clear(connection: Connection) -> None:
    connection.execute(shop_changes.delete())
    connection.execute(shop_checksums.delete())
