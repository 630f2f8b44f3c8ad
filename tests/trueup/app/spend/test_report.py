from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest

from domain.spend.days import DayState
from domain.spend.source import ReportRequest
from domain.spend.values import Part, ReportState, Span
from tests.simulated.ads.amazon.profiles import CA, US
from tests.simulated.ads.amazon.v3 import REPORT_TYPES
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, logged, world_on_each_database, world_on_sqlite  # noqa: F401
from trueup.app.spend import backfill
from trueup.app.spend.report import advance, take_due, watch
from trueup.app.spend.sources import source
from trueup.ledger import claims, counters
from trueup.ledger.database import Topic
from trueup.ledger.spend import reports, staging, totals
from trueup.providers.ads.amazon.session import NETWORK as AMAZON
from trueup.providers.ads.amazon.session import AdProduct

DAY = ago(7)  # the one that a first pass dispatches
US_PRODUCTS = Part(AMAZON, US.id, AdProduct.PRODUCTS)
ONE_PART = {"product": AdProduct.PRODUCTS, "account_id": US.id}


def states(world, day=DAY):
    return [report.state for report in world.reports(day)]


def test_a2_a_pending_report_frees_its_worker_and_is_followed_up_by_a_message(world):
    world.amazon.generation_time = timedelta(hours=1)
    world.heal()
    world.work(minutes=30)
    assert world.sql("SELECT DISTINCT state, token FROM spend_reports") == [("generating", None)]
    waits = [later - at for at, later in pairwise(sorted(set(world.calls("poll"))))]
    assert waits == sorted(waits)
    assert waits[0] < timedelta(seconds=5) < timedelta(minutes=5) == waits[-1]
    world.services.messages.reach_workers = True
    watch(world.services)
    assert world.services.messages.redis.llen("dramatiq:spend") == 0
    world.clock.advance(minutes=5)
    watch(world.services)
    watch(world.services)
    assert world.services.messages.redis.llen("dramatiq:spend") == 6


def test_a4_a_throttle_stops_every_worker_and_the_messages_already_sent(either_world):
    world = either_world
    world.faults.add(Fault.THROTTLE, times=1, retry_after=600)
    world.heal()
    for report_id in take_due(world.services):
        world.restart()
        advance(world.services, report_id)
    world.work(seconds=599)
    assert (len(world.calls("create")), world.status["cooldown"]) == (1, True)
    world.work()
    world.assert_exact(DAY)
    calls = world.read(counters.totals)["provider_calls"]
    assert {dict(labels)["result"]: count for labels, count in calls.items()} == {
        "ok": 13,
        "throttled": 1,
    }


def test_a_slow_report_is_polled_on_the_same_id_across_a_restart_and_two_tokens(world):
    world.poll_seldom()
    world.amazon.generation_time = timedelta(hours=2.5)
    world.heal()
    world.work(minutes=20)
    world.restart()
    world.work()
    assert (len(world.calls("create")), len(world.calls("token"))) == (6, 4)
    world.assert_exact(DAY)


def test_a_report_that_never_finishes_is_given_up_after_three_hours(world):
    world.poll_seldom()
    world.faults.add(Fault.STALL, times=1)
    world.heal()
    world.work(hours=2, minutes=59)
    assert world.day(DAY).state is DayState.IN_FLIGHT
    world.work(minutes=7)
    assert world.day(DAY).state is DayState.MISSING
    assert "3 hours" in world.day(DAY).error
    world.work(hours=2)
    assert world.heal() == DAY
    world.work()
    world.assert_exact(DAY)


def test_throttling_with_no_retry_after_earns_a_growing_jittered_cooldown(world):
    world.faults.add(Fault.THROTTLE, times=5)
    world.heal()
    world.work()
    cooldowns = [(later - at).total_seconds() for at, later in pairwise(world.calls("create")[:6])]
    stretch = [
        cooldown / plain for cooldown, plain in zip(cooldowns, (5, 10, 20, 40, 80), strict=True)
    ]
    assert all(1 <= each <= 1.5 for each in stretch)
    assert len(set(stretch)) == 5
    assert len(world.amazon.reports) == 6
    world.assert_exact(DAY)


def test_one_ad_product_throttled_all_day_leaves_a_gap_that_heals_later(world, monkeypatch):
    def hours(count):
        for _ in range(count):
            world.hourly()
            world.work(hours=1)

    monkeypatch.setattr("trueup.ledger.cooldowns.random", Random(0).random)
    world.set(lookback_days=4, restate_days=1)
    world.faults.add(Fault.THROTTLE, product=AdProduct.BRANDS)
    world.go_to(TODAY, 6)
    hours(17)
    assert world.status["pending"] == list(Span(ago(4), ago(1)))
    for day in world.status["pending"]:
        assert {part.name for part in world.day(day).missing} == {AdProduct.BRANDS}
    world.faults.clear()
    world.set(lookback_days=5)
    hours(20)
    world.assert_exact(ago(4), ago(1))


def test_a_report_whose_reply_was_lost_is_adopted(world):
    world.poll_seldom()
    world.amazon.generation_time = timedelta(minutes=10)
    world.faults.add(Fault.LOSE_REPLY, times=1)
    world.heal()
    world.work()
    assert (len(world.calls("create")), len(world.amazon.reports)) == (7, 6)
    adopted, made = world.reports(DAY)[0], world.amazon.reports[0]
    assert (adopted.remote_id, adopted.requested_at) == (made.id, made.created_at)
    world.assert_exact(DAY)


def test_a_duplicate_that_was_made_before_the_day_ended_is_not_adopted(world):
    world.poll_seldom()
    world.amazon.generation_time = timedelta(hours=2)
    world.go_to(ago(1), 23)
    source(world.services, AMAZON).start(ReportRequest((US_PRODUCTS,), Span(ago(1), ago(1)), (US,)))
    world.go_to(TODAY, 0, 30)
    world.backfill(ago(1), ago(1))
    assert world.day(ago(1)).missing == (US_PRODUCTS,)


def test_ranges_are_clamped_for_each_product_and_older_days_are_lost_not_zero(world):
    queued = world.backfill(ago(100), ago(1))
    spans = {product: [] for product in AdProduct}
    for made in world.amazon.reports:
        if made.part.account_id == US.id:
            spans[made.part.name].append(len(made.span))
    assert list(spans.values()) == [[31, 31, 31, 2], [31, 29], [31, 31, 3]]
    assert queued.lost[AMAZON, AdProduct.BRANDS] == Span(ago(100), ago(61))
    starts = [made.span.first for made in world.amazon.reports]
    assert starts == sorted(starts)
    world.assert_exact(ago(60), ago(1))
    assert [world.day(ago(back)).state for back in (60, 61, 100)] == ["complete", "lost", "lost"]
    assert len(world.costs(Span(ago(61), ago(61)))) == 4


def test_a_start_that_amazon_refuses_as_too_old_is_moved_up(world):
    world.amazon.v3.kept_days |= {"SPONSORED_BRANDS": 15, "SPONSORED_DISPLAY": 5}
    world.backfill(ago(20), ago(10))
    assert states(world, ago(15)) == ["stored", "stored", "lost"] * 2
    assert [len(world.day(ago(back)).lost) for back in (16, 15)] == [4, 2]
    assert world.day(ago(15)).state is DayState.LOST


def test_ids_past_two_to_the_53rd_that_differ_by_one_are_two_exact_rows(either_world):
    world = either_world
    world.advertiser.campaigns = 2
    world.backfill(DAY, DAY)
    found = world.sql("SELECT DISTINCT profile_id, campaign_id FROM ad_spend ORDER BY 1, 2")
    assert found == [(p.id, str(2**58 + n)) for p in (US, CA) for n in (0, 1)]


def test_a_restated_day_is_replaced_whole_by_the_next_nightly(either_world):
    world = either_world
    world.backfill(ago(2), ago(1))
    assert world.day(ago(2)).state is DayState.PROVISIONAL
    before = world.costs(Span(ago(2), ago(2)))
    world.advertiser.refresh(ago(2))
    world.go_to(ago(-2), 3)
    world.hourly()
    world.work()
    world.assert_exact(ago(2), ago(-1))
    assert world.costs(Span(ago(2), ago(2))) != before
    assert world.sql(f"SELECT count(*) FROM ad_spend WHERE day = '{ago(2)}'") == [(12,)]
    assert [world.day(ago(back)).state for back in (2, 1)] == ["complete", "provisional"]


def test_a_restatement_that_fails_half_way_leaves_the_old_day_as_it_was(world):
    world.backfill(ago(2), ago(1))
    before = world.sql("SELECT * FROM ad_spend")
    world.advertiser.refresh(ago(2))
    world.sql(
        f"CREATE TRIGGER full BEFORE INSERT ON spend_rows WHEN new.day = '{ago(1)}'"
        " BEGIN SELECT raise(ABORT, 'disk full'); END"
    )
    with pytest.raises(Exception, match="disk full"):
        world.backfill(ago(2), ago(1))
    assert world.sql("SELECT * FROM ad_spend") == before


def test_of_two_reports_for_a_day_the_one_requested_later_wins(world):
    world.poll_seldom()
    world.amazon.generation_time = timedelta(hours=1)
    world.heal()
    world.work(minutes=1)
    world.advertiser.refresh(DAY)
    world.amazon.generation_time = timedelta()
    world.backfill(DAY, ago(6))
    assert states(world) == [ReportState.STORED] * 12
    world.assert_exact(DAY)


def test_an_empty_report_for_days_that_had_spend_is_flagged_and_not_believed(either_world):
    world = either_world
    world.backfill(ago(3), ago(2))
    world.faults.add(Fault.EMPTY, times=1, **ONE_PART)
    world.backfill(ago(3), ago(1))
    world.assert_exact(ago(3), ago(2))
    assert world.status["mismatched"] == [ago(3), ago(2)]
    assert world.day(ago(1)).missing == (US_PRODUCTS,)
    world.backfill(ago(3), ago(1))
    assert world.status["mismatched"] == []


def test_one_day_that_drops_out_of_a_report_keeps_its_spend_and_is_flagged(world):
    world.backfill(ago(3), ago(2))
    before = world.costs(Span(ago(3), ago(3)))
    world.advertiser.idle.add(ago(3))
    world.backfill(ago(3), ago(1))
    assert (world.costs(Span(ago(3), ago(3))), world.status["mismatched"]) == (before, [ago(3)])
    world.assert_exact(ago(2), ago(1))


@pytest.mark.parametrize(("times", "missing"), [(2, ()), (3, (US_PRODUCTS,))])
def test_a_cut_off_report_is_fetched_again_and_stores_nothing_meanwhile(world, times, missing):
    world.faults.add(Fault.CUT_OFF, times=times, **ONE_PART)
    world.heal()
    world.work()
    assert (world.day(DAY).missing, len(world.amazon.reports)) == (missing, 6)
    assert world.sql("SELECT count(*) FROM spend_rows") == [(18 - 3 * len(missing),)]


@pytest.mark.parametrize("fault", [Fault.OUTAGE, Fault.THROTTLE_POLL, Fault.REFUSE_POLL])
def test_a_passing_fault_costs_no_second_report(world, fault):
    world.faults.add(fault, times=4, **ONE_PART)
    world.heal()
    world.work()
    assert len(world.amazon.reports) == 6
    world.assert_exact(DAY)


def test_a_token_that_is_revoked_early_is_replaced(world):
    world.heal()
    world.amazon.sign_in.access_tokens.clear()
    world.work()
    assert (states(world), len(world.calls("token"))) == (["stored"] * 6, 2)


@pytest.mark.parametrize("refusal", [Fault.REFUSE, Fault.NO_ACCESS])
def test_without_brand_registry_a_day_completes_with_a_flag_and_no_zero(world, refusal):
    world.faults.add(refusal, product=AdProduct.BRANDS, account_id=CA.id)
    world.heal()
    world.work()
    day = world.day(DAY)
    assert (day.state, day.unavailable) == ("complete", (Part(AMAZON, CA.id, AdProduct.BRANDS),))
    assert (len(world.costs(Span(DAY, DAY))), world.status["unavailable"]) == (5, [DAY])


def test_brands_reports_that_are_always_empty_are_remarked(world):
    world.advertiser.idle.add(AdProduct.BRANDS)
    world.backfill(DAY, DAY)
    assert world.read(totals.always_empty) == {
        Part(AMAZON, p.id, AdProduct.BRANDS) for p in (US, CA)
    }


def test_a_refusal_of_an_ad_product_that_is_in_use_is_a_failure(world):
    world.backfill(ago(2), ago(2))
    world.faults.add(Fault.REFUSE, product=AdProduct.BRANDS)
    world.backfill(ago(1), ago(1))
    assert world.day(ago(1)).state is DayState.MISSING


def test_a_profile_that_refused_everything_is_asked_for_everything_again(world):
    world.faults.add(Fault.NO_ACCESS, account_id=CA.id)
    world.heal()
    world.work(hours=2)
    world.faults.clear()
    assert world.heal() == DAY
    world.work()
    world.assert_exact(DAY)


def test_a_refusal_from_a_time_without_access_does_not_complete_the_day_later(world):
    world.faults.add(Fault.NO_ACCESS, account_id=CA.id)
    world.heal()
    world.work(hours=2)
    world.faults.clear()
    world.faults.add(Fault.FAIL, product=AdProduct.BRANDS, account_id=CA.id)
    world.heal()
    world.work()
    assert world.day(DAY).missing == (Part(AMAZON, CA.id, AdProduct.BRANDS),)


def test_refused_days_are_holes_again_once_the_ad_product_proves_to_be_in_use(either_world):
    world = either_world
    world.faults.add(Fault.NO_ACCESS, product=AdProduct.BRANDS)
    world.backfill(DAY, DAY)
    world.faults.clear()
    world.backfill(ago(1), ago(1))
    assert world.heal() == DAY
    world.work()
    world.assert_exact(DAY)


def test_a_refusal_just_after_old_spend_was_fetched_is_a_failure(world):
    world.backfill(ago(20), ago(20))
    world.faults.add(Fault.NO_ACCESS, product=AdProduct.BRANDS)
    world.backfill(DAY, DAY)
    assert world.day(DAY).state is DayState.MISSING


def test_losing_brand_registry_holds_days_open_for_a_week_and_no_longer(world):
    world.backfill(ago(2), ago(2))
    world.faults.add(Fault.REFUSE, product=AdProduct.BRANDS)
    world.clock.advance(days=7, minutes=1)
    world.backfill(ago(1), ago(1))
    assert world.day(ago(1)).state is DayState.COMPLETE


def test_a_column_that_amazon_does_not_know_is_no_lack_of_brand_registry(world, monkeypatch):
    monkeypatch.setitem(REPORT_TYPES, "SPONSORED_BRANDS", ("sbCampaigns", {"renamed"}))
    world.backfill(DAY, DAY)
    assert world.day(DAY).state is DayState.MISSING
    assert "columns" in world.day(DAY).error


def test_a_large_report_is_written_a_few_whole_days_at_a_time(either_world, monkeypatch):
    world, seen = either_world, []
    monkeypatch.setattr(staging, "ROWS_A_WRITE", 6)
    count = "SELECT count(*) FROM ad_spend"
    monkeypatch.setattr(world.services, "sleep", lambda _: seen.append(world.sql(count)[0][0]))
    world.backfill(ago(5), ago(1))
    assert seen[:3] == [6, 12, 15 + 6]
    world.assert_exact(ago(5), ago(1))


def test_a_report_that_kills_its_workers_is_given_up(world):
    world.heal()
    for _ in range(3):
        with world.database.write(Topic.SPEND) as connection:
            assert reports.claim(connection, 1, "killed", world.clock())
        world.clock.time += claims.LEASE
        take_due(world.services)
    world.work()
    assert states(world) == ["failed"] + ["stored"] * 5


def test_a_worker_whose_report_was_taken_over_writes_nothing(world):
    @world.amazon.app.after_request
    def take_over(response):
        if world.calls("download"):
            world.sql("UPDATE spend_reports SET token = 'another'")
        return response

    world.heal()
    world.work(seconds=2)
    assert (len(world.calls("download")), world.sql("SELECT * FROM spend_parts")) == (1, [])


def test_a_message_that_is_delivered_twice_makes_one_call(world):
    world.heal()
    advance(world.services, 1)
    advance(world.services, 1)
    assert (len(world.calls("create")), world.calls("poll")) == (1, [])


def test_a_backfill_joins_the_same_one_that_is_under_way(world):
    world.heal()
    first, second = (backfill.queue(world.services, Span(ago(5), ago(2))) for _ in range(2))
    assert first == second
