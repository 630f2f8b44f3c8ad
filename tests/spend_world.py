"""The ad-spend loop on a clock that tests move, against simulated networks."""

import os
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import date, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
import structlog
from sqlalchemy import event, func, select

from domain.spend.values import DAY, Span
from tests.databases import sqlite_ledger
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.sweep_world import services_for
from trueup.app.spend import accounts, passes, rates, statements
from trueup.app.spend import backfill as spend_backfill
from trueup.app.spend import report as spend_report
from trueup.app.spend.report import advance, take_due
from trueup.config import Environment
from trueup.ledger import cooldowns, settings
from trueup.ledger.database import Database, Topic
from trueup.ledger.spend import overview
from trueup.ledger.spend import reports as spend_reports
from trueup.ledger.spend import status as spend_status
from trueup.ledger.spend import totals as spend_totals
from trueup.ledger.spend.tables import spend_reports as reports_table
from trueup.providers.ads.amazon import unified

LOS_ANGELES = ZoneInfo("America/Los_Angeles")
TODAY = date(2027, 1, 15)  # the `clock` fixture starts at noon on it, in Los Angeles
NEXT_STEPS = select(reports_table.c.network, func.min(reports_table.c.send_at))
NEXT_STEPS = NEXT_STEPS.where(reports_table.c.send_at.is_not(None)).group_by("network")


def ago(days):
    return TODAY - days * DAY


def environment_for(*servers, **more):
    variables = {name.lower(): value for each in servers for name, value in each.variables.items()}
    return Environment(**variables | more)


@contextmanager
def logged():
    """Every event, whatever level the process is set to."""
    wrapper = structlog.get_config()["wrapper_class"]
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(0))
    try:
        with structlog.testing.capture_logs() as logs:
            yield logs
    finally:
        structlog.configure(wrapper_class=wrapper)


class World(ExitStack):
    """`server`, `faults` and `advertiser` are the first network's, which by default is Amazon."""

    def __init__(self, clock, database, *servers):
        super().__init__()
        self.clock, self.database = clock, database
        self.servers = [self.enter_context(each) for each in servers or [SimulatedAmazon(clock)]]
        self.server = self.amazon = self.servers[0]
        self.faults, self.advertiser = self.server.faults, self.server.advertiser
        self.enter_context(patch.object(unified, "SECONDS_BETWEEN_CALLS", 0))
        self.restart()

    def restart(self, *servers, **variables):
        """A new process: nothing is remembered but the ledger."""
        environment = environment_for(*servers or self.servers, **variables)
        self.services = services_for(environment, self.clock)
        self.services.database = self.database

    def go_to(self, day, hour, minute=0, zone=LOS_ANGELES):
        local = datetime(day.year, day.month, day.day, hour, minute, tzinfo=zone)
        self.clock.time = local.astimezone(self.clock.time.tzinfo)

    def set(self, **values):
        with self.database.write(Topic.SPEND) as connection:
            settings.write(connection, values)

    def poll_seldom(self):
        """For a test of slow reports that is not about how often they are polled."""
        self.enter_context(patch.object(spend_report, "next_poll", lambda _: timedelta(minutes=15)))

    def hourly(self):
        """The first network's pass, if it had one."""
        return self._first(passes.hourly(self.services))

    def heal(self):
        return self._first(passes.manual(self.services)).dispatched

    def backfill(self, first, last):
        for network in self.services.ad_networks:
            accounts.refresh(self.services, network)
        queued = spend_backfill.queue(self.services, Span(first, last))
        self.work()
        return queued

    def step(self):
        """What the watchdog and a worker do at this instant."""
        for report_id in take_due(self.services):
            advance(self.services, report_id)

    def work(self, **duration):
        """Let workers run for so long, or else until no report is open."""
        end = self.clock() + timedelta(**duration or {"days": 2})
        while (due := self._next_due()) and due <= end:
            self.clock.time = due
            self.step()
        if duration:
            self.clock.time = end
        else:
            assert due is None, "reports are still open after two days"

    def read(self, query, *arguments):
        with self.database.read() as connection:
            return query(connection, *arguments)

    def sql(self, text):
        with self.database.write(Topic.SPEND) as connection:
            result = connection.exec_driver_sql(text)
            return result.all() if result.returns_rows else None

    @property
    def backlog(self):
        return self.read(overview.backlog_of, self.server.network, self.clock())

    @property
    def status(self):
        return asdict(self.summary())

    def summary(self, *configured):
        backlogs = self.read(overview.backlogs, self.clock(), configured)
        return self.read(spend_status.summary, backlogs)

    def days(self, span, network=None):
        network = network or self.server.network
        calendar = self.read(overview.setup, self.clock()).calendars[network]
        return self.read(overview.days, calendar, span)

    def day(self, day, network=None):
        return self.days(Span(day, day), network)[0]

    def reports(self, day):
        return self.read(spend_reports.for_day, day)

    def calls(self, endpoint):
        return [at for at, called in self.server.calls if called == endpoint]

    def costs(self, span):
        totals = self.read(spend_totals.by_part, span)
        return {(each.day, each.profile_id, each.ad_product): each.cost for each in totals}

    def statement(self, span, currency=None):
        into = rates.prepare(self.services, span, currency)
        with self.database.snapshot() as connection:
            return statements.with_campaigns(
                connection, statements.read(connection, self.services, span, into)
            )

    def assert_exact(self, first, last=None):
        span = Span(first, last or first)
        truth = [each.advertiser.costs(span) for each in self.servers]
        assert self.costs(span) == {key: cost for costs in truth for key, cost in costs.items()}

    def _first(self, made):
        return next((each for each in made if each.backlog.network == self.server.network), None)

    def _next_due(self):
        with self.database.read() as connection:
            due = [
                max(at, self.clock(), cooldown.until if cooldown else at)
                for network, at in connection.execute(NEXT_STEPS).all()
                for cooldown in [cooldowns.latest(connection, network)]
            ]
        return min(due, default=None)


@contextmanager
def quick_world(clock, folder, *servers):
    """A world on an SQLite ledger that waits for no disk."""
    database = Database(sqlite_ledger(folder))
    database.close()  # so that every connection is a new one
    event.listen(database.engine, "connect", lambda new, _: new.execute("PRAGMA synchronous = OFF"))
    # Or each client would load every certificate authority.
    with (
        patch.dict(os.environ, SSL_CERT_DIR=str(folder), SSL_CERT_FILE=""),
        World(clock, database, *servers) as world,
    ):
        yield world
    database.close()


@pytest.fixture(name="world")
def world_on_sqlite(clock, tmp_path):
    with quick_world(clock, tmp_path) as world:
        yield world


@pytest.fixture(name="either_world")
def world_on_each_database(clock, database):
    with World(clock, database) as world:
        yield world
