import json
from dataclasses import replace

import pytest
from flask import Response, request

from domain.errors import BadCredentials, ProviderError, Refused, ServerError, Throttled
from domain.spend.source import AccountRefused, ReportRequest, TooLarge
from domain.spend.values import DAY, Span
from tests.simulated.ads.google.customers import MANAGER, TEAM, TEST, UK, US
from tests.simulated.ads.google.replies import error
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.spend_world import ago, quick_world
from trueup.app.spend.sources import source

REQUEST = ReportRequest(tuple(UK.terms), Span(ago(2), ago(2)), (UK,))
ROW = {"segments": {"date": str(ago(2))}, "campaign": {"id": "7"}}


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, SimulatedGoogle(clock)) as world:
        world.google = source(world.services, "google_ads")
        yield world


def answer(world, asked, body, status=200):
    """Give this reply to each query whose address or text has `asked`."""
    text = body if isinstance(body, str) else json.dumps(body)
    world.server.app.before_request(
        lambda: (
            Response(text, status)
            if request.endpoint == "search" and asked in request.path + request.json["query"]
            else None
        )
    )


def campaigns(world, body, status=200):
    answer(world, "FROM campaign", body, status)
    return [row[2:] for row in world.google.start(REQUEST)][1:]


def test_managers_are_expanded_to_any_depth_and_never_reported_on(world):
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    reported = {id for id, query in world.server.queries if "segments.date" in query.fields}
    assert reported == {US.id, UK.id}
    unfollowed = world.sql("SELECT id, no_spend FROM spend_accounts WHERE first_day IS NULL")
    assert dict(unfollowed) == {each.id: each.no_spend for each in (MANAGER, TEAM, TEST)}


@pytest.mark.parametrize("also", [US, TEAM])
def test_an_account_that_is_reached_in_two_ways_counts_once(world, also):
    world.server.also_direct = [also.id]
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))


def test_a_deactivated_account_of_the_users_own_is_named_with_googles_reason(world):
    world.advertiser.accounts[1] = replace(UK, problem="closed")
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    [concern] = world.backlog.account_problems
    assert UK.id in concern.message
    assert "CUSTOMER_NOT_ENABLED" in concern.message


def test_a_manager_that_fails_is_named_and_holds_up_no_other(world):
    answer(world, MANAGER.id, [error(500, "internalError", "INTERNAL_ERROR")], 500)
    listing = world.google.accounts()
    assert [each.id for each in listing.accounts] == [UK.id]
    assert MANAGER.id in listing.problem


def test_a_removed_campaign_keeps_its_spend(world):
    [part] = UK.terms
    world.server.removed = {next(world.advertiser.rows(part, ago(2))).campaign_id}
    world.server.batch_size = 2
    world.backfill(ago(2), ago(2))
    found = world.sql("SELECT campaign_status, count(*) FROM ad_spend GROUP BY 1 ORDER BY 1")
    assert found == [("ENABLED", 4), ("REMOVED", 2)]


def test_an_error_after_some_rows_stores_nothing_and_keeps_its_reason(world):
    world.server.fails_in_stream = True
    world.backfill(ago(2), ago(2))
    assert world.sql("SELECT * FROM spend_rows") == []
    assert all("TRANSIENT_ERROR" in report.error for report in world.reports(ago(2)))


@pytest.mark.parametrize("wrap", [lambda body: body, lambda body: [body]], ids=["bare", "array"])
@pytest.mark.parametrize(
    ("status", "kind", "name", "meant"),
    [
        (429, "quotaError", "RESOURCE_TEMPORARILY_EXHAUSTED", Throttled),
        (403, "authorizationError", "CUSTOMER_NOT_ENABLED", AccountRefused),
        (403, "authorizationError", "CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION", BadCredentials),
        (401, "authenticationError", "NOT_ADS_USER", BadCredentials),
        (400, "sizeLimitError", "RESPONSE_SIZE_LIMIT_EXCEEDED", TooLarge),
        (400, "queryError", "REQUESTED_METRICS_FOR_MANAGER", Refused),
        (500, "internalError", "INTERNAL_ERROR", ServerError),
    ],
)
def test_an_error_is_understood_in_both_shapes(world, wrap, status, kind, name, meant):
    with pytest.raises(meant, match=name) as caught:
        campaigns(world, wrap(error(status, kind, name)), status)
    assert caught.type is meant


def test_a_version_that_has_gone_altogether_names_its_variable(world):
    world.server.versions.clear()
    with pytest.raises(BadCredentials, match="GOOGLE_ADS_API_VERSION"):
        world.google.accounts()


@pytest.mark.parametrize("body", [[], [{}], [{"results": []}]])
def test_no_rows_may_be_said_in_several_ways(world, body):
    assert campaigns(world, body) == []


def test_figures_may_be_left_out_or_be_plain_numbers_and_a_name_may_be_error(world):
    metrics = {"costMicros": 2**53 + 1, "clicks": 3, "conversions": 2.5, "conversionsValue": 0.1}
    named = ROW | {"campaign": {"id": 8, "name": "error"}, "metrics": metrics}
    assert campaigns(world, [{"results": [ROW]}, {"results": [named]}]) == [
        ("7", "", "", "GBP", 0, 0, 0, 0, 0),
        ("8", "error", "", "GBP", 2**53 + 1, 100_000, 0, 3, 3),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "{}",
        "<html>Sign in</html>",
        json.dumps([{"results": [ROW]}])[:-1],
        "[" * 100_000,
        [{"results": [{"campaign": {"id": "7"}}]}],
        [{"results": [ROW | {"metrics": {"conversions": "NaN"}}]}],
        [{"results": [ROW]}, {"error": "gone"}],
        [{"error": {}}, {"results": [ROW]}],
    ],
    ids=lambda body: str(body)[-30:],
)
def test_a_reply_that_makes_no_sense_is_never_taken_for_rows(world, body):
    with pytest.raises(ProviderError):
        campaigns(world, body)


def test_a_refresh_token_that_will_end_is_announced(world):
    ends = world.server.sign_in.refresh_token_ends = world.clock() + 7 * DAY
    world.hourly()
    [concern] = world.backlog.account_problems
    assert concern.message == f"The Google refresh token ends on {ends.date()}."


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("TWO_STEP_VERIFICATION_NOT_ENROLLED", "turn on 2-step verification"),
        ("ADVANCED_PROTECTION_NOT_ENROLLED", "turn on Advanced Protection"),
    ],
)
def test_an_account_that_asks_more_of_its_users_is_refused_alone(world, name, remedy):
    answer(world, UK.id, error(401, "authenticationError", name), 401)
    listed = {each.id: each.problem for each in world.google.accounts().accounts}
    assert (listed[US.id], remedy in listed[UK.id]) == ("", True)
    with pytest.raises(AccountRefused, match=remedy):
        list(world.google.start(REQUEST))
