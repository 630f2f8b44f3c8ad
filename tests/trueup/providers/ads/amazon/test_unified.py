"""Unified reporting, and the switch to it. The conformance suite has what all sources share."""

import json
import re
import time
from dataclasses import replace
from datetime import date, timedelta
from io import BytesIO

import pytest

from domain.errors import ProviderError
from domain.spend.days import DayState
from domain.spend.source import ReportRequest
from domain.spend.values import DAY, Span
from tests.simulated.ads.amazon.profiles import CA, JP, UK, US, VENDOR
from tests.simulated.ads.amazon.server import SimulatedUnifiedAmazon
from tests.simulated.ads.faults import Fault
from tests.spend_world import ago, quick_world
from trueup.app.status import status
from trueup.providers.ads.amazon import unified

V3_CLOSES = date(2027, 6, 30)
HEADER = ",".join(unified.READ)
LINE = "E,Sponsored Products,2027-01-14,7,Hats,ON,USD,1.50,,10,2,"


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, SimulatedUnifiedAmazon(clock)) as world:
        yield world


def hours(world, count):
    for _ in range(count):
        world.hourly()
        world.work(hours=1)


def read(text):
    request = ReportRequest(tuple(US.terms), Span(ago(1), ago(1)), (US,))
    return list(unified.read_file(BytesIO(text.encode()), request, {"E": US.id, "F": CA.id}))


def test_one_report_covers_every_region_and_counts_nothing_twice(world):
    world.advertiser.accounts += [VENDOR, UK, JP]
    world.backfill(ago(9), ago(2))
    world.assert_exact(ago(9), ago(2))
    assert (len(world.server.reports), len(world.calls("download"))) == (1, 4)


def test_a_profile_that_is_not_followed_is_left_out_of_its_accounts_report(world):
    world.set(spend_countries=["US"])
    world.backfill(ago(2), ago(2))
    assert world.sql("SELECT DISTINCT profile_id FROM ad_spend") == [(US.id,)]


def test_reports_of_five_accounts_and_120_days_run_one_at_a_time(world):
    world.advertiser.accounts += [replace(VENDOR, id=str(number)) for number in range(1, 6)]
    world.advertiser.campaigns, world.server.generation_time = 1, timedelta(seconds=20)
    world.backfill(ago(125), ago(1))
    assert [len(made.span) for made in world.server.reports] == [120, 120, 5, 5]
    assert len(world.calls("create_unified")) == 4  # so none was turned away
    world.assert_exact(ago(125), ago(118))


def test_the_report_that_a_lost_reply_leaves_running_only_delays_the_next(world):
    world.server.generation_time = timedelta(minutes=2)
    world.faults.add(Fault.LOSE_REPLY, times=1)
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    assert len(world.server.reports) == 2


def test_a_report_that_never_ends_is_deleted_to_make_room(world):
    world.faults.add(Fault.STALL, times=1)
    world.heal()
    world.step()
    world.clock.advance(hours=3)
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    assert (world.server.reports[0].deleted, world.day(ago(7)).state) == (True, DayState.MISSING)


def test_a_report_that_amazon_has_dropped_is_asked_for_again(world):
    world.heal()
    world.step()
    world.server.reports.clear()
    world.work()
    world.assert_exact(ago(7))


def test_a_report_that_is_too_large_is_split(world):
    world.faults.add(Fault.TOO_LARGE, times=2)
    world.backfill(ago(8), ago(1))
    assert sorted(len(made.span) for made in world.server.reports) == [2, 2, 4, 4, 8]
    world.assert_exact(ago(8), ago(1))


@pytest.mark.parametrize(
    ("code", "state"), [("DATE_LIMITED", "missing"), ("PENDING_DEPRECATION", "complete")]
)
def test_a_warning_that_values_are_missing_fails_the_report(world, code, state):
    world.server.unified.warnings = [{"field": "metric.totalCost", "warningCodes": [code]}]
    world.backfill(ago(40), ago(40))
    assert world.day(ago(40)).state == state


@pytest.mark.parametrize(("size", "state"), [(None, "missing"), (9, "missing"), (0, "complete")])
def test_an_empty_file_is_no_spend_only_if_amazon_says_that_it_is_empty(
    world, monkeypatch, size, state
):
    simulated, describe = world.server.unified, world.server.unified._described

    def with_size(*report):
        response = describe(*report)
        stated = f'"sizeInBytes":{json.dumps(size)}'
        response.set_data(re.sub(r'"sizeInBytes": ?0', stated, response.get_data(as_text=True)))
        return response

    monkeypatch.setattr(simulated, "_files", lambda _: [b""])
    monkeypatch.setattr(simulated, "_described", with_size)
    world.backfill(ago(40), ago(40))
    assert world.day(ago(40)).state == state


def test_calls_keep_their_distance(world, monkeypatch):
    monkeypatch.setattr(unified, "SECONDS_BETWEEN_CALLS", 0.05)
    began = time.monotonic()
    world.heal()
    assert time.monotonic() - began >= 0.05 * (len(world.calls("advertisers")) - 1) > 0


def test_the_switch_happens_by_itself_and_no_day_is_lost_or_counted_twice(world):
    world.restart(amazon_ads_reporting="")
    world.go_to(V3_CLOSES - DAY, 12)
    world.backfill(V3_CLOSES - 9 * DAY, V3_CLOSES - 3 * DAY)
    world.heal()
    world.step()  # these are still generating when v3 closes
    assert not world.calls("create_unified")
    world.server.v3.closed = True
    world.advertiser.refresh(V3_CLOSES - 5 * DAY)
    world.go_to(V3_CLOSES, 3)
    hours(world, 1)
    span = Span(V3_CLOSES - 31 * DAY, V3_CLOSES - DAY)
    world.assert_exact(span.first, span.last)
    [(total,)] = world.sql("SELECT sum(cost_micros) FROM ad_spend")
    assert total == sum(world.advertiser.costs(span).values()) * 1_000_000
    assert {each.state for each in world.reports(V3_CLOSES - 2 * DAY)} == {"stored"}


def test_the_switch_also_happens_if_amazon_closes_v3_early(world):
    world.restart(amazon_ads_reporting="")
    world.server.v3.closed = True
    world.backfill(ago(2), ago(1))
    world.assert_exact(ago(2), ago(1))


def test_the_end_of_v3_is_announced_to_those_who_chose_it(world):
    world.restart(amazon_ads_reporting="v3")
    world.go_to(V3_CLOSES - 20 * DAY, 12)
    world.hourly()
    assert "Amazon's Reporting v3 ends on 2027-06-30." in [
        each.message for each in status(world.services).attention
    ]


def test_a_file_may_be_empty_and_an_empty_cost_is_not_zero():
    assert read("") == read(f"{HEADER}\n") == read(f"{HEADER}\nF{LINE[1:]}\n") == []
    rows = read(f"{HEADER}\n{LINE}\n\n{LINE.replace('1.50', '')}")
    assert [row.cost_micros for row in rows] == [1_500_000, None]


@pytest.mark.parametrize(
    "text",
    [
        "<html>Denied</html>",
        f"{HEADER}\n{LINE[:-4]}",
        f"{HEADER}\n{LINE.replace('Hats', chr(34) + 'Hats')}",
        f"{HEADER}\n{LINE.replace('1.50', 'NaN')}",
        f"{HEADER}\n{LINE.replace('1.50', 'much')}",
        f"{HEADER}\nG{LINE[1:]}",
        f"{HEADER}\n{LINE.replace('Sponsored Products', 'Other')}",
    ],
)
def test_a_broken_file_is_refused(text):
    with pytest.raises(ProviderError, match="of the report is wrong"):
        read(text)
