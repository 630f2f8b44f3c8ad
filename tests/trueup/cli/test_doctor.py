import socket
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from actors.broker import RedisMessages
from domain.errors import Throttled
from domain.sweep.tick import ENGINE_COOLDOWN
from tests.servers import free_port
from tests.simulated.ads.amazon.profiles import CA, MX, UK, US
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.doctor import runner
from trueup.ledger import cooldowns, heartbeats, settings
from trueup.ledger.database import Database, Topic


def found(install, check, **variables):
    install.variables |= variables
    environment = install.environment
    connect = partial(RedisMessages, environment.trueup_redis_url)
    return dict(runner.examine(environment, connect, [check]))[check]


def write(install, change, *arguments):
    install.copy_a_ledger()
    with Database(install.environment.database_url).write(Topic.SERVICE) as connection:
        change(connection, *arguments)


@pytest.fixture
def amazon(install):
    with SimulatedAmazon() as amazon:
        install.variables |= amazon.variables
        yield amazon


@pytest.fixture
def deepl(install):
    with SimulatedDeepL() as deepl:
        install.variables |= deepl.variables
        yield deepl


def test_an_empty_environment_is_well(install):
    assert install.run("doctor").stdout.endswith("All is well.\n")


def test_every_fault_is_reported_with_a_remedy_and_no_secret(install, amazon, deepl):
    secrets = {
        "TRUEUP_DATABASE_URL": f"postgresql://me:s3cret-a@127.0.0.1:{free_port()}/db",
        "TRUEUP_REDIS_URL": "s3cret-b",
        "DEEPL_AUTH_KEY": "s3cret-c",
        "AMAZON_ADS_REFRESH_TOKEN": "s3cret-d",
    }
    report = install.json("doctor", status=1, **secrets)
    failed = {name: each for name, each in report["checks"].items() if each["status"] == "failed"}
    assert not report["ok"]
    assert list(failed) == ["database", "redis", "engine", "amazon"]
    assert all(each["remedy"] for each in failed.values())
    assert "s3cret" not in str(report)


def test_part_of_an_unescaped_password_is_not_shown_as_a_port(install):
    finding = found(install, "redis", TRUEUP_REDIS_URL="redis://me:s3cret/more@127.0.0.1")
    assert finding.status == "failed"
    assert "s3cret" not in finding.detail


def test_a_secret_that_a_server_repeats_is_hidden(install, postgres):
    url = f"postgresql://s3cret:s3cret@127.0.0.1:{postgres.port}/postgres"
    assert 'role "***" does not exist' in found(install, "database", TRUEUP_DATABASE_URL=url).detail


def test_with_a_redis_server_a_missing_worker_is_a_fault(install, redis_server):
    assert found(install, "workers").status == "note"
    assert found(install, "redis", TRUEUP_REDIS_URL=redis_server.url).status == "ok"
    assert found(install, "workers").status == "failed"
    write(install, heartbeats.beat, "one", datetime.now(UTC))
    assert found(install, "workers").status == "ok"


@pytest.mark.parametrize("stored", [{"lookback_days": "week"}, {"batch": 0}])
def test_a_malformed_or_stalling_setting_is_named(install, stored):
    write(install, settings.write, stored)
    finding = found(install, "settings")
    assert finding.status == "failed"
    assert next(iter(stored)) in finding.detail


def test_the_engine_is_checked_for_free_against_each_language(install, deepl):
    write(install, settings.write, {"languages": ["de"]})
    assert found(install, "engine").status == "ok"
    write(install, settings.write, {"languages": ["de", "chr"]})
    assert found(install, "engine").status == "failed"
    assert deepl.requests == []


def test_a_server_that_never_answers_is_given_up_on(install, deepl, monkeypatch):
    write(install, settings.write, {"languages": ["de"]})  # or it gives up on a slow migration
    monkeypatch.setattr(runner, "TIMEOUT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert found(install, "engine", DEEPL_SERVER_URL=url).detail == "no answer in 0.5 s"


def test_each_ad_account_is_listed_with_why_it_is_left_out(install, amazon):
    amazon.advertiser.accounts += [MX, UK, replace(US, id="7", account_type="agency")]
    write(install, settings.write, {"spend_countries": ["US", "CA", "GB"]})
    finding = found(install, "amazon")
    assert (finding.status, finding.detail) == ("ok", "3 of 5 accounts are followed (simulated)")
    assert {line.split()[3]: line.split(": ")[1] for line in finding.lines} == {
        **dict.fromkeys((US.id, CA.id, UK.id), "followed"),
        MX.id: "left out, as spend_countries does not have MX",
        "7": "left out, as an agency profile has no sponsored reports",
    }
    assert "MX, seller): left out" in install.run("doctor", "amazon").stdout


def test_a_country_that_matches_no_account_is_named(install, amazon):
    write(install, settings.write, {"spend_countries": ["DE"]})
    finding = found(install, "amazon")
    assert finding.status == "failed"
    assert "No Amazon Ads account is followed. spend_countries has DE" in finding.detail


def test_half_of_amazons_keys_name_the_other_half(install):
    finding = found(install, "amazon", AMAZON_ADS_CLIENT_ID="id", AMAZON_ADS_CLIENT_SECRET="secret")
    remedy = "Set AMAZON_ADS_REFRESH_TOKEN too. `trueup spend connect amazon` prints the token."
    assert (finding.status, finding.remedy) == ("failed", remedy)


def test_a4_the_doctor_obeys_amazons_cooldown(install, amazon):
    throttled = Throttled("slow down", timedelta(hours=1))
    write(install, cooldowns.extend, "amazon_ads", throttled, ENGINE_COOLDOWN, datetime.now(UTC))
    assert found(install, "amazon").status == "note"
    assert amazon.calls == []


def test_status_and_doctor_show_one_list_and_a_user_by_hand_is_left_in_peace(install, deepl):
    (install.folder / "shop.csv").write_text("Handle,Title,Status\nmug,Mug,active\ncap,Cap,draft\n")
    translate = ("translate", "shop.csv", "--to", "de", "--out", "out.csv")
    install.run(*translate, status=1, DEEPL_AUTH_KEY="wrong")
    entries = install.json("status")["attention"]
    assert [each["code"] for each in entries] == ["no_worker", "engine_key_refused"]
    assert all(list(each) == ["code", "message", "remedy", "since"] for each in entries)
    assert entries[1]["message"] in install.run("status").stdout
    assert install.json("doctor", status=1)["attention"] == entries

    assert "Left out: 1 draft product" in install.run(*translate).stdout
    assert install.json("status")["attention"] == []
    assert install.run("doctor").stdout.endswith("All is well.\n")


def test_what_is_on_the_list_is_said_once(install, amazon):
    write(install, settings.write, {"spend_countries": ["US", "DE"], "batch": 0})
    install.run("heal")
    said = install.run("doctor", status=1).stdout
    assert (said.count("spend_countries has DE"), said.count("batch must")) == (1, 1)
    assert "spend_countries has DE" in install.run("doctor", "amazon", status=1).stdout
