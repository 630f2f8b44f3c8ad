"""The live shop's status, for `status`, the metrics and the page."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, exists, func, select

from domain.catalog.resources import Origin
from domain.catalog.shops import MAIN, in_shop
from domain.shop.progress import Progress
from trueup.ledger import cooldowns
from trueup.ledger.shop import record
from trueup.ledger.shop.tables import shop_resources
from trueup.ledger.translation.tables import resources, translation_status

FAILURES_SHOWN = 10


@dataclass(frozen=True)
class FailingWrite:
    kind: str
    key: str
    error: str
    retry_at: datetime

    def __str__(self) -> str:
        return f"{self.kind} {self.key}: {self.error}"


@dataclass(frozen=True)
class ShopStatus:
    """Its names are the keys of `shop` in `trueup status --json`."""

    configured: bool
    origin: Origin | None
    last_read_at: datetime | None
    last_compared_at: datetime | None
    last_error: str | None
    unreadable: str | None
    missing: int  # resources that are kept in case they return
    failing_writes: int  # resources
    failures: list[FailingWrite]  # the first few of those


def status(connection: Connection, name: str = MAIN) -> ShopStatus:
    """Describe the shop as the last sync found it."""
    progress = record.progress(connection, name)
    cooldown = progress.origin and cooldowns.latest(connection, in_shop(name, progress.origin))
    problem = record.problem(connection, progress)
    waits = exists().where(
        translation_status.c.resource_id == resources.c.id, translation_status.c.unpublished > 0
    )
    # Given an equality, SQLite would start from the shop's name, and read the whole catalog.
    is_its = resources.c.shop + "" == name
    failing = (
        select(resources.c.kind, resources.c.key, shop_resources.c.error, shop_resources.c.retry_at)
        .join(shop_resources)
        .where(shop_resources.c.retry_at.is_not(None), waits, is_its)
    )
    first = failing.order_by(shop_resources.c.retry_at).limit(FAILURES_SHOWN)
    failing_count = select(func.count()).select_from(failing.subquery())
    missing = select(func.count()).select_from(resources.join(shop_resources))
    missing = missing.where(shop_resources.c.missing_since.is_not(None), is_its)
    return ShopStatus(
        configured=bool(progress.scope),
        origin=progress.origin,
        last_read_at=progress.read_at,
        last_compared_at=progress.compared_at,
        last_error=problem or (cooldown.detail if cooldown else _read_error(progress)),
        unreadable=_read_error(progress),
        missing=connection.execute(missing).scalar_one(),
        failing_writes=connection.execute(failing_count).scalar_one(),
        failures=[FailingWrite(*row) for row in connection.execute(first)],
    )


def _read_error(progress: Progress) -> str | None:
    for name, failure in progress.failing_lists():
        return f"{name} cannot be read: {failure.error}"
    if not (unread := progress.unread_by_retry_time()):
        return None
    kind, key, first = unread[0]
    return f"{len(unread):,} could not be read, such as {kind} {key}: {first.error}"
