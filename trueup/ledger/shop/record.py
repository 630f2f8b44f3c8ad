"""The state of a shop's sync: how far it has come, who is at work, and what waits to be read."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from domain.catalog.shops import MAIN, shop_of
from domain.clock import is_waiting
from domain.shop.interface import ShopList
from domain.shop.progress import Progress
from trueup.ledger import claims
from trueup.ledger.shop.tables import shop, shop_changes, shop_checksums, shop_resources
from trueup.ledger.translation import sweep_record
from trueup.ledger.translation.tables import resources, translation_status
from trueup.ledger.upsert import upsert

WRITTEN = "write"  # in place of a finder's name, for keys that the next scan takes over
# Built once, since every tick runs them.
READ = select(shop).where(shop.c.name == bindparam("shop"))
UPDATE = shop.update().where(shop.c.name == bindparam("shop"))


def progress(connection: Connection, name: str = MAIN) -> Progress:
    row = connection.execute(READ, {"shop": name}).first()
    return msgspec.json.decode(row.progress, type=Progress) if row else Progress(shop=name)


def save(connection: Connection, progress: Progress) -> None:
    values = {"shop": progress.shop, "progress": msgspec.json.encode(progress).decode()}
    if not connection.execute(UPDATE, values).rowcount:
        id_ = select(func.max(shop.c.id) + 1).scalar_subquery()
        row = {"id": id_, "name": progress.shop, "progress": values["progress"]}
        connection.execute(shop.insert().values(row))


def problem(connection: Connection, progress: Progress) -> str | None:
    """Say why the shop cannot take translations, if it cannot."""
    of_main: str | None = sweep_record.read(connection).source_problem
    return of_main if progress.shop == MAIN else progress.problem


def note_problem(connection: Connection, progress: Progress, problem: str | None) -> None:
    if progress.shop == MAIN:
        sweep_record.update(connection, source_problem=problem)
    progress.problem = problem
    save(connection, progress)


def is_free(connection: Connection, name: str, now: datetime) -> bool:
    row = connection.execute(READ, {"shop": name}).first()
    return not (row and row.token and is_waiting(row.send_at, now, claims.LEASE))


def claim(connection: Connection, name: str, token: str, now: datetime) -> int | None:
    """Take the lease if it is free or has run out, and return its row. Call it under the lock."""
    if not is_free(connection, name, now):
        return None
    lease = {"shop": name, "token": token, "send_at": now + claims.LEASE}
    if not connection.execute(UPDATE, lease).rowcount:
        save(connection, Progress(shop=name))
        connection.execute(UPDATE, lease)
    return int(connection.execute(READ, {"shop": name}).one().id)


def release(connection: Connection, name: str) -> None:
    connection.execute(UPDATE, {"shop": name, **claims.finished()})


def queue(connection: Connection, listing: ShopList, finder: str, keys: Sequence[str]) -> None:
    its = {"list": listing.name, "finder": finder}
    rows = [{**its, "key": key, "position": n} for n, key in enumerate(dict.fromkeys(keys))]
    upsert(connection, shop_changes, rows)


def queued(connection: Connection, listing: ShopList, finder: str, most: int) -> Sequence[str]:
    keys = select(shop_changes.c.key).filter_by(list=listing.name, finder=finder)
    return connection.scalars(keys.order_by(shop_changes.c.position).limit(most)).all()


def unqueue(connection: Connection, listing: ShopList, finder: str, keys: Sequence[str]) -> None:
    its = shop_changes.delete().filter_by(list=listing.name, finder=finder)
    connection.execute(its.where(shop_changes.c.key.in_(keys)))


def hand_over_written(connection: Connection, listing: ShopList, finder: str) -> None:
    written = shop_changes.delete().filter_by(list=listing.name, finder=WRITTEN)
    keys = connection.scalars(written.returning(shop_changes.c.key)).all()
    queue(connection, listing, finder, keys)


def checksums(connection: Connection, listing: ShopList) -> str | None:
    sums = select(shop_checksums.c.sums).filter_by(list=listing.name)
    return connection.execute(sums).scalar_one_or_none()


def save_checksums(connection: Connection, listing: ShopList, sums: str) -> None:
    upsert(connection, shop_checksums, [{"list": listing.name, "sums": sums}])


def hold_until_read(connection: Connection, name: str) -> None:
    """Let no resource with work to do be translated before it has been read again."""
    status = translation_status.c
    due = select(status.resource_id).join(resources).filter_by(shop=name)
    due = due.where(status.due_since.is_not(None))
    held = shop_resources.update().where(shop_resources.c.resource_id.in_(due))
    connection.execute(held.values(languages="", digest=None))


def clear(connection: Connection, name: str) -> None:
    for table in (shop_changes, shop_checksums):
        lists = connection.scalars(select(table.c.list).distinct())
        its = [each for each in lists if shop_of(each) == name]
        connection.execute(table.delete().where(table.c.list.in_(its)))
