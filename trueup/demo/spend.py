"""The demo's ad accounts: all of last month, a restated day, and holes that heal as one watches."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from domain.spend.periods import month_of
from domain.spend.values import DAY, Span
from trueup.app.services import Services
from trueup.app.spend import accounts, backfill, passes
from trueup.demo.providers import ACCOUNTS, DemoNetwork, made_up_rates
from trueup.ledger.database import Topic
from trueup.ledger.spend import networks, overview, reports, totals

GENERATION_TIME = timedelta(seconds=2)
HEAL_EVERY = timedelta(seconds=8)


def connect(services: Services) -> list[DemoNetwork]:
    """Put made-up providers in the place of the ad networks and the ECB."""
    names = dict.fromkeys(account.network for account in ACCOUNTS)
    simulated = [DemoNetwork(name, services.now) for name in names]
    services.ad_sources = {each.network: each for each in simulated}
    services.fetch_rates = made_up_rates
    return simulated


def seed(services: Services, *simulated: DemoNetwork) -> None:
    """Play the past through the loop's own code, on an earlier clock. Call it before workers start.

    It leaves one expired day and up to five pending ones, none of them in last month. A home with
    history keeps its own.
    """
    with services.database.read() as connection:
        is_new = not overview.setup(connection, services.now()).calendars
        restated = totals.restated_days(connection, Span(date.min, date.max))
    simulated[0].revisions.update(restated)
    if is_new:
        _play_the_past(services, simulated)
        # As if tonight's sync were dropped: from 03:00 to 05:59 it would fill every hole at once.
        with services.database.write(Topic.SPEND) as connection:
            for network, calendar in overview.setup(connection, services.now()).calendars.items():
                networks.update(connection, network, nightly_day=calendar.clock.yesterday)
    simulated[0].generation_time = GENERATION_TIME


def keep_healing(services: Services) -> None:
    """Make a pass every few seconds, not every hour, until the service stops. Give it a thread."""
    while not services.stopping.wait(HEAL_EVERY.total_seconds()):
        with services.database.read() as connection:
            backlogs = overview.backlogs(connection, services.now(), services.ad_networks)
        if any(each.due(day) for each in backlogs for day in each.days):
            passes.heal_now(services)


def _play_the_past(services: Services, simulated: Sequence[DemoNetwork]) -> None:
    present = services.now()
    with services.database.read() as connection:
        clock = overview.setup(connection, present).clock
    today, last_month = clock.today, month_of(clock.today.replace(day=1) - DAY)
    hole = today - 18 * DAY if today.day > 18 else last_month.first - 3 * DAY
    then = present - (today - hole) + 2 * DAY
    past = Services(services.environment, now=lambda: then)
    past.database, past.ad_sources = services.database, services.ad_sources

    def finish_reports() -> None:
        nonlocal then
        with past.database.read() as connection:
            ids = [report.id for report in reports.still_open(connection)]
        while any(report.state.open for report in backfill.work_on(past, ids)):
            then += timedelta(minutes=1)

    for each in simulated:
        accounts.refresh(past, each.network)
    backfill.queue(past, Span(min(last_month.first, hole - 5 * DAY), hole - DAY))
    finish_reports()

    simulated[0].fails_once = hole
    passes.manual(past)
    finish_reports()

    newest = max(today - 6 * DAY, last_month.last)
    then = max(present - 3 * DAY, datetime.combine(newest + DAY, time(), clock.zone))
    backfill.queue(past, Span(hole + DAY, newest))
    finish_reports()

    restated = last_month.first + 13 * DAY
    simulated[0].revisions[restated] += 1
    then += timedelta(seconds=1)
    backfill.queue(past, Span(restated, restated))
    finish_reports()
