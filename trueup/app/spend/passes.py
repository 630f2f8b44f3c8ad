"""When the nightly and the heal run: each hour, or when a person asks. Networks go side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import structlog
from sqlalchemy import Connection

from domain.settings import InvalidSetting, SpendSettings
from domain.spend import requests
from domain.spend.networks import SpendSetup
from domain.spend.values import ALL_TIME, Span, Trigger
from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.app.spend import accounts, statements
from trueup.app.spend.heal import Pass, heal
from trueup.app.spend.report import watch
from trueup.app.spend.sources import NETWORKS, NOT_CONFIGURED, require_configured
from trueup.ledger import cooldowns, settings
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts as accounts_table
from trueup.ledger.spend import days, networks, overview, reports

log = structlog.get_logger()


def run_pass(services: Services, *, asked: bool) -> None:
    """Make a worker's pass: the hourly one, or one that a person `asked` for on the page."""
    try:
        (manual if asked else hourly)(services)
    except InvalidSetting as error:
        log.error("heal.invalid_settings", key=error.key, error=str(error))
    statements.summarise_all(services)


def hourly(services: Services) -> list[Pass]:
    """Return a pass for each connected network that has not had one this hour."""
    with services.database.write(Topic.SPEND) as connection:
        for network in {*networks.read_all(connection), *services.ad_networks} & set(NETWORKS):
            networks.update(connection, network, configured=network in services.ad_networks)
    if not services.ad_networks:
        log.info("heal.idle", reason=NOT_CONFIGURED)
    return _side_by_side(services, services.ad_networks, _hourly)


def manual(services: Services) -> list[Pass]:
    """Make a person's pass, however many the hour has had. They may have mended a token."""
    with services.database.write(Topic.SPEND) as connection:
        for network in services.ad_networks:
            networks.update(connection, network, configured=True)
        cooldowns.lift_pauses(connection, services.now())
    return _side_by_side(services, services.ad_networks, _manual)


def heal_now(services: Services) -> list[Pass]:
    """Make a pass for the page, which calls no network. Empty if a worker was asked instead."""
    names = require_configured(services)
    with services.database.read() as connection:
        backlogs = [overview.backlog_of(connection, name, services.now()) for name in names]
    if any(each.needs_person or not each.calendar.accounts for each in backlogs):
        services.messages.send(ActorName.SPEND_PASS, True)
        return []
    return _side_by_side(services, names, _from_ledger)


def _side_by_side(
    services: Services, names: Sequence[str], one_pass: Callable[[Services, str], Pass | None]
) -> list[Pass]:
    """Give each network a thread, so that one which is slow or crashes holds up no other."""
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(one_pass, services, name) for name in names]
    watch(services)
    return [outcome for each in running if (outcome := each.result())]


def _hourly(services: Services, network: str) -> Pass | None:
    with services.database.read() as connection:
        record = networks.read(connection, network)
    if record.scheduled_hour != _hour(services.now()) or record.listing_problem:
        accounts.refresh(services, network)
    with services.database.write(Topic.SPEND) as connection:
        now = services.now()
        _prepare(connection, network, now)
        setup = overview.setup(connection, now, [network])
        _nightly(connection, setup, network)
        if setup.records[network].scheduled_hour == _hour(now):
            return None
        networks.update(connection, network, scheduled_hour=_hour(now))
        return heal(connection, network, now)


def _manual(services: Services, network: str) -> Pass:
    accounts.refresh(services, network)
    return _from_ledger(services, network)


def _from_ledger(services: Services, network: str) -> Pass:
    with services.database.write(Topic.SPEND) as connection:
        now = services.now()
        _prepare(connection, network, now)
        return heal(connection, network, now)


def _prepare(connection: Connection, network: str, now: datetime) -> None:
    accounts_table.follow(connection, network, settings.read(connection, SpendSettings), now)
    reports.drop_stale(connection, network, now)
    overview.forget_asked(connection, network, now, ALL_TIME)


def _hour(now: datetime) -> datetime:
    return now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)


def _nightly(connection: Connection, setup: SpendSetup, network: str) -> None:
    """Request the night's reports, if it is 03:00 to 05:59 and they have not been requested."""
    clock = setup.calendar(network).clock
    if not clock.nightly_hours or setup.records[network].nightly_day == clock.yesterday:
        return
    backlog = overview.backlog(connection, setup, network)
    if wanted := requests.nightly(backlog):
        kept = Span(backlog.calendar.first_kept, clock.yesterday)
        wanted += requests.final_sales(backlog.calendar, days.covered(connection, network, kept))
        reports.admit(connection, wanted, Trigger.NIGHTLY, setup.now)
        networks.update(connection, network, nightly_day=clock.yesterday)
        log.info(
            "nightly.dispatched", network=network, day=str(clock.yesterday), reports=len(wanted)
        )
