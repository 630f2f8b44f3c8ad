import json
from datetime import timedelta

import pytest
from flask import Response, request

from domain.errors import BadCredentials, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import AccountRefused, AccountThrottled, ReportRequest, TooLarge
from domain.spend.values import DAY, Span
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.meta.server import TOKEN, US, SimulatedMeta
from tests.spend_world import TODAY, ago, logged, quick_world
from trueup.app.spend.sources import source
from trueup.ledger.tables import metadata

REQUEST = ReportRequest(tuple(US.terms), Span(ago(2), ago(2)), (US,))
ROW = {"date_start": str(ago(2)), "campaign_id": "7"}
LONG = (ago(41), ago(2))


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, SimulatedMeta(clock)) as world:
        yield world


def campaigns(world, body, status=200):
    text = body if isinstance(body, str) else json.dumps(body)
    world.server.app.before_request(
        lambda: Response(text, status) if request.args["level"] == "campaign" else None
    )
    return [row[2:] for row in source(world.services, "meta_ads").start(REQUEST)][1:]


def concerns(world):
    world.hourly()
    return " ".join(map(str, world.backlog.account_problems))


def test_deleted_campaigns_are_asked_for_by_name(world):
    [part] = US.terms
    world.server.deleted = {next(world.advertiser.rows(part, ago(2))).campaign_id}
    world.backfill(ago(2), ago(2))
    assert world.sql("SELECT campaigns, remainder_micros FROM spend_parts") == [(3, 0)] * 2


def test_a_sale_counts_once_and_an_idle_row_needs_no_figures(world):
    def actions(**values):
        return [{"action_type": name, "value": value} for name, value in values.items()]

    sold = {
        "campaign_id": 8,
        "spend": 12.34,
        "actions": actions(link_click="n/a", purchase="2", omni_purchase="3"),
        "action_values": actions(purchase="10.5", **{"offsite_conversion.fb_pixel_purchase": "9"}),
    }
    assert campaigns(world, {"data": [ROW, ROW | sold]}) == [
        ("7", "", "", "USD", None, 0, 0, 0, 0),
        ("8", "", "", "USD", 12_340_000, 10_500_000, 0, 0, 3),
    ]


def test_a_month_takes_two_calls_an_account_and_a_longer_range_a_job(world):
    world.advertiser.campaigns = 50
    world.backfill(ago(32), ago(2))
    assert (len(world.calls("insights")), world.server.jobs) == (4, {})
    world.backfill(*LONG)
    world.assert_exact(*LONG)
    assert len(world.server.jobs) == 2


def test_too_many_rows_go_to_a_job_and_then_to_shorter_ranges(world):
    world.server.longest_plain_call, world.server.longest_job = 0, 2
    world.backfill(ago(9), ago(2))
    world.assert_exact(ago(9), ago(2))
    assert world.status["pending"] == [ago(1)]


def test_a_job_at_100_percent_is_read_only_once_it_is_completed(world):
    world.server.generation_time = timedelta(minutes=50)
    world.backfill(*LONG)
    world.assert_exact(*LONG)


@pytest.mark.parametrize(("fault", "said"), [(Fault.STALL, "3 hours"), (Fault.FAIL, "1504041")])
def test_a_job_that_fails_or_runs_for_ever_is_given_up(world, fault, said):
    world.faults.add(fault)
    world.backfill(*LONG)
    assert [said in report.error for report in world.reports(ago(2))] == [True, True]
    assert world.sql("SELECT * FROM spend_parts") == []


def test_a_skipped_job_is_asked_for_again(world):
    world.server.jobs_to_skip = 2
    world.backfill(*LONG)
    world.assert_exact(*LONG)


def test_a_range_with_more_pages_than_the_allowance_is_split_and_pages_stay_large(world):
    world.server.largest_page, world.server.reads_allowed = 6, 4
    world.backfill(ago(13), ago(2))
    world.assert_exact(ago(13), ago(2))
    assert all("limit=5000" in url for url in world.server.addresses if "insights" in url)
    assert world.sql("SELECT * FROM cooldowns WHERE provider = 'meta_ads'") == []


def test_a_broken_last_page_stores_nothing_and_no_link_is_followed_or_kept(world):
    world.server.largest_page = 1
    world.faults.add(Fault.CUT_OFF, account_id=US.id)
    with logged() as logs:
        world.backfill(ago(3), ago(2))
    assert world.sql(f"SELECT count(*), max(account_id = '{US.id}') FROM spend_rows") == [(6, 0)]
    tables = [world.sql(f"SELECT * FROM {name}") for name in metadata.tables]
    addresses = [url for url in world.server.addresses if "/debug_token?" not in url]
    assert TOKEN not in f"{logs} {tables} {addresses}"


@pytest.mark.parametrize(
    "body",
    [
        "{}",
        "<html>Sign in</html>",
        {"data": [ROW], "paging": {"next": "https://example.invalid/"}},
        {"data": [], "paging": {"next": "https://example.invalid/?after=again"}},
        {"data": [ROW | {"date_stop": str(ago(1))}]},
        {"data": [ROW | {"spend": "NaN"}]},
        {"data": [ROW | {"actions": [{"action_type": "purchase", "value": "n/a"}]}]},
        {"data": [], "error": {"code": 2}},
    ],
    ids=lambda body: str(body)[-30:],
)
def test_a_reply_that_makes_no_sense_is_never_taken_for_rows(world, body):
    with pytest.raises(ProviderError):
        campaigns(world, body)


@pytest.mark.parametrize(
    ("code", "subcode", "meant"),
    [
        (4, 1504039, Throttled),
        (613, None, AccountThrottled),
        (80004, None, AccountThrottled),
        (102, None, BadCredentials),
        (10, None, AccountRefused),
        (1, 99, ServerError),
        (2, 1504042, Refused),
        (2, 1504038, TooLarge),
        (100, 1504018, TooLarge),
    ],
)
def test_an_error_is_known_by_its_code(world, code, subcode, meant):
    body = {"error": {"type": "OAuthException", "code": code, "error_subcode": subcode}}
    world.server.app.before_request(lambda: (body, 400))
    with pytest.raises(meant) as caught:
        source(world.services, "meta_ads").start(REQUEST)
    assert caught.type is meant


def test_a_throttle_between_pages_of_accounts_is_not_blamed_on_the_token(world):
    world.server.largest_page = 1
    throttle = ({"error": {"code": 17}}, 400)
    world.server.app.before_request(lambda: throttle if "after" in request.args else None)
    world.hourly()
    assert (world.status["cooldown"], world.status["needs_person"]) == (True, False)


def test_an_app_that_requires_its_secret_names_the_variable(world):
    world.restart(meta_ads_app_secret="")
    assert "META_ADS_APP_SECRET" in concerns(world)
    world.server.needs_proof = False
    world.work(hours=1)
    assert concerns(world) == ""


def test_the_tokens_end_is_announced_a_month_ahead(world):
    ends = world.server.token_ends = world.clock() + 40 * DAY
    assert concerns(world) == ""
    world.go_to(TODAY + 10 * DAY, 12)
    assert f"The Meta access token ends on {ends.date()}" in concerns(world)


def test_a_token_that_cannot_be_inspected_is_counted_from_its_first_use(world):
    world.server.app.view_functions["debug_token"] = lambda version: ("", 404)
    assert concerns(world) == ""
    world.go_to(TODAY + 31 * DAY, 12)
    assert f"ends on {TODAY + 60 * DAY}" in concerns(world)


def test_a_version_that_meta_silently_upgrades_is_announced(world):
    world.server.upgrades = True
    world.restart(meta_ads_api_version="v24.0")
    assert "answers as v25.0" in concerns(world)


@pytest.mark.parametrize(("given", "kept"), [(17, "17"), ("17", "17"), ("run/1", "run%2F1")])
def test_a_jobs_id_may_be_a_number_or_any_text(world, given, kept):
    world.server.app.view_functions["start_job"] = lambda **_: {"report_run_id": given}
    request = ReportRequest(REQUEST.parts, Span(*LONG), (US,))
    assert source(world.services, "meta_ads").start(request).remote_id == kept
