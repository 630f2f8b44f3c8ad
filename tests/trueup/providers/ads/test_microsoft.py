import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, timedelta
from unittest.mock import patch

import pytest
from flask import request

from domain.errors import BadCredentials
from domain.spend.values import DAY, Span
from tests.simulated.ads.microsoft import EU, US, SimulatedMicrosoft
from tests.spend_world import TODAY, World, ago, environment_for, quick_world
from trueup.app.spend.sources import source
from trueup.ledger.spend.tokens import StoredToken
from trueup.providers.ads import MICROSOFT, microsoft


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, SimulatedMicrosoft(clock)) as world:
        yield world


def new_worker(world, **variables):
    tokens = StoredToken(world.database, MICROSOFT.name)
    return MICROSOFT.source(environment_for(world.server, **variables), world.clock, tokens)


def test_the_token_outlives_the_one_in_the_environment_through_restarts(clock, database):
    with World(clock, database, SimulatedMicrosoft(clock)) as world:
        for _ in range(4):
            assert len(new_worker(world).accounts().accounts) == 2
            clock.advance(days=60)
        stored = str(world.sql("SELECT * FROM spend_tokens"))
        assert [secret for secret in world.server.secrets if secret in stored] == []
        world.sql("DELETE FROM spend_tokens")
        with pytest.raises(BadCredentials, match="spend connect microsoft"):
            new_worker(world).accounts()


def test_a_new_client_secret_keeps_the_stored_token(world):
    new_worker(world).accounts()
    world.server.sign_in.honours_latest, world.server.sign_in.client_secret = 1, "a-new-secret"
    assert new_worker(world).accounts().accounts


def test_a_new_token_in_the_environment_takes_the_place_of_the_stored_one(world):
    sign_in = world.server.sign_in
    new_worker(world).accounts()
    earlier = dict(sign_in.issued)
    sign_in.refresh_token = "M.C5.of-another-user"
    given = []
    with patch.object(sign_in, "_refresh", recording(sign_in._refresh, given)):
        new_worker(world).accounts()
        new_worker(world).accounts()
    assert given[0] == sign_in.refresh_token
    assert given[1] not in [*earlier, sign_in.refresh_token]


def recording(refresh, given):
    return lambda: given.append(request.form["refresh_token"]) or refresh()


def test_a_stored_token_that_is_refused_gives_way_to_the_environments(world):
    sign_in = world.server.sign_in
    new_worker(world).accounts()
    sign_in.issued = {}
    assert new_worker(world).accounts().accounts


def test_workers_that_renew_at_once_leave_a_token_that_works(world):
    workers = [new_worker(world) for _ in range(4)]
    for _ in range(4):
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(lambda worker: worker.accounts().accounts, workers))
        world.clock.advance(days=60)


def test_a_worker_that_another_has_overtaken_takes_the_newer_token(world):
    world.server.sign_in.honours_latest = 1
    new_worker(world).accounts()
    load, others = StoredToken.load, [new_worker(world)]

    def load_and_be_overtaken(store):
        stored = load(store)
        if others:
            others.pop().accounts()
        return stored

    with patch.object(StoredToken, "load", load_and_be_overtaken):
        assert new_worker(world).accounts().accounts
    assert new_worker(world).accounts().accounts


def test_a_late_worker_does_not_overwrite_a_newer_token(world):
    store = StoredToken(world.database, MICROSOFT.name)
    store.replace("", "newer")
    store.replace("", "older")
    assert store.load() == "newer"


def test_doctor_uses_and_renews_the_stored_token(install):
    with SimulatedMicrosoft() as server:
        server.sign_in.honours_latest = 1
        for _ in range(2):
            assert "2 of 2" in install.run("doctor", "microsoft", **server.variables).stdout


def test_an_access_token_that_ends_early_is_renewed_within_the_call(world):
    microsoft = source(world.services, MICROSOFT.name)
    microsoft.accounts()
    world.server.sign_in.access_tokens.clear()
    assert microsoft.accounts().accounts


def test_a_day_is_not_stored_until_microsoft_has_closed_its_books(world):
    world.advertiser.accounts = [EU]
    world.go_to(TODAY, 0, 30, zone=UTC)
    world.backfill(ago(1), ago(1))
    world.assert_exact(ago(1))
    assert world.clock() >= EU.end_of(ago(1)) + timedelta(hours=3)


def test_accounts_come_in_pages_each_with_the_later_of_its_own_clock_and_utc(world, monkeypatch):
    monkeypatch.setattr(microsoft, "PAGE_SIZE", 2)
    world.advertiser.accounts.append(replace(US, id="3", no_spend="a draft"))
    listed = new_worker(world).accounts().accounts
    assert [(each.timezone, each.no_spend) for each in listed] == [
        ("Etc/GMT+8", ""),
        ("UTC", ""),
        ("Etc/GMT+8", "it is a draft"),
    ]


def test_a_slow_report_is_waited_for_and_a_forgotten_one_is_asked_for_again(world):
    world.server.generation_time = timedelta(minutes=20)
    world.heal()
    world.work(minutes=5)
    world.server.reports.clear()
    world.work()
    world.assert_exact(ago(7))


def test_names_with_commas_and_lines_and_figures_with_commas_are_read(world):
    world.advertiser.outside_campaigns = 1_234_000_000

    def spoil(text):
        grouped = re.sub(r'"(\d)(\d{3}\.\d\d)"', r'"\1,\2"', text)
        return grouped.replace("campaign 1", 'Sale, ""50%""\r\nß')

    world.server.spoil = spoil
    world.backfill(ago(2), ago(2))
    world.assert_exact(ago(2))
    assert ('Simulated Sale, "50%"\r\nß',) in world.sql("SELECT campaign_name FROM ad_spend")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "",
        lambda text: text.replace("Spend", "Cost"),
        lambda text: text[:-12],
        lambda text: text.replace(".", ","),
        lambda text: text.replace(str(ago(2)), "1/13/2027"),
    ],
)
def test_a_report_that_makes_no_sense_stores_nothing(world, spoil):
    world.server.spoil = spoil
    world.backfill(ago(2), ago(2))
    assert world.costs(Span(ago(2), ago(2))) == {}
    assert "the report is wrong" in world.day(ago(2)).error


def test_the_oldest_day_that_trueup_asks_for_is_still_kept(world):
    oldest = TODAY - MICROSOFT.parts[0].kept_days * DAY
    world.backfill(oldest, oldest)
    world.assert_exact(oldest)
