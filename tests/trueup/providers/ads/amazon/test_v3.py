from dataclasses import replace
from datetime import timedelta

import pytest
from flask import request

from domain.errors import BadCredentials, ProviderError, Throttled, Unavailable, Unreachable
from domain.spend.source import AccountRefused, ReportRequest
from domain.spend.values import Part, Span
from tests.servers import free_port
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.amazon.server import CLIENT_SECRET, REFRESH_TOKEN, SimulatedAmazon
from tests.spend_world import ago, environment_for
from trueup.providers.ads import NETWORKS
from trueup.providers.ads.amazon import v3
from trueup.providers.ads.amazon.session import NETWORK as AMAZON
from trueup.providers.ads.amazon.session import AdProduct, Rejected

PART, SPAN = Part(AMAZON, US.id, AdProduct.PRODUCTS), Span(ago(2), ago(1))
REQUEST = ReportRequest((PART,), SPAN, (US,))


@pytest.fixture
def amazon(clock):
    with SimulatedAmazon(clock) as amazon:
        amazon.answers = {}
        amazon.app.before_request(lambda: amazon.answers.get(request.endpoint))
        yield amazon


@pytest.fixture
def client(amazon, clock):
    return NETWORKS[AMAZON].connect(environment_for(amazon), clock)


def test_profiles_keep_their_exact_ids_and_say_that_they_are_simulated(amazon, client):
    listed = [replace(each, route="") for each in client.accounts().accounts]
    assert listed == [replace(each, simulated=True) for each in amazon.advertiser.accounts]


def test_a_profile_from_a_server_that_claims_no_simulation_is_not_labelled(amazon, client):
    fields = {"countryCode": "US", "currencyCode": "USD", "timezone": "America/Los_Angeles"}
    amazon.answers["profiles"] = [{"profileId": 1, "accountInfo": {"type": "seller"}, **fields}]
    assert [profile.simulated for profile in client.accounts().accounts] == [False]


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (({"code": "400", "detail": "bad column"}, 400), Rejected, "bad column"),
        (({"code": "400", "detail": "no brand"}, 400), AccountRefused, "no brand"),
        (({"code": "403", "message": "not allowed"}, 403), AccountRefused, "not allowed"),
        (({"code": "UNAUTHORIZED", "details": "no scope"}, 401), AccountRefused, "no scope"),
        (({"message": "Unauthorized"}, 401), Rejected, "Unauthorized"),
        (({"message": "Forbidden"}, 403), ProviderError, "a proxy"),
        (("<html>", 403), ProviderError, "a proxy"),
        (("<html>", 502), Unreachable, "502"),
        (("<html>", 200), Unavailable, "not in Amazon Ads"),
        (({}, 200), ProviderError, "no id"),
        (({"detail": "Too early"}, 425), ProviderError, "not the report"),
    ],
)
def test_each_kind_of_answer_is_told_apart(amazon, client, answer, error, words):
    amazon.answers["create"] = answer
    with pytest.raises(error, match=words) as raised:
        client.start(REQUEST)
    assert raised.type is error


@pytest.mark.parametrize(("header", "wait"), [("90", timedelta(seconds=90)), ("soon", None)])
def test_retry_after_is_read_when_it_can_be(amazon, client, header, wait):
    amazon.answers["create"] = ("", 429, {"Retry-After": header})
    with pytest.raises(Throttled) as raised:
        client.start(REQUEST)
    assert raised.value.retry_after == wait


@pytest.mark.parametrize(
    "other", [{"span": Span(ago(3), ago(1))}, {"parts": (Part(AMAZON, US.id, AdProduct.BRANDS),)}]
)
def test_a_duplicate_of_other_days_or_another_product_is_not_adopted(amazon, client, other):
    detail = f"The Request is a duplicate of : {client.start(replace(REQUEST, **other)).remote_id}"
    amazon.answers["create"] = ({"code": "425", "detail": detail}, 425)
    with pytest.raises(ProviderError, match="not the report"):
        client.start(REQUEST)


def test_a_duplicate_that_filters_its_campaigns_is_not_adopted(amazon, client):
    amazon.answers["create"] = ({"detail": "The Request is a duplicate of : 1"}, 425)
    amazon.answers["poll"] = {"configuration": {"filters": [{"field": "campaignStatus"}]}}
    with pytest.raises(ProviderError, match="not the report"):
        client.start(REQUEST)


def test_a_wrong_secret_needs_a_person_and_an_outage_of_sign_in_does_not(amazon, client, clock):
    wrong = environment_for(amazon, amazon_ads_client_secret="wrong")
    with pytest.raises(BadCredentials, match="invalid_client"):
        NETWORKS[AMAZON].connect(wrong, clock).accounts()
    amazon.answers["token"] = ("", 503)
    with pytest.raises(Unavailable):
        client.accounts()


def test_secrets_that_amazon_echoes_are_taken_out(amazon, client):
    echo = f"{CLIENT_SECRET} {REFRESH_TOKEN} Atza|older /file?X-Amz-Signature=abc is bad"
    amazon.answers["create"] = ({"code": "400", "detail": echo}, 400)
    with pytest.raises(AccountRefused) as raised:
        client.start(REQUEST)
    assert str(raised.value) == "Amazon Ads answered 400: … … … /file?… is bad"


def test_a_link_that_fails_is_not_named(amazon, client, clock):
    remote_id = client.start(REQUEST).remote_id
    expired = client.poll(REQUEST, remote_id)
    link = f"http://127.0.0.1:{free_port()}/?X-Amz-Signature=abc"
    amazon.answers["poll"] = {"status": "COMPLETED", "url": link}
    dead = client.poll(REQUEST, remote_id)
    clock.advance(hours=1)
    for rows in (expired, dead):
        with pytest.raises(ProviderError, match="link") as raised:
            list(rows)
        assert "Signature" not in f"{raised.value} {rows}"


def test_a_download_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(v3, "LARGEST_DOWNLOAD", 100)
    with pytest.raises(ProviderError, match="is over"):
        list(client.poll(REQUEST, client.start(REQUEST).remote_id))
