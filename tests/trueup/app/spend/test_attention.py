"""The list has an entry while spend is not right, and loses it when it is."""

from dataclasses import replace

import pytest

from domain.errors import InputError
from domain.spend.caveats import Flag
from domain.spend.days import DayState
from domain.spend.values import DAY, Span
from tests.monitoring import scraped
from tests.simulated.ads.amazon.profiles import CA, JP, MX, UK, US, VENDOR
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, world_on_each_database, world_on_sqlite  # noqa: F401
from trueup.app.spend import accounts, backfill
from trueup.app.status import status
from trueup.providers.ads.amazon.session import AdProduct

BRANDS = {"product": AdProduct.BRANDS, "account_id": US.id}


def attention(world):
    entries = status(world.services).attention
    return {
        each.code: f"{each.message} {each.advice}"
        for each in entries
        if each.code.startswith("spend")
    }


def hours(world, count):
    for _ in range(count):
        world.hourly()
        world.work(hours=1)


@pytest.fixture
def whole(world):
    world.backfill(ago(7), ago(1))
    assert attention(world) == {}
    return world


@pytest.mark.parametrize(
    ("fault", "times"), [(Fault.PROXY, 1), (Fault.REFUSE, 2), (Fault.NO_ACCESS, 2)]
)
def test_a_stray_refusal_of_brands_loses_nothing(world, fault, times):
    world.faults.add(fault, times=times, **BRANDS)
    world.backfill(ago(5), ago(5))
    world.assert_exact(ago(5))


def test_a_proxy_that_always_refuses_brands_never_completes_the_day(world):
    world.faults.add(Fault.PROXY, **BRANDS)
    world.backfill(ago(5), ago(5))
    assert (world.day(ago(5)).state, world.day(ago(5)).unavailable) == (DayState.MISSING, ())
    assert "a proxy may have" in attention(world)["spend_fetch_failed"]


def test_a_part_that_amazon_refuses_has_no_figure(world):
    world.faults.add(Fault.REFUSE, **BRANDS)
    world.backfill(ago(7), ago(1))
    series = [name for name in scraped(world.services) if "BRANDS" in name]
    assert (len(series), any("USD" in name for name in series), attention(world)) == (3, False, {})


def test_a_failed_backfill_beyond_the_look_back_is_named_and_healed(whole):
    whole.faults.add(Fault.FAIL, times=1, **BRANDS)
    whole.backfill(ago(40), ago(20))
    assert (
        f"The backfill of {ago(40)} to {ago(20)} failed for Sponsored Brands"
        in attention(whole)["spend_fetch_failed"]
    )
    hours(whole, 3)
    whole.assert_exact(ago(40), ago(20))
    assert (attention(whole), len(whole.server.reports)) == ({}, 13)


def test_a_whole_day_that_was_asked_for_again_is_in_flight_until_it_is_fetched(whole):
    backfill.queue(whole.services, Span(ago(6), ago(6)))
    assert (whole.status["pending"], whole.status["in_flight"]) == ([], [ago(6)])
    whole.work()
    assert whole.status["in_flight"] == []


def test_a_failed_refetch_is_named_and_healed(whole):
    whole.advertiser.refresh(ago(6))
    whole.faults.add(Fault.FAIL, times=1)
    whole.backfill(ago(6), ago(6))
    assert f"Fetching again {ago(6)} failed" in attention(whole)["spend_fetch_failed"]
    hours(whole, 3)
    whole.assert_exact(ago(6))
    assert attention(whole) == {}


def test_a_failed_nightly_is_named_until_the_next_one_covers_all_its_days(whole):
    whole.backfill(ago(13), ago(8))
    whole.advertiser.refresh(ago(13))
    whole.faults.add(Fault.FAIL, times=1)
    whole.go_to(TODAY + DAY, 3)
    hours(whole, 4)
    assert (whole.status["pending"], list(attention(whole))) == ([], ["spend_fetch_failed"])
    whole.go_to(TODAY + 2 * DAY, 3)
    hours(whole, 1)
    whole.assert_exact(ago(13), TODAY + DAY)
    assert attention(whole) == {}


def test_a_service_that_runs_only_by_day_is_told_that_days_stay_provisional(whole):
    for later in range(1, 5):
        assert attention(whole) == {}
        whole.go_to(TODAY + later * DAY, 12)
        hours(whole, 1)
    assert f"so {ago(3)} may be out of date" in attention(whole)["spend_nightly_missed"]
    whole.go_to(TODAY + 5 * DAY, 3)
    hours(whole, 1)
    assert attention(whole) == {}


def test_a_cost_that_is_not_given_is_said_and_the_other_rows_are_stored(either_world):
    world = either_world
    world.faults.add(Fault.NO_COST, times=1, **BRANDS)
    world.backfill(ago(5), ago(5))
    its = f"profile_id = '{US.id}' AND ad_product = '{AdProduct.BRANDS}'"
    names = f"SELECT campaign_name FROM ad_spend WHERE {its}"
    assert sorted(name[-1] for (name,) in world.sql(names)) == ["2", "3", "e"]  # and the idle one
    assert (world.day(ago(5)).state, world.sql("SELECT complete FROM ad_spend_days")) == (
        "missing",
        [(False,)],
    )
    assert f"has no cost on {ago(5)}" in attention(world)["spend_fetch_failed"]
    world.backfill(ago(5), ago(5))
    world.assert_exact(ago(5))


def test_a_cost_that_is_never_given_can_be_accepted_once_and_is_still_said(whole):
    whole.faults.add(Fault.NO_COST, **BRANDS)
    whole.backfill(ago(9), ago(9))
    assert "trueup spend accept" in attention(whole)["spend_fetch_failed"]
    backfill.accept(whole.services, Span(ago(9), ago(9)))
    whole.backfill(ago(9), ago(9))
    assert (attention(whole), whole.sql("SELECT sum(unknown_costs) FROM spend_parts")) == (
        {},
        [(1,)],
    )
    caveats = whole.statement(Span(ago(9), ago(9))).caveats
    assert Flag.LEFT_OUT in caveats.flags
    assert caveats.complete


def test_a_cost_that_was_known_is_not_replaced_by_none(whole):
    whole.faults.add(Fault.NO_COST, times=1)
    whole.backfill(ago(5), ago(5))
    whole.assert_exact(ago(5))
    assert list(attention(whole)) == ["spend_mismatch"]


def test_accepting_a_report_that_lacks_one_cost_does_not_erase_the_others(either_world):
    world = either_world
    world.backfill(ago(7), ago(1))
    world.faults.add(Fault.NO_COST, **BRANDS)
    for _ in range(2):
        world.backfill(ago(5), ago(5))
        assert world.day(ago(5)).mismatched
    assert backfill.accept(world.services, Span(ago(5), ago(5))) == 1
    world.assert_exact(ago(5))
    assert attention(world) == {}
    world.backfill(ago(5), ago(5))
    assert attention(world) == {}


def test_an_accepted_day_stays_provisional_while_its_cost_can_change(whole):
    whole.advertiser.idle.add(ago(1))
    whole.backfill(ago(1), ago(1))
    backfill.accept(whole.services, Span(ago(1), ago(1)))
    assert whole.day(ago(1)).state is DayState.PROVISIONAL


def test_a_heal_with_nothing_to_do_does_not_deny_an_expired_day(world):
    world.hourly()
    world.work()
    world.clock.advance(days=3)
    world.backfill(ago(4), TODAY + 2 * DAY)
    made = world.hourly()
    assert (made.backlog.pending, made.backlog.expired) == ([], [ago(6), ago(5)])
    assert f"expired: {ago(6)} to {ago(5)}" in made.in_words


def test_a_person_can_accept_that_a_days_spend_is_gone(whole):
    whole.advertiser.idle.add(ago(5))
    whole.backfill(ago(5), ago(5))
    assert f"trueup spend accept {ago(5)} {ago(5)}" in attention(whole)["spend_mismatch"]
    assert backfill.accept(whole.services, Span(ago(9), ago(1))) == 6
    whole.assert_exact(ago(7), ago(1))
    assert attention(whole) == {}
    assert whole.sql("SELECT count(*), sum(new_micros) FROM spend_changes") == [(6, 0)]


def test_every_profile_of_every_region_is_followed_with_one_token(either_world):
    world = either_world
    world.advertiser.accounts += [MX, VENDOR, UK, JP]
    world.backfill(ago(3), ago(2))
    world.assert_exact(ago(3), ago(2))
    assert len(world.calls("token")) == 1


def test_gb_is_the_uk_and_a_country_without_a_profile_is_named(world):
    world.advertiser.accounts.append(UK)
    world.set(spend_countries=["US", "GB", "FR"])
    queued = world.backfill(ago(7), ago(1))
    assert {id for _, id, _ in world.costs(Span(ago(2), ago(2)))} == {US.id, UK.id}
    assert "spend_countries has FR," in attention(world)["spend_accounts_left_out"]
    assert "spend_countries has FR," in queued.notes[0]
    [note] = world.statement(Span(ago(2), ago(2))).caveats.sentences(Flag.LEFT_OUT)
    assert CA.id in note


def test_a_region_that_is_down_holds_up_no_other_and_is_owed_what_was_asked_meanwhile(world):
    world.advertiser.accounts.append(UK)
    world.server.regions_down.add("/eu")
    assert world.backfill(ago(20), ago(1)).lacks_accounts
    assert len(world.costs(Span(ago(20), ago(20)))) == 6
    assert "/eu" in attention(world)["spend_blocked"]
    world.server.regions_down.clear()
    hours(world, 1)
    world.assert_exact(ago(20), ago(1))
    assert attention(world) == {}


def test_a_refused_account_can_be_retired_and_a_healthy_one_cannot(world):
    world.faults.add(Fault.NO_ACCESS, account_id=CA.id)
    world.backfill(ago(7), ago(1))
    assert f"trueup spend retire {CA.id}" in attention(world)["spend_fetch_failed"]
    with pytest.raises(InputError):
        accounts.retire(world.services, US.id)
    accounts.retire(world.services, CA.id)
    assert (world.heal(), world.status["pending"], attention(world)) == (None, [], {})
    accounts.retire(world.services, CA.id, undo=True)
    world.heal()
    assert len(world.status["pending"]) == 7


def test_an_odd_profile_is_named_and_holds_up_no_other(world):
    world.advertiser.accounts.append(replace(MX, timezone="Nowhere"))
    world.backfill(ago(7), ago(1))
    assert (world.status["pending"], list(attention(world))) == ([], ["spend_accounts_left_out"])


def test_a_refused_token_is_one_entry(whole):
    whole.server.revoked = True
    whole.hourly()
    [entry] = [each for each in status(whole.services).attention if each.code == "spend_blocked"]
    assert "AMAZON_ADS_REFRESH_TOKEN" in entry.message


def test_credentials_that_vanish_are_named(whole):
    whole.restart(amazon_ads_refresh_token="")
    whole.clock.advance(days=1)
    whole.hourly()
    assert "no longer set" in attention(whole)["spend_blocked"]


@pytest.mark.parametrize(
    ("consent", "days", "said"), [("", 166, "any day from"), (str(ago(300)), 35, "ends on")]
)
def test_the_tokens_end_is_announced_a_month_ahead(world, consent, days, said):
    world.restart(amazon_ads_consent_date=consent)
    world.hourly()
    world.clock.advance(days=days - 1)
    accounts.refresh(world.services, "amazon_ads")
    assert "spend_expiring" not in attention(world)
    world.clock.advance(days=1)
    assert f"{said} {TODAY + (days + 30) * DAY}" in attention(world)["spend_expiring"]


def test_a_token_of_unknown_age_is_named_until_its_consent_is_dated(world):
    world.clock.advance(days=250)
    for consent, named in (("", True), (str(TODAY), False)):
        world.restart(amazon_ads_consent_date=consent)
        accounts.refresh(world.services, "amazon_ads")
        assert ("spend_expiring" in attention(world)) == named


def test_days_that_are_lost_for_good_are_named_until_a_person_accepts_that(whole):
    whole.go_to(TODAY + 63 * DAY, 3)
    whole.backfill(ago(7), TODAY + 62 * DAY)
    hours(whole, 1)
    assert list(attention(whole)) == ["spend_days_lost"]
    assert f"accept {TODAY} {TODAY + 2 * DAY}" in attention(whole)["spend_days_lost"]
    assert backfill.accept(whole.services, Span(TODAY, TODAY + 2 * DAY)) == 3 * 2
    assert attention(whole) == {}
    assert not whole.statement(Span(TODAY, TODAY)).caveats.complete


def test_a_backfills_day_is_named_if_it_is_lost_later_but_not_if_it_was_lost_already(whole):
    whole.faults.add(Fault.FAIL, day=ago(60), **BRANDS)
    whole.backfill(ago(62), ago(61))
    assert attention(whole) == {}
    whole.backfill(ago(60), ago(60))
    whole.clock.advance(days=1)
    assert f"missing for {ago(60)}," in attention(whole)["spend_days_lost"]


def test_a_variable_that_makes_no_sense_is_named(world):
    world.restart(amazon_ads_reporting="v4")
    world.hourly()
    assert "AMAZON_ADS_REPORTING must be" in attention(world)["spend_blocked"]


@pytest.mark.parametrize("jump", [365, -365])
def test_a_clock_that_is_a_year_out_for_a_night_leaves_no_trace(whole, jump):
    true = whole.clock.time
    whole.server.now = lambda: true
    whole.go_to(TODAY + jump * DAY, 3)
    hours(whole, 1)
    whole.server.now = whole.clock
    whole.advertiser.refresh(ago(2))
    whole.go_to(TODAY + DAY, 3)
    hours(whole, 2)
    whole.assert_exact(ago(7), TODAY)
    assert (attention(whole), whole.backlog.calendar.first_day) == ({}, ago(7))
