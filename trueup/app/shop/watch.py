"""When the live shop is synced: before a tick, and between ticks by the watchdog."""

import time
from datetime import datetime, timedelta

from domain.backoff import Cause
from domain.catalog.shops import MAIN
from domain.errors import InputError
from domain.settings import SweepSettings
from domain.shop.interface import Shop
from domain.shop.progress import Progress
from trueup.app.services import Services
from trueup.app.shop import finding, handles, names, publishing
from trueup.app.shop.sync import Sync, progress_on
from trueup.ledger import cooldowns, heartbeats
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.shop import catalog, record

# How long each kind of work may go on before the others, and other processes, get time.
TIME_SLICE = timedelta(seconds=1.5)
MANUAL_TIME_SLICE = timedelta(seconds=10)
ASK_AGAIN = timedelta(seconds=0.05)
UNUSABLE = "unusable"  # the scope of a shop whose configuration is refused


def watch(services: Services, name: str = MAIN) -> None:
    """Poll, publish and compare, each if it is due. When none is, this only reads the ledger."""
    with services.database.read() as connection:
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
    if settings.shops != services.environment.shops:
        settings = names.follow(services, is_worker=True)
    settings, shop = settings.of(name), _shop(services, name, is_worker=True)
    is_on = settings.translations_enabled and not problems
    if not (is_on and shop and (progress := _progress(services, shop, settings, manual=False))):
        return
    reads = settings.sweep_enabled and _read_is_due(shop, progress, services.now())
    writes = bool(publishing.due(services, shop, 1))
    is_due = reads or writes or handles.are_due(shop, settings, progress, services.now())
    if not is_due or not (sync := claim(services, shop, settings)):
        return
    with sync.working():
        if sync.progress.check_is_due(services.now()):
            sync.check()
        if reads:
            finding.poll(sync, TIME_SLICE)
        if writes:
            publishing.publish(sync, TIME_SLICE)
        # During a long run of writes, these would only go over the same ground again and again.
        if not (writes and publishing.due(services, shop, 1)):
            if handles.are_due(shop, settings, sync.progress, services.now()):
                handles.give(sync, TIME_SLICE)
            if reads:
                finding.scan(sync, TIME_SLICE)
        if reads:
            finding.compare(sync, TIME_SLICE)


def before_tick(services: Services, settings: SweepSettings, *, automatic: bool) -> None:
    """Read what is due. A manual tick reads whatever can be read quickly, due or not."""
    if not settings.translations_enabled or (automatic and not settings.sweep_enabled):
        return
    # With catch-up, several shops are left to their own threads, so that none holds up the tick.
    # A process's first tick still looks, to notice a restore before anything is paid for.
    if not (automatic and settings.catch_up and services.has_ticked and len(settings.shops) > 1):
        for name in (each for each in settings.shops if each in services.environment.shops):
            _before_tick(services, name, settings.of(name), automatic=automatic)
    services.has_ticked = True


def _before_tick(
    services: Services, name: str, settings: SweepSettings, *, automatic: bool
) -> None:
    shop = _shop(services, name, is_worker=automatic)
    if not (shop and (progress := _progress(services, shop, settings, manual=not automatic))):
        return
    # With catch-up, whatever the watchdog reads brings the next tick forward.
    can_leave_it = automatic and settings.catch_up
    if can_leave_it and not _poll_is_due(shop, progress, services.now()):
        return
    allowance = TIME_SLICE if automatic else _manual_allowance(services)
    patience = TIME_SLICE * 2 if automatic else MANUAL_TIME_SLICE * 3
    if not (sync := claim(services, shop, settings, timedelta() if can_leave_it else patience)):
        return
    with sync.working():
        if not automatic or sync.progress.check_is_due(services.now()):
            sync.check()
        finding.poll(sync, allowance, manual=not automatic)
        finding.compare(sync, allowance, manual=not automatic)


def _poll_is_due(shop: Shop, progress: Progress, now: datetime) -> bool:
    polled = (progress.lists.get(each.name) for each in shop.listings if each.poll_every)
    return progress.check_is_due(now) or any(its and its.polling.is_due(now) for its in polled)


def _read_is_due(shop: Shop, progress: Progress, now: datetime) -> bool:
    comparisons = (its.comparing.is_due(now) for its in progress.lists.values())
    return _poll_is_due(shop, progress, now) or any(comparisons)


def _shop(services: Services, name: str, *, is_worker: bool) -> Shop | None:
    """Return the shop. If there is none, or it cannot be used, record that in the ledger."""
    problem = None
    try:
        if shop := services.shop_named(name):
            return shop
    except InputError as error:
        problem = str(error)
    with services.database.read() as connection:
        stored = record.progress(connection, name)
        progress = stored.afresh(None, UNUSABLE if problem else "")
        if stored.scope == progress.scope and problem in (None, record.problem(connection, stored)):
            return None
        # A command that lacks a service's variables must not undo that service's work.
        if not is_worker and heartbeats.alive(connection, services.now()):
            return None
    with services.database.write(Topic.TRANSLATION) as connection:
        if not problem:
            catalog.stop_waiting(connection, name)
        record.note_problem(connection, progress, problem)
    return None


def _progress(
    services: Services, shop: Shop, settings: SweepSettings, *, manual: bool
) -> Progress | None:
    """Load the progress, or None during a cooldown. A manual tick waits only for throttling."""
    with services.database.read() as connection:
        cooldown = cooldowns.active(connection, shop.provider, services.now())
        if cooldown and (not manual or cooldown.cause is Cause.THROTTLED):
            return None
        return progress_on(connection, shop, settings)


def _manual_allowance(services: Services) -> timedelta | None:
    """Return how long a manual tick may read: without limit if no worker would continue."""
    with services.database.read() as connection:
        return MANUAL_TIME_SLICE if heartbeats.alive(connection, services.now()) else None


def claim(
    services: Services, shop: Shop, settings: SweepSettings, patience: timedelta = timedelta()
) -> Sync | None:
    sync, deadline = Sync(services, shop, settings), time.monotonic() + patience.total_seconds()
    while True:
        with services.database.read() as connection:
            is_free = record.is_free(connection, shop.name, services.now())
        if is_free and sync.claim():
            return sync
        if time.monotonic() >= deadline or services.stopping.is_set():
            return None
        services.sleep(ASK_AGAIN)
