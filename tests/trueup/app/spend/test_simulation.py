"""Ninety days of bad luck."""

from contextlib import suppress
from datetime import timedelta
from random import Random

from domain.spend.values import DAY, ReportState, Span
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, world_on_sqlite  # noqa: F401
from trueup.app.spend import report as spend_report
from trueup.app.spend.report import take_due
from trueup.ledger.spend import reports as spend_reports
from trueup.providers.ads.amazon.session import AdProduct

LAST_DAY = TODAY + 90 * DAY
NO_SERVICE = Span(TODAY + 40 * DAY, TODAY + 56 * DAY)


class Killed(BaseException):
    pass


class MortalAmazon:
    """The real client, in a worker that may die before a call or between it and the commit."""

    def __init__(self, client, chance):
        self.client, self.chance, self.kills = client, chance, 0

    most_running = None

    def __getattr__(self, name):
        def call(*arguments):
            self._maybe_die()
            answer = getattr(self.client, name)(*arguments)
            self._maybe_die()
            return answer

        return call

    def _maybe_die(self):
        if self.chance.random() < 0.03:
            self.kills += 1
            raise Killed


def test_ninety_days_of_faults_end_with_every_day_exact_or_visibly_expired(world, monkeypatch):
    chance = Random(90)
    world.restart(amazon_ads_api_url=world.amazon.variables["AMAZON_ADS_API_URL"].split(",")[0])
    mortal = MortalAmazon(spend_report.source(world.services, "amazon_ads"), chance)
    monkeypatch.setattr(spend_report, "source", lambda *_: mortal)
    monkeypatch.setattr("trueup.ledger.cooldowns.random", chance.random)
    world.advertiser.accounts, world.advertiser.campaigns = [US], 1
    world.amazon.generation_time = timedelta(minutes=5)
    world.set(restate_days=3)  # fourteen would leave the heal little to do

    def work():
        """Six minutes between rounds, so that a report is ready at its first poll."""
        for _ in range(9):
            if not world.read(spend_reports.still_open):
                break
            for report_id in take_due(world.services):
                with suppress(Killed):
                    spend_report.advance(world.services, report_id)
            world.clock.advance(minutes=6)

    def hourly():
        made = world.hourly()
        before = {day.day: day for day in made.backlog.days}
        if day := made.dispatched:
            fresh = [each for each in world.reports(day) if each.created_at == world.clock()]
            fresh = [each for each in fresh if each.trigger == "heal"]
            assert before[day].state == "missing" or before[day].outdated
            owed = {*before[day].missing, *before[day].outdated}
            assert {each.parts[0] for each in fresh} <= owed

    for today in Span(TODAY, LAST_DAY):
        calm = today > LAST_DAY - 3 * DAY
        if today in NO_SERVICE:
            continue
        if not calm:
            product = chance.choice(list(AdProduct))
            world.faults.add(Fault.THROTTLE, times=chance.choice([0, 0, 1, 4]))
            world.faults.add(Fault.FAIL, times=chance.choice([0, 0, 1, 2]), product=product)
            for fault in (Fault.STALL, Fault.LOSE_REPLY, Fault.CUT_OFF, Fault.THROTTLE_POLL):
                world.faults.add(fault, times=chance.random() < 0.1)
        for hour in (3, 7, 8, 15):
            world.go_to(today, hour)
            if calm or chance.random() > 0.3:
                hourly()
            work()
        if calm:
            world.faults.clear()

    status = world.status
    tracked = Span(world.backlog.calendar.first_day, LAST_DAY - DAY)
    days = world.days(tracked)
    assert (tracked.first, status["pending"]) == (ago(7), [])
    assert [day.day for day in days if not day.state.whole] == sorted(
        status["expired"] + status["lost"]
    )
    assert all(world.day(day).state.whole for day in NO_SERVICE)  # the next nightly reached back
    for day in days:
        if day.state.whole:
            world.assert_exact(day.day)

    reports = world.read(spend_reports.by_id, range(1, 5000))
    failed = [report for report in reports if report.state is ReportState.FAILED]
    healed = [report for report in reports if report.trigger == "heal"]
    assert min(mortal.kills, len(failed), len(healed)) > 20
    for report in healed:
        earlier = [each for each in reports[: report.id - 1] if each.parts == report.parts]
        covering = [each for each in earlier if report.span.first in each.span]
        assert not covering or covering[-1] in failed
    nightly = [(report.parts, report.span) for report in reports if report.trigger == "nightly"]
    assert len(nightly) == len(set(nightly))
