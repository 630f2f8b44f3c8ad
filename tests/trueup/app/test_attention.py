"""Each entry comes with its cause, and leaves with it."""

import re
from datetime import timedelta

import pytest

from domain.field.approving import Approval
from tests.corrected_shop import approve
from tests.monitoring import ROOT, scraped
from tests.simulated.openai import SimulatedOpenAI
from tests.sweep_world import beat, product
from trueup.app.attention import CODES, HOLDS_UP_THE_SWEEP
from trueup.app.heartbeat import Heartbeat
from trueup.app.status import status
from trueup.app.sweep import chain
from trueup.app.upkeep import retry
from trueup.ledger import heartbeats
from trueup.ledger.database import Topic


@pytest.fixture
def world(sweep):
    sweep.store(product("mug"))
    return sweep


def listed(world, *, running=True):
    """The entries by code, as `status` and the gauge both have them."""
    if running:
        beat(world.database, world.clock())
        Heartbeat().inspect_engine(world.services)
    entries = {entry.code: entry for entry in status(world.services).attention}
    gauges = scraped(world.services)
    assert {code for code in CODES if gauges[f'trueup_attention{{code="{code}"}}']} == set(entries)
    return entries


def test_the_runbook_has_a_row_for_each_code():
    rows = re.findall(r"(?m)^\| `(\w+)` \|", (ROOT / "docs" / "runbook.md").read_text())
    assert sorted(rows) == sorted(CODES)
    assert set(CODES) >= HOLDS_UP_THE_SWEEP


def test_a_live_shop_that_no_worker_has_read_yet_is_listed(sweep):
    sweep.start(**sweep.deepl.variables, TRUEUP_CATALOG_URL="sqlite:///shop.db")
    assert list(listed(sweep)) == ["shop_first_reading"]


def test_a_worker_is_missed_only_while_there_is_work_for_one(world):
    assert list(listed(world, running=False)) == ["no_worker"]  # the languages were set by SQL
    world.tick()
    assert list(listed(world, running=False)) == ["no_worker"]
    world.work()
    assert not listed(world, running=False)


@pytest.mark.parametrize(
    "variable", ["TRUEUP_REDIS_URL=redis://127.0.0.1:1", "TRUEUP_CATALOG_URL=sqlite:///shop.db"]
)
def test_a_service_is_missed_even_with_no_backlog(world, variable):
    world.sweep()
    world.start(**dict([variable.split("=")]))
    assert [entry.code for entry in status(world.services).attention] == ["no_worker"]


def test_a_worker_that_dies_is_missed_even_with_no_backlog(world, clock):
    world.sweep()
    assert not listed(world)
    clock.advance(minutes=1)
    assert list(listed(world, running=False)) == ["no_worker"]


def test_a_refused_key_stays_until_a_call_works(world, clock):
    key, world.deepl.key = world.deepl.key, "another"
    world.sweep()
    entry = listed(world)["engine_key_refused"]
    assert re.match(r"DeepL .*403.* Trying again at \d\d:\d\d UTC\.$", entry.message)
    clock.advance(minutes=16)
    assert "engine_key_refused" in listed(world)
    world.deepl.key = key
    world.sweep()
    assert not listed(world)


def test_a_raised_quota_is_tried_at_once_on_request(world):
    world.deepl.quota = 1
    world.sweep()
    assert list(listed(world)) == ["engine_quota_spent"]
    world.deepl.quota = None
    retry(world.services)
    world.sweep()
    assert (listed(world), world.status()["backlog"]) == ({}, 0)


def test_only_an_outage_that_lasts_is_listed(world, clock):
    world.deepl.fail_next = [429] * 1000
    world.sweep()
    assert not listed(world)
    for _ in range(4):
        clock.advance(minutes=3)
        world.sweep()
    entry = listed(world)["engine_failing"]
    assert "DeepL answered 429" in entry.message
    assert "rate limit" in entry.remedy
    assert entry.button is None
    world.deepl.fail_next = []
    clock.advance(minutes=20)
    world.sweep()
    assert not listed(world)


def test_a_failing_job_leaves_when_a_person_translates_it(world):
    world.set(languages=["de"])
    world.store(product("lamp"))
    world.deepl.refuse = {"mug"}
    world.sweep()
    assert (list(listed(world)), world.status()["failing"]) == (["jobs_failing"], 1)
    world.edit("mug", "de", "Die Tasse", seen="The mug product")
    assert (listed(world), world.status()["failing"]) == ({}, 0)


def test_review_is_overdue_by_its_oldest_text_and_never_for_a_user_by_hand(world, clock):
    world.set(review="always")
    world.sweep()
    first = [item.id for item in world.items()]
    clock.advance(days=2)
    world.store(product("lamp"))
    world.sweep()
    assert not listed(world)
    Heartbeat().leave(world.services)
    with world.database.write(Topic.SERVICE) as connection:
        heartbeats.leave(connection, "worker")
    clock.advance(days=2)
    assert not listed(world, running=False)
    assert "the oldest for 4 days" in listed(world)["review_waiting"].message
    approve(world.services, first, Approval.UNREAD)
    assert not listed(world)


@pytest.mark.parametrize(
    ("change", "undo", "code"),
    [
        ({"sweep_enabled": False}, {"sweep_enabled": True}, "sweep_off"),
        ({"translations_enabled": False}, {"translations_enabled": True}, "sweep_off"),
        ({"daily_characters": 3}, {"daily_characters": 1000}, "budget_spent"),
        ({"max_in_flight": 1}, {"max_in_flight": 2}, "invalid_setting"),
        ({"lookback_days": "week"}, {"lookback_days": 7}, "invalid_setting"),
    ],
)
def test_a_setting_that_holds_work_up_leaves_the_list_without_a_tick(world, change, undo, code):
    world.sweep()
    world.store(product("lamp"))
    world.set(**change)
    assert list(listed(world)) == [code]
    world.set(**undo)
    assert not listed(world)


@pytest.mark.parametrize(("budget", "tomorrow"), [(0, False), (3, False), (20, True)])
def test_a_budget_promises_midnight_only_if_that_would_help(world, budget, tomorrow):
    world.set(daily_characters=budget)
    world.sweep()
    world.tick()
    assert ("midnight" in listed(world)["budget_spent"].remedy) == tomorrow


def test_a_sweep_that_is_off_with_nothing_to_do_is_not_listed(world):
    world.sweep()
    world.set(sweep_enabled=False)
    assert not listed(world)


def test_a_language_added_by_sql_is_not_taken_for_an_empty_backlog(world):
    world.sweep()
    world.set(languages=["de", "fr", "it"], catch_up=False)
    assert (list(listed(world)), world.status()["backlog"]) == (["language_uncounted"], 0)
    world.tick()
    assert (listed(world), world.status()["backlog"]) == ({}, 1)


def test_a_tick_that_no_worker_takes_is_overdue(world, clock):
    chain.ensure_scheduled(world.services)
    assert not listed(world)
    clock.advance(minutes=6)
    assert list(listed(world)) == ["sweep_overdue"]


def test_a_scheduler_that_stops_is_missed_until_it_is_back(world, clock):
    assert not listed(world)
    clock.advance(minutes=4)
    Heartbeat().inspect_engine(world.services)
    assert list(listed(world, running=False)) == ["no_scheduler"]
    assert not listed(world)


def test_an_unsupported_language_is_named_with_or_without_a_worker(world):
    world.set(languages=["de", "kl"])
    world.sweep()
    assert "kl" in listed(world, running=False)["language_unsupported"].message
    assert "(kl)" in listed(world)["language_unsupported"].message
    world.set(languages=["de"])
    assert not listed(world)


def test_an_engine_with_no_key_is_listed_until_it_has_one(world):
    world.start(TRUEUP_ENGINE="deepl")
    world.tick()
    assert "DEEPL_AUTH_KEY" in listed(world)["engine_unusable"].message
    world.start(**world.deepl.variables)
    assert not listed(world)


def test_an_engine_that_echoes_is_named_until_all_is_translated(world, clock):
    world.store(*(product(f"mug-{n}", f"This mug holds {n} cups of hot tea.") for n in range(12)))
    world.deepl.misbehave = "echo"
    world.sweep()
    assert "is paused" in listed(world)["language_failing"].message
    world.deepl.misbehave = None
    retry(world.services)
    for _ in range(4):
        clock.advance(minutes=1)
        world.sweep()
    assert (listed(world), world.entry("mug").translation) == ({}, "DE: The mug product")


def test_a_model_is_listed_in_its_last_month(world, clock):
    with SimulatedOpenAI() as openai:
        world.start(**openai.variables)
        for days, codes in ((31, []), (30, ["engine_model_ending"])):
            openai.shutdown_date = str(clock().date() + timedelta(days))
            assert list(listed(world)) == codes


def test_a_stalled_sweeps_remedy_and_command_name_the_same_defaults(world):
    batch, ceiling = world.settings.batch, world.settings.max_in_flight
    world.set(max_in_flight=1)
    entry = listed(world)["invalid_setting"]
    assert entry.remedy.endswith(f"a batch of {batch} and a ceiling of {ceiling}.")
    assert entry.command == f"trueup settings batch={batch} max_in_flight={ceiling}"
