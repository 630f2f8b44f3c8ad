"""What every ad source must do, through the whole loop. A source joins by its simulator."""

import logging
from dataclasses import replace
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest

from domain.spend.caveats import Flag
from domain.spend.days import DayState
from domain.spend.statement import Breakdown
from domain.spend.values import DAY, Span
from tests.simulated.ads.amazon.server import SimulatedUnifiedAmazon
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.networks import SIMULATORS
from tests.spend_world import TODAY, ago, logged, quick_world
from trueup.ledger.spend import totals
from trueup.ledger.tables import metadata

WEEK = list(Span(ago(7), ago(1)))


@pytest.fixture(params=[*SIMULATORS, SimulatedUnifiedAmazon], ids=lambda each: each.__name__)
def world(request, clock, tmp_path):
    with quick_world(clock, tmp_path, request.param(clock)) as world:
        world.zone = max(spenders(world), key=lambda each: each.end_of(TODAY)).timezone
        at(world, TODAY, 12)
        yield world


def at(world, day, hour):
    world.go_to(day, hour, zone=ZoneInfo(world.zone))


def spenders(world):
    return [each for each in world.advertiser.accounts if not (each.no_spend or each.problem)]


def terms(world):
    return list(world.backlog.calendar.terms.values())


def hours(world, count):
    for _ in range(count):
        world.hourly()
        world.work(hours=1)


def test_every_figure_is_stored_exactly_and_labelled_as_simulated(world):
    world.backfill(ago(3), ago(2))
    names = "campaign_id, campaign_name, currency, cost_micros, sales_micros"
    names += ", impressions, clicks, orders"
    stored = world.sql(
        f"SELECT network, profile_id, ad_product, day, {names} FROM ad_spend WHERE simulated"
    )
    truth = [
        (*part, str(day), row.campaign_id, row.campaign_name, *row[5:])
        for account in spenders(world)
        for part in account.terms
        for day in (ago(3), ago(2))
        for row in world.advertiser.rows(part, day)
    ]
    assert sorted(map(tuple, stored)) == sorted(truth)
    assert world.sql("SELECT DISTINCT network, complete FROM ad_spend_days") == [
        (world.server.network, True)
    ]


def test_a1_the_nightly_reads_again_every_day_that_can_still_change(world):
    world.backfill(ago(40), ago(1))
    oldest = TODAY - min(each.settle_days for each in terms(world)) * DAY
    assert [world.day(day).state for day in (oldest - DAY, oldest)] == ["complete", "provisional"]
    world.advertiser.refresh(oldest)
    at(world, TODAY + DAY, 3)
    world.hourly()
    world.work()
    world.assert_exact(ago(40), TODAY)
    assert world.day(oldest).state is DayState.COMPLETE
    assert world.sql("SELECT DISTINCT day FROM spend_changes") == [(str(oldest),)]


def test_a5_a9_the_heal_fills_a_day_an_hour_oldest_first(world):
    world.set(lookback_days=3)
    for day in WEEK[-3:]:
        assert world.hourly().dispatched == day
        world.work(hours=1)
    world.assert_exact(ago(3), ago(1))
    assert (world.status["pending"], world.hourly().dispatched) == ([], None)


def test_a6_a_day_without_spend_is_complete(world):
    world.advertiser.idle.add(ago(7))
    world.heal()
    world.work()
    assert set(world.costs(Span(ago(7), ago(7))).values()) == {0}
    assert world.heal() == ago(6)


def test_a4_a11_a_throttle_stops_every_call_and_costs_only_time(world):
    world.heal()
    world.faults.add(Fault.THROTTLE, times=1)
    world.step()
    calls = len(world.server.calls)
    assert (world.status["cooldown"], world.heal()) == (True, None)
    world.step()
    assert len(world.server.calls) == calls
    world.work()
    world.assert_exact(ago(7))


@pytest.mark.parametrize("fault", [Fault.OUTAGE, Fault.PROXY, Fault.CUT_OFF])
def test_a_passing_fault_is_got_over_in_the_same_report(world, fault):
    world.faults.add(fault, times=2)
    world.backfill(ago(3), ago(2))
    world.assert_exact(ago(3), ago(2))
    assert {report.state for report in world.reports(ago(2))} == {"stored"}


def test_a3_a_cut_off_reply_stores_nothing(world):
    world.faults.add(Fault.CUT_OFF)
    world.backfill(ago(3), ago(2))
    assert world.sql("SELECT * FROM spend_parts") == world.sql("SELECT * FROM spend_rows") == []
    assert world.day(ago(2)).state is DayState.MISSING


def test_a_refused_account_is_named_and_holds_up_no_other(world):
    refused, *others = spenders(world)
    # Under another name it is an advertiser of its own, where a network groups them.
    world.advertiser.accounts[world.advertiser.accounts.index(refused)] = replace(
        refused, name="Other"
    )
    world.faults.add(Fault.NO_ACCESS, account_id=refused.id)
    world.backfill(ago(2), ago(2))
    day = world.day(ago(2))
    assert {id for _, id, _ in world.costs(Span(ago(2), ago(2)))} == {each.id for each in others}
    assert (day.state, {part.account_id for part in day.missing}) == ("missing", {refused.id})
    assert all(refused.id in report.subject for report in day.failures)


def test_a_day_that_was_asked_for_is_owed_until_it_is_whole(world):
    world.set(lookback_days=1)
    world.backfill(ago(1), ago(1))
    world.faults.add(Fault.FAIL, times=1)
    world.backfill(ago(50), ago(31))
    assert world.status["pending"] == list(Span(ago(50), ago(31)))
    hours(world, 3)
    world.assert_exact(ago(50), ago(31))
    assert (world.status["pending"], world.sql("SELECT * FROM spend_asked")) == ([], [])


def test_an_empty_reply_for_days_that_had_spend_is_not_believed(world):
    world.backfill(ago(3), ago(2))
    world.faults.add(Fault.EMPTY)
    world.backfill(ago(3), ago(2))
    world.assert_exact(ago(3), ago(2))
    assert world.status["mismatched"] == [ago(3), ago(2)]


def test_a_range_is_clamped_to_what_is_kept_and_older_days_are_lost_not_zero(world):
    world.heal()
    oldest = TODAY - max(each.kept_days for each in terms(world)) * DAY
    queued = world.backfill(oldest - 9 * DAY, oldest + 2 * DAY)
    days = {
        total.day for total in world.read(totals.by_part, Span(oldest - 9 * DAY, oldest + 2 * DAY))
    }
    assert oldest <= min(days) <= oldest + DAY
    assert (bool(queued.lost), world.day(oldest - DAY).state) == (True, DayState.LOST)
    assert world.sql("SELECT * FROM spend_reports WHERE state <> 'stored'") == []


def test_dead_credentials_need_a_person_and_the_variable_is_named(world):
    world.heal()
    world.server.revoked = True
    world.work(minutes=5)
    assert world.status["needs_person"]
    assert any(variable in world.status["problem"] for variable in world.server.variables)
    world.server.revoked = False
    world.work()
    world.assert_exact(ago(7))
    assert not world.status["needs_person"]


def test_no_secret_reaches_a_log_an_error_or_the_database(world, caplog):
    caplog.set_level(logging.DEBUG)
    for fault in (Fault.CUT_OFF, Fault.NO_ACCESS, Fault.FAIL, Fault.OUTAGE, Fault.PROXY):
        world.faults.add(fault, times=2)
    with logged() as logs:
        for back in (5, 4, 3, 2):
            world.backfill(ago(back), ago(back))
        world.server.revoked = True
        world.heal()
    tables = [world.sql(f"SELECT * FROM {name}") for name in metadata.tables]
    written = f"{logs} {caplog.text} {tables} {world.status}"
    assert world.costs(Span(ago(2), ago(2)))
    assert [secret for secret in world.server.secrets if secret in written] == []


def test_sales_that_are_out_of_range_are_left_out_and_named_and_the_cost_is_whole(world):
    true_rows = world.advertiser.rows

    def rows(*which):
        first, *rest = true_rows(*which)
        return [first._replace(sales_micros=10**24), *rest]

    with patch.object(world.advertiser, "rows", rows):
        world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    caveats = world.statement(Span(ago(2), ago(2))).caveats
    assert caveats.complete
    assert any(f"out of range: {ago(2)}" in words for words in caveats.sentences())
    assert world.sql("SELECT min(sales_micros), max(sales_micros) > 0 FROM ad_spend") == [(0, 1)]
    world.backfill(ago(2), ago(2))
    assert "out of range" not in str(world.statement(Span(ago(2), ago(2))).notes)


def test_a_day_that_aged_past_retention_unfetched_is_named_by_every_total(world):
    world.heal()
    world.work()
    kept = max(each.kept_days for each in terms(world))
    at(world, TODAY + (kept + 5) * DAY, 12)
    statement = world.statement(Span(ago(7), ago(6)))
    assert ago(6) in world.status["lost"]
    for by in (
        Breakdown.TOTAL,
        Breakdown.MONTH,
        Breakdown.NETWORK,
        Breakdown.ACCOUNT,
        Breakdown.CAMPAIGN,
    ):
        [said] = {tuple(total.caveats.sentences(Flag.GAPS)) for total in statement.totals(by)}
        assert f"past the network's retention: {ago(6)}" in said[0]
