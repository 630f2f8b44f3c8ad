"""Gives a translated handle to each resource whose translated title is live, if that is chosen."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

import structlog

from domain.catalog.resources import Kind
from domain.clock import is_recent
from domain.settings import SweepSettings
from domain.shop.interface import HasHandles, Shop
from domain.shop.progress import Progress
from trueup.app.shop import reading
from trueup.app.shop.sync import Sync
from trueup.ledger import settings as settings_table
from trueup.ledger.shop import handles

log = structlog.get_logger()

TRY_AGAIN = timedelta(hours=1)  # for those that failed, while nothing else changes


def are_due(shop: Shop, settings: SweepSettings, progress: Progress, now: datetime) -> bool:
    is_chosen = settings.handles and settings.writes and isinstance(shop, HasHandles)
    return is_chosen and not (
        progress.handles_at and is_recent(progress.handles_at, now, TRY_AGAIN)
    )


def give(sync: Sync, allowance: timedelta | None) -> None:
    shop, progress = sync.shop, sync.progress
    most = shop.batch + len(sync.settings.targets)
    for _ in sync.steps(allowance):
        with sync.services.database.read() as connection:
            if (
                not settings_table.read_for_display(connection, SweepSettings)[0]
                .of(shop.name)
                .writes
            ):
                return
            found = handles.lacking(connection, shop, sync.settings, progress.handles_after, most)
        # The limit may have cut off some of the last one's languages.
        whole = [each for each in found if len(found) < most or each.id != found[-1].id]
        groups = defaultdict(list)
        for each in whole:
            groups[Kind(each.kind), each.language].append(each.key)
        for group, keys in groups.items():
            if error := reading.error_in(partial(_give, sync, *group, keys)):
                log.warning("shop.handles_failed", resources=len(keys), error=str(error))
        if len(found) < most:
            progress.handles_after, progress.handles_at = 0, sync.services.now()
            return
        progress.handles_after = whole[-1].id


def _give(sync: Sync, kind: Kind, language: str, keys: Sequence[str]) -> None:
    def is_taken(handle: str) -> bool:
        with sync.services.database.read() as connection:
            return handles.is_taken(connection, sync.shop, kind, language, handle)

    assert isinstance(sync.shop, HasHandles)
    given = sync.shop.give_handles(kind, keys, language, is_taken)
    with sync.writing() as connection:
        handles.store(connection, kind, language, given)
