"""What Google and Meta share: the account's own total, 37 months, and accounts in trouble."""

from dataclasses import replace
from unittest.mock import patch

import pytest

from domain.spend.days import DayState
from domain.spend.values import DAY, Span
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.simulated.ads.meta.server import SimulatedMeta
from tests.simulated.ads.network import months_before
from tests.spend_world import TODAY, ago, quick_world
from trueup.app.spend import accounts, backfill


@pytest.fixture(params=[SimulatedGoogle, SimulatedMeta])
def world(request, clock, tmp_path):
    with quick_world(clock, tmp_path, request.param(clock)) as world:
        world.first, world.second = world.advertiser.accounts[:2]
        yield world


def stored_accounts(world, day):
    return {id for _, id, _ in world.costs(Span(day, day))}


def concerns(world):
    return " ".join(map(str, world.backlog.account_problems))


def test_what_the_campaigns_lack_of_the_accounts_total_is_stored_as_a_row(world):
    world.advertiser.outside_campaigns = 141_000_000
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    rest = world.sql("SELECT campaign_name, cost_micros FROM ad_spend WHERE campaign_id = ''")
    assert rest == [("Not in any campaign", 141_000_000)] * 2


def test_a_day_that_was_read_early_is_replaced_four_weeks_later(world):
    world.backfill(ago(1), ago(1))
    world.advertiser.refresh(ago(1))
    world.go_to(TODAY + 27 * DAY, 3)
    world.hourly()
    world.work()
    world.assert_exact(ago(1))


def test_a_closed_account_is_named_and_the_others_land(world):
    world.advertiser.accounts[0] = replace(world.first, problem="closed")
    world.backfill(ago(2), ago(2))
    assert stored_accounts(world, ago(2)) == {world.second.id}
    assert f"{world.first.id} ({world.first.name}) cannot be read: it is closed" in concerns(world)


def test_an_account_that_closes_keeps_its_spend_and_its_days_wait_until_it_is_retired(world):
    world.backfill(ago(3), ago(3))
    before = world.sql("SELECT * FROM ad_spend"), world.sql("SELECT currency FROM spend_accounts")
    world.advertiser.accounts[1] = replace(world.second, problem="closed")
    accounts.refresh(world.services, world.server.network)
    after = world.sql("SELECT * FROM ad_spend"), world.sql("SELECT currency FROM spend_accounts")
    assert after == before
    world.backfill(ago(2), ago(2))
    assert (stored_accounts(world, ago(2)), world.day(ago(2)).state) == (
        {world.first.id},
        "missing",
    )
    accounts.retire(world.services, world.second.id)
    assert world.day(ago(2)).state.whole


def test_an_account_with_an_unknown_clock_is_named_and_the_others_land(world):
    world.advertiser.accounts[0] = replace(world.first, timezone="Mars/Olympus")
    world.backfill(ago(2), ago(2))
    assert stored_accounts(world, ago(2)) == {world.second.id}
    assert "Mars/Olympus" in concerns(world)


def test_a_throttled_account_alone_waits_for_as_long_as_it_is_told(world):
    world.heal()
    world.faults.add(Fault.THROTTLE_ACCOUNT, times=1, account_id=world.first.id, retry_after=7200)
    world.work(minutes=119)
    assert (stored_accounts(world, ago(7)), world.status["cooldown"]) == ({world.second.id}, False)
    world.work()
    world.assert_exact(ago(7))


def test_an_idle_account_is_complete_back_to_the_oldest_day_that_is_kept(world):
    edge = months_before(TODAY, 37)
    world.advertiser.idle.add("ALL_CAMPAIGNS")
    world.backfill(edge - 30 * DAY, edge + 9 * DAY)
    assert world.day(edge + 9 * DAY).state is DayState.COMPLETE
    assert world.sql("SELECT error FROM spend_reports WHERE state <> 'stored'") == []


def test_days_that_the_network_drops_sooner_than_it_says_are_lost_and_the_rest_stored(world):
    world.heal()
    world.work()
    world.server.now = lambda: world.clock() + 10 * DAY
    edge = months_before(TODAY + 10 * DAY, 37)
    world.backfill(edge - 2 * DAY, edge + DAY)
    states = [day.state for day in world.days(Span(edge - 2 * DAY, edge + DAY))]
    assert states == ["lost", "lost", "complete", "complete"]


def test_an_ended_version_needs_a_person_and_the_variable_cures_it(world):
    variable = f"{world.server.network}_api_version"
    world.restart(**{variable: "v22"})
    world.hourly()
    assert world.status["needs_person"]
    assert variable.upper() in world.status["problem"]
    world.restart(**{variable: "25"})
    world.work(minutes=16)
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))


def test_a_version_is_announced_weeks_before_it_ends(world):
    network = world.server.network
    version = {"google_ads": "v23", "meta_ads": "v25.0"}[network]
    world.hourly()
    assert concerns(world) == ""
    world.restart(**{f"{network}_api_version": version})
    world.go_to(TODAY + 10 * DAY, 12)
    world.hourly()
    assert f"{version} ends on 2027-02" in concerns(world)


def test_a_day_that_the_accounts_total_lacks_keeps_its_cost_and_is_not_whole(world):
    span, true_total = Span(ago(3), ago(2)), world.advertiser.total

    def total(part, day):
        return 0 if day == ago(2) else true_total(part, day)

    with patch.object(world.advertiser, "total", total):
        world.backfill(span.first, span.last)
        assert [day.state.whole for day in world.days(span)] == [True, False]
        assert f"its own total has none on {ago(2)}" in world.day(ago(2)).error
        assert backfill.accept(world.services, span) == 2
        world.backfill(span.first, span.last)
        assert world.statement(span).caveats.complete
    world.assert_exact(span.first, span.last)
