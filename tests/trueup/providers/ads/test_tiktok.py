from dataclasses import replace

import pytest
from flask import Response, request

from domain.errors import BadCredentials, ProviderError, Throttled, Unreachable
from domain.spend.source import AccountThrottled, ReportRequest
from domain.spend.values import Span
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.tiktok import UK, US, SimulatedTikTok, answer
from tests.spend_world import ago, quick_world
from trueup.app.spend.sources import source

REQUEST = ReportRequest(tuple(US.terms), Span(ago(2), ago(2)), (US,))
WHERE = {"campaign_id": "7", "stat_time_day": f"{ago(2)} 00:00:00"}


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, SimulatedTikTok(clock)) as world:
        yield world


def page(metrics, where=WHERE, total=1):
    rows = [{"dimensions": where, "metrics": metrics}]
    return answer({"list": rows, "page_info": {"total_page": 1, "total_number": total}})


def campaigns(world, reply):
    world.server.app.before_request(
        lambda: reply if request.args.get("data_level") == "AUCTION_CAMPAIGN" else None
    )
    return list(source(world.services, "tiktok_ads").start(REQUEST))[1:]


def test_a_long_range_comes_whole_through_pages_with_its_deleted_campaigns(world):
    [part], world.server.largest_page = US.terms, 7
    world.server.deleted = {next(world.advertiser.rows(part, ago(2))).campaign_id}
    world.backfill(ago(70), ago(2))
    world.assert_exact(ago(70), ago(2))
    assert world.sql("SELECT * FROM ad_spend WHERE campaign_id = ''") == []
    assert "GMV Max" in str(world.statement(Span(ago(2), ago(2))).notes)


def test_a_report_that_tiktok_has_cut_short_is_never_stored(world):
    world.faults.add(Fault.TOO_LARGE, day=ago(3), account_id=US.id)
    world.backfill(ago(5), ago(2))
    states = [day.state.whole for day in world.days(Span(ago(5), ago(2)))]
    assert states == [True, True, False, True]
    assert "more campaigns" in world.day(ago(3)).error


def test_an_account_that_is_refused_hides_no_other_among_many(world):
    more = [replace(UK, id=str(8 * 10**18 + number)) for number in range(150)]
    world.advertiser.accounts += [replace(more[0], problem="refused"), *more[1:]]
    listed = source(world.services, "tiktok_ads").accounts().accounts
    assert len(listed) == 152
    assert [(each.id, "40001" in each.problem) for each in listed if each.problem] == [
        (more[0].id, True)
    ]
    assert len(world.calls("info")) < 20


def test_the_address_may_be_given_with_its_path(world):
    world.restart(tiktok_ads_api_url=f"{world.server.url}/open_api/v1.3/")
    assert len(source(world.services, "tiktok_ads").accounts().accounts) == 2


@pytest.mark.parametrize(("spend", "micros"), [("1.25", 1_250_000), (1.25, 1_250_000), ("-", None)])
def test_a_figure_may_be_text_a_number_or_a_dash(world, spend, micros):
    [row] = campaigns(world, page({"spend": spend, "clicks": "3", "complete_payment": "-"}))
    assert (row.cost_micros, row.clicks, row.orders) == (micros, 3, 0)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (answer({}), ProviderError),
        (answer({"list": []}), ProviderError),
        (Response("<html>Sign in</html>"), ProviderError),
        (page({"spend": "1"}, total=2), ProviderError),
        (page({"spend": "NaN"}), ProviderError),
        (page({"spend": "1,25"}), ProviderError),
        (page({"spend": "1"}, WHERE | {"stat_time_day": "yesterday"}), ProviderError),
        (answer({}, 40100), Throttled),
        (answer({}, 40133), AccountThrottled),
        (answer({}, 40102), BadCredentials),
        (Response("<html>Bad gateway</html>", 502), Unreachable),
    ],
)
def test_a_reply_that_is_no_report_is_never_taken_for_one(world, reply, kind):
    with pytest.raises(ProviderError) as caught:
        campaigns(world, reply)
    assert caught.type is kind
