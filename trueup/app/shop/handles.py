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
from trueup.app.shop.sync import Sync, error_in
from trueup.ledger.shop import writes

log = structlog.get_logger()

TRY_AGAIN = timedelta(hours=1)  # for those that failed, while nothing else changes


def are_due(shop: Shop, settings: SweepSettings, progress: Progress, now: datetime) -> bool:
    is_chosen = settings.handles and settings.writes and isinstance(shop, HasHandles)
    return is_chosen and not (
        progress.handles_at and is_recent(progress.handles_at, now, TRY_AGAIN)
    )


def give(sync: Sync, allowance: timedelta | None) -> None:
    shop, settings, progress = sync.shop, sync.settings, sync.progress
    assert isinstance(shop, HasHandles)
    most = shop.batch + len(settings.targets)

    def is_taken(kind: Kind, language: str, handle: str) -> bool:
        with sync.services.database.read() as connection:
            return writes.has_handle(connection, shop, kind, language, handle)

    def give_to(kind: Kind, language: str, keys: Sequence[str]) -> None:
        given = shop.give_handles(kind, keys, language, partial(is_taken, kind, language))
        with sync.writing() as connection:
            writes.note_handles(connection, kind, language, given)

    for _ in sync.steps(allowance):
        with sync.services.database.read() as connection:
            if not writes.settings_if_on(connection, shop):
                return
            found = writes.lacking_handles(connection, shop, settings, progress.handles_after, most)
        groups = defaultdict(list)
        for each in found:
            groups[Kind(each.kind), each.language].append(each.key)
        for group, keys in groups.items():
            if error := error_in(give_to, *group, keys):
                log.warning("shop.handles_failed", resources=len(keys), error=str(error))
        if len(found) < most:
            progress.handles_after, progress.handles_at = 0, sync.services.now()
            return
        progress.handles_after = found[-1].id - 1  # the limit may have cut its languages short
