from datetime import datetime

import pytest

from domain.errors import Throttled
from domain.sweep.tick import ENGINE_COOLDOWN
from tests.sweep_world import category, product
from trueup.ledger import cooldowns
from trueup.ledger.translation import sweep_record


def test_s5_a_value_changed_by_direct_sql_counts_on_the_next_tick(sweep):
    sweep.store(product("a"), product("b"), product("c"))
    sweep.set(batch=1)
    assert sweep.tick().enqueued == 2
    with sweep.write() as connection:
        connection.exec_driver_sql("UPDATE settings SET value = '2' WHERE key = 'batch'")
    assert sweep.tick().enqueued == 4


@pytest.mark.parametrize("mistyped", [{"sweep_enabled": "flase"}, {"daily_characters": "5k"}])
def test_s5_a_malformed_value_stops_the_tick_and_is_named(sweep, mistyped):
    sweep.store(product("a"))
    sweep.set(**mistyped)
    assert sweep.tick().reason == "invalid_settings"
    assert sweep.status()["last_run"]["detail"].startswith(*mistyped)
    assert sweep.jobs() == []


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        pytest.param({"translations_enabled": False}, "translations_disabled", id="s6"),
        pytest.param({"sweep_enabled": False}, "sweep_disabled", id="s8"),
        pytest.param({"batch": 0}, "sweep_stalled", id="s10-batch"),
        pytest.param({"max_in_flight": 0}, "sweep_stalled", id="s10-ceiling"),
        pytest.param({"languages": ["en"]}, "no_target_languages", id="s12"),
        ({"daily_characters": 0}, "budget_reached"),
    ],
)
def test_a_setting_stops_the_tick(sweep, values, reason):
    sweep.store(product("a"))
    sweep.set(**values)
    assert sweep.tick().reason == sweep.status()["last_run"]["reason"] == reason
    assert sweep.jobs() == []


def test_s7_a_source_that_cannot_take_translations_stops_the_tick(sweep):
    sweep.store(product("a"))
    with sweep.write() as connection:
        sweep_record.update(connection, source_problem="the table is read-only")
    outcome = sweep.tick()
    assert (outcome.reason, outcome.detail) == (
        "product_source_unsupported",
        "the table is read-only",
    )


@pytest.mark.parametrize("engine", ["deepl", "babelfish"])
def test_s9_an_engine_that_does_not_resolve_stops_the_tick(sweep, engine):
    sweep.start(TRUEUP_ENGINE=engine)
    assert sweep.tick().reason == "ai_unavailable"


def test_s11_waiting_retrying_and_snoozed_jobs_all_count_towards_the_ceiling(sweep):
    sweep.store(*map(product, "abc"))
    sweep.set(max_in_flight=4)
    assert sweep.tick().enqueued == 4
    assert sweep.tick().reason == "ceiling_reached"
    sweep.deepl.fail_next, sweep.deepl.retry_after = [500, 429], 600
    sweep.work()
    assert (sweep.tick().reason, len(sweep.jobs())) == ("ceiling_reached", 4)


def test_a_cooldown_stops_the_tick_until_it_ends(sweep):
    sweep.store(product("a"))
    with sweep.write() as connection:
        cooldowns.extend(connection, "deepl", Throttled("slow"), ENGINE_COOLDOWN, sweep.clock())
    assert sweep.tick().reason == "cooling_down"
    sweep.clock.advance(seconds=1)
    assert sweep.tick().enqueued == 2


def test_s13_categories_of_any_status_come_before_products_of_a_swept_status(sweep):
    sweep.set(languages=["de"])
    sweep.store(product("live"), product("unfinished", status="draft"), category("Hats", "hidden"))
    sweep.tick()
    assert sweep.jobs() == [("Hats", "de"), ("live", "de")]
    sweep.set(statuses=["active", "draft"])
    sweep.tick()
    assert sweep.jobs()[2:] == [("unfinished", "de")]


def test_s13_work_in_flight_or_backing_off_is_left_out_before_the_caps(sweep):
    sweep.set(languages=["de"], batch=1)
    sweep.store(product("refused"), product("waiting"), product("next"))
    sweep.deepl.refuse = {"refused"}
    sweep.sweep()
    sweep.tick()
    sweep.tick()
    assert sweep.jobs() == [("waiting", "de"), ("next", "de")]


def test_s14_selection_halts_at_the_first_candidate_that_does_not_fit(sweep):
    sweep.store(category("Hats"), product("whole"), product("half", "Half"))
    sweep.edit("half", "de", "Halb", seen="Half")
    sweep.set(max_in_flight=3)
    sweep.tick()
    assert sweep.jobs() == [("Hats", "de"), ("Hats", "fr")]


def test_s15_only_languages_that_are_missing_or_stale_get_a_job_and_only_once(sweep):
    sweep.store(product("a", "Half"))
    sweep.edit("a", "de", "Halb", seen="Half")
    assert (sweep.tick().enqueued, sweep.tick().enqueued) == (1, 0)
    assert sweep.jobs() == [("a", "fr")]


def test_s16_an_idle_tick_is_ok_unless_a_new_resource_could_never_fit(sweep):
    assert (sweep.tick().reason, sweep.tick().enqueued) == ("ok", 0)
    sweep.set(max_in_flight=1)
    assert sweep.tick().reason == "sweep_stalled"
    sweep.store(product("a", "Half"))
    sweep.edit("a", "de", "Halb", seen="Half")
    assert (sweep.tick().reason, sweep.jobs()) == ("ok", [("a", "fr")])


def test_s17_every_outcome_is_stored(sweep):
    assert sweep.status()["last_run"] is None
    sweep.store(product("a"))
    sweep.tick()
    last_run = sweep.status()["last_run"]
    assert (last_run["reason"], last_run["enqueued"]) == ("ok", 2)
    assert datetime.fromisoformat(last_run["at"]) == sweep.clock()


def test_s18_a_manual_tick_ignores_only_sweep_enabled_and_leaves_the_chain_alone(sweep):
    sweep.store(product("a"))
    sweep.set(sweep_enabled=False)
    assert sweep.tick(automatic=False).enqueued == 2
    assert (sweep.status()["next_tick_at"], sweep.deepl.requests) == (None, [])
    sweep.set(translations_enabled=False)
    assert sweep.tick(automatic=False).reason == "translations_disabled"


def test_a_language_that_is_dropped_and_taken_up_again_keeps_its_translations(sweep):
    sweep.store(product("a"))
    sweep.sweep()
    sweep.set(languages=["fr", "it"])
    sweep.tick()
    assert sweep.jobs() == [("a", "it")]
    sweep.set(languages=["de"])
    assert (sweep.tick().enqueued, sweep.jobs()) == (0, [])
    assert sweep.status()["languages"]["de"]["fresh"] == 1
