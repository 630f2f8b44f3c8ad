from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, timedelta

import pytest

from domain.settings import InvalidSetting
from domain.spend.days import DayState
from domain.spend.values import DAY, Part, Span
from tests.simulated.ads.amazon.profiles import CA, MX, US, VENDOR
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, logged, world_on_each_database, world_on_sqlite  # noqa: F401
from tests.sweep_world import services_for
from trueup.app.spend import accounts, passes
from trueup.config import Environment
from trueup.ledger import counters
from trueup.providers.ads.amazon.session import NETWORK as AMAZON
from trueup.providers.ads.amazon.session import AdProduct

WEEK = list(Span(ago(7), ago(1)))


def asked(world):
    return [(made.part, made.span) for made in world.amazon.reports]


def all_but_yesterday(world):
    world.go_to(ago(1), 12)
    world.backfill(ago(8), ago(2))
    world.amazon.reports.clear()


def test_a1_the_nightly_asks_six_reports_for_yesterday_and_the_restate_days(world):
    world.go_to(TODAY, 3)
    world.hourly()
    world.work()
    parts = [Part(AMAZON, profile.id, product) for profile in (US, CA) for product in AdProduct]
    assert asked(world) == [(part, Span(ago(14), ago(1))) for part in parts]
    world.assert_exact(ago(14), ago(1))


@pytest.mark.parametrize(
    ("hour", "minute", "origin"),
    [(2, 59, None), (3, 0, "nightly"), (5, 59, "nightly"), (6, 0, "heal")],
)
def test_a1_a7_yesterday_is_the_nightlys_from_three_until_six(world, hour, minute, origin):
    all_but_yesterday(world)
    world.go_to(TODAY, hour, minute)
    assert world.status["pending"] == ([ago(1)] if origin == "heal" else [])
    world.hourly()
    assert [report.trigger for report in world.reports(ago(1))] == ([origin] * 6 if origin else [])


@pytest.mark.parametrize("change", [date(2027, 3, 14), date(2026, 11, 1)])
def test_a1_the_nightly_runs_once_at_three_on_the_night_that_the_clocks_change(world, change):
    world.set(lookback_days=1, restate_days=1)
    world.go_to(change, 0)
    for _ in range(9):
        world.hourly()
        world.work(hours=1)
    requested = {made.created_at for made in world.amazon.reports}
    world.go_to(change, 3)
    assert (len(world.amazon.reports), requested) == (6, {world.clock()})
    world.assert_exact(change - DAY)


def test_a1_a_day_is_not_requested_before_it_ends_on_the_profiles_own_clock(world):
    world.set(spend_timezone="UTC")
    world.go_to(TODAY, 3, zone=UTC)
    world.hourly()
    world.work()
    assert {made.created_at for made in world.amazon.reports} == {US.end_of(ago(1))}
    world.assert_exact(ago(1))


def test_a1_the_eligible_countries_and_account_types_are_settings(world):
    world.advertiser.accounts += [MX, VENDOR]
    world.set(spend_countries=["US", "MX"], spend_account_types=["seller"])
    world.heal()
    assert {each.parts[0].account_id for each in world.reports(ago(7))} == {US.id, MX.id}


def test_a3_a_day_is_complete_only_when_its_last_report_is_stored(world):
    world.faults.add(Fault.STALL, product=AdProduct.DISPLAY, account_id=CA.id)
    world.heal()
    world.work(minutes=1)
    assert len(world.costs(Span(ago(7), ago(7)))) == 5
    assert world.day(ago(7)).state is DayState.IN_FLIGHT
    assert world.status["pending"] == WEEK


def test_a5_the_heal_fills_a_day_whose_nightly_never_started(either_world):
    world = either_world
    all_but_yesterday(world)
    world.go_to(TODAY, 9)
    assert world.hourly().dispatched == ago(1)
    world.work()
    world.assert_exact(ago(1))
    assert world.status["pending"] == []


def test_a6_it_looks_back_as_far_as_the_setting_says_and_no_further(world):
    world.set(lookback_days=3)
    assert world.heal() == ago(3)
    assert world.day(ago(4)).state is DayState.UNTRACKED
    world.set(lookback_days=5)
    assert world.heal() == ago(5)


def test_a6_a_complete_day_without_any_spend_is_not_taken_for_one_that_never_ran(world):
    world.advertiser.idle.add(ago(7))
    world.heal()
    world.work()
    assert set(world.costs(Span(ago(7), ago(7))).values()) == {0}
    assert world.heal() == ago(6)


def test_a7_older_days_are_eligible_in_the_small_hours(world):
    world.go_to(TODAY, 1)
    outcome = world.hourly()
    assert (outcome.dispatched, outcome.backlog.pending) == (ago(7), WEEK[:-1])


def test_a8_no_report_is_asked_twice_for_a_day_in_flight(world):
    all_but_yesterday(world)
    world.amazon.generation_time = timedelta(hours=2.5)
    for hour in (5, 6, 7):
        world.go_to(TODAY, hour)
        assert world.hourly().dispatched is None
        world.step()
    assert world.status["pending"] == [ago(1)]
    world.work()
    assert (len(world.reports(ago(1))), len(world.amazon.reports)) == (6, 6)


def test_a9_a12_each_pass_dispatches_the_oldest_free_day_and_returns_it(world):
    assert [world.heal() for _ in range(8)] == [*WEEK, None]
    assert world.status["pending"] == WEEK


def test_a9_a_failing_day_backs_off_further_each_time_and_blocks_no_other(world):
    world.set(lookback_days=3)
    world.faults.add(Fault.FAIL, day=ago(3), product=AdProduct.PRODUCTS)
    dispatched = []
    for _ in range(7):
        dispatched.append(world.hourly().dispatched)
        world.work(hours=1)
    assert dispatched == [ago(3), ago(2), ago(3), ago(1), None, None, ago(3)]
    assert "internal error" in world.day(ago(3)).error


def test_a_retry_asks_only_for_the_missing_parts(world):
    world.faults.add(Fault.FAIL, times=1, product=AdProduct.BRANDS, account_id=CA.id)
    world.heal()
    world.work(hours=2)
    assert world.heal() == ago(7)
    world.work()
    assert asked(world)[6:] == [(Part(AMAZON, CA.id, AdProduct.BRANDS), Span(ago(7), ago(7)))]
    world.assert_exact(ago(7))


def test_a_wider_span_heals_more_days_with_the_same_six_reports(world):
    world.set(heal_span_days=5)
    assert world.heal() == ago(7)
    world.work()
    assert (len(asked(world)), world.status["pending"]) == (6, WEEK[5:])


def test_a8_a_wider_span_stops_short_of_a_day_in_flight(world):
    world.set(lookback_days=5)
    world.heal()
    world.set(lookback_days=7, heal_span_days=7)
    world.heal()
    assert {report.span for report in world.reports(ago(7))} == {Span(ago(7), ago(6))}


@pytest.mark.parametrize(("lookback", "level"), [(2, "info"), (3, "warning")])
def test_a10_a_pass_first_reports_the_backlog_and_warns_at_three_days(world, lookback, level):
    world.set(lookback_days=lookback)
    with logged() as logs:
        assert world.hourly().dispatched == ago(lookback)
    first = {"event": "heal.backlog", "log_level": level, "pending": lookback, "cooldown": False}
    assert first.items() <= logs[0].items()


def test_a11_under_a_cooldown_a_pass_reports_and_stands_down(world):
    world.faults.add(Fault.THROTTLE, retry_after=7200)
    world.heal()
    world.work(hours=1)
    calls = len(world.amazon.calls)
    with logged() as logs:
        outcome = world.hourly()
    assert (outcome.dispatched, outcome.backlog.pending) == (None, WEEK)
    assert [(log["event"], log["cooldown"]) for log in logs] == [("heal.backlog", True)]
    assert (len(world.amazon.calls), world.reports(ago(6))) == (calls, [])


def test_two_schedulers_and_a_restart_make_one_pass_an_hour(either_world):
    world = either_world
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda _: world.hourly(), range(4)))
    assert [outcome.dispatched for outcome in outcomes if outcome] == [ago(7)]
    world.clock.advance(minutes=59)
    world.restart()
    assert world.hourly() is None
    assert world.heal() == ago(6)
    world.clock.advance(minutes=1)
    assert world.hourly().dispatched == ago(5)
    assert world.read(counters.totals)["heal_passes"] == {frozenset(): 3}


def test_a_dead_refresh_token_needs_a_person_and_its_days_are_not_forgotten(world):
    world.amazon.revoked = True
    assert world.hourly().dispatched is None
    world.clock.advance(days=3)
    status = world.status
    assert status["needs_person"]
    assert "AMAZON_ADS_REFRESH_TOKEN" in status["problem"]
    assert (len(status["overdue"]), status["expired"]) == (7, WEEK[:3])
    world.amazon.revoked = False
    assert world.heal() == ago(4)
    assert (world.status["needs_person"], world.status["expired"]) == (False, WEEK[:3])


def test_a_long_outage_does_not_end_with_every_nights_reports_at_once(world):
    world.backfill(ago(1), ago(1))
    world.amazon.revoked = True
    for night in range(1, 6):
        world.go_to(TODAY + night * DAY, 3)
        world.hourly()
    world.amazon.revoked = False
    world.work()
    assert (len(world.amazon.reports), world.status["pending"]) == (12, [])


def test_a_profile_that_vanishes_holds_its_days_open_until_it_is_retired(world):
    all_but_yesterday(world)
    world.go_to(TODAY, 9)
    world.advertiser.accounts.remove(CA)
    world.heal()
    world.work()
    assert world.status["pending"] == [ago(1)]
    assert f"trueup spend retire {CA.id}" in world.status["problem"]
    accounts.retire(world.services, CA.id)
    assert world.heal() is None
    assert (world.status["pending"], world.status["problem"]) == ([], None)


def test_a_new_profile_is_owed_for_the_look_back_and_makes_no_older_hole(world):
    world.backfill(ago(20), ago(1))
    world.clock.advance(days=3)
    world.advertiser.accounts.append(replace(US, id="77"))
    assert world.heal() == ago(4)
    assert world.day(ago(4)).missing == tuple(Part(AMAZON, "77", product) for product in AdProduct)
    assert (world.day(ago(5)).state, world.status["expired"]) == (DayState.COMPLETE, [])


@pytest.mark.parametrize("failing", [AdProduct.BRANDS, None])
def test_a_day_is_not_complete_while_a_backfill_of_a_new_profile_is_unfinished(world, failing):
    world.backfill(ago(7), ago(1))
    world.clock.advance(days=3)
    world.advertiser.accounts.append(replace(US, id="77"))
    world.faults.add(Fault.FAIL, account_id="77", product=failing)
    world.backfill(ago(6), ago(6))
    assert world.status["pending"][0] == ago(6)
    world.faults.clear()
    world.backfill(ago(6), ago(6))
    assert world.day(ago(6)).state is DayState.COMPLETE


def test_a_profile_that_is_followed_again_is_owed_for_the_days_in_between(world):
    world.backfill(ago(7), ago(2))
    world.set(spend_countries=["US"])
    world.clock.advance(days=8)
    world.backfill(ago(1), ago(-7))
    world.set(spend_countries=["US", "CA"])
    world.heal()
    assert world.status["expired"] == [ago(1), TODAY]


def test_with_no_eligible_profile_no_day_passes_for_complete(world):
    world.set(spend_countries=["DE"])
    assert world.heal() is None
    assert world.status["overdue"] == WEEK
    assert "spend_countries" in world.status["problem"]


def test_a_malformed_setting_stops_the_pass_and_status_names_it(world):
    world.set(lookback_days="a week")
    with pytest.raises(InvalidSetting, match="lookback_days"):
        world.hourly()
    assert "lookback_days" in world.status["problem"]
    assert world.reports(ago(7)) == []


def test_without_credentials_the_loop_is_idle_and_says_so(world):
    world.services = services_for(Environment(), world.clock)
    world.services.database = world.database
    with logged() as logs:
        assert world.hourly() is None
    assert logs[0]["event"] == "heal.idle"
    assert (world.status["configured"], world.status["pending"]) == (False, [])


def test_the_pages_heal_never_calls_amazon(world):
    assert passes.heal_now(world.services) == []
    assert (world.amazon.calls, world.services.messages.redis.llen("dramatiq:control")) == ([], 1)
    world.heal()
    calls = len(world.amazon.calls)
    assert passes.heal_now(world.services)[0].dispatched == ago(6)
    assert len(world.amazon.calls) == calls


def test_a_pass_that_stalls_into_the_next_hour_makes_no_second_one_there(world, monkeypatch):
    def stall_while_another_worker_passes(_services, _network):
        monkeypatch.undo()
        world.clock.advance(hours=1)
        assert world.hourly()

    monkeypatch.setattr(accounts, "refresh", stall_while_another_worker_passes)
    assert (world.hourly(), world.hourly()) == (None, None)


def test_each_day_is_fetched_once_more_when_its_sales_have_settled(world):
    world.backfill(ago(7), ago(1))
    for day in Span(ago(7), ago(1)):
        world.advertiser.refresh(day)

    def last_looks():
        found = {each.id: each for day in Span(ago(7), ago(1)) for each in world.reports(day)}
        return [each for each in found.values() if each.trigger == "nightly"]

    world.sql("UPDATE spend_parts SET provisional = false")  # as two weeks of nightlies leave them
    for night in (49, 50, 51, 55, 60, 61):
        world.go_to(TODAY + night * DAY, 3)
        world.hourly()
        world.work()
        assert bool(last_looks()) == (night >= 50)
    world.assert_exact(ago(7), ago(1))
    assert [each.span for each in last_looks()] == [Span(ago(7), ago(1))] * 6
