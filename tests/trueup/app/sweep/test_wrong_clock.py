"""The clock is a year ahead for a moment, and then right again."""

from contextlib import contextmanager

import pytest

from domain.clock import Uptime
from tests.sweep_world import product
from trueup.app.services import Services
from trueup.app.sweep import chain
from trueup.ledger import claims, heartbeats
from trueup.ledger.translation import budget, sweep_record
from trueup.ledger.translation.tables import jobs


@contextmanager
def a_year_ahead(sweep):
    sweep.clock.advance(days=365)
    yield
    sweep.clock.advance(days=-365)


def test_a_due_time_past_one_interval_is_pulled_back(sweep):
    with a_year_ahead(sweep), sweep.write() as connection:
        sweep_record.update(connection, next_tick_at=sweep.clock() + sweep.settings.interval)
    chain.ensure_scheduled(sweep.services)
    assert sweep.status()["next_tick_at"] == sweep.clock() + sweep.settings.interval


def test_no_job_lease_cooldown_or_back_off_outlasts_it(sweep):
    sweep.set(languages=["de"], batch=1)
    sweep.store(*map(product, ["refused", "leased", "throttled", "waiting"]))
    with a_year_ahead(sweep):
        sweep.deepl.refuse = {"refused"}
        sweep.sweep()
        sweep.tick()
        [ids] = sweep.due_messages()
        with sweep.write() as connection:
            claims.claim(connection, jobs, ids, "killed", sweep.clock())
        sweep.deepl.fail_next, sweep.deepl.retry_after = [429], 30
        sweep.sweep()
    sweep.deepl.refuse = set()
    sweep.set(batch=2)
    sweep.sweep()
    assert sweep.status()["backlog"] == 0


def test_what_was_sent_meanwhile_counts_against_the_true_day(sweep):
    sweep.set(languages=["de"], daily_characters=10)
    with a_year_ahead(sweep):
        sweep.store(product("a", "Wool hat"))
        sweep.sweep()
    sweep.store(product("b", "Felt hat"))
    sweep.sweep()
    assert (sweep.deepl.characters, sweep.tick().reason) == (8, "budget_reached")


@pytest.mark.parametrize("jumps", [[1], [365], [365, -365], [365, -365, 365], [1, 1, 1], [-1, 2]])
def test_a_clock_that_jumps_opens_no_budget_before_the_day_is_truly_over(sweep, jumps):
    sweep.set(languages=["de"], daily_characters=10)
    sweep.services.uptime = lambda: Uptime("one boot", 500)
    sweep.store(product("a", "Wool hat"), product("b", "Felt hat"))
    sweep.sweep()
    for days in jumps:
        sweep.clock.advance(days=days)
        sweep.sweep()
    assert (sweep.deepl.characters, sweep.tick().reason) == (8, "budget_reached")
    sweep.clock.advance(hours=4)  # to midnight
    sweep.services.uptime = lambda: Uptime("one boot", 500 + 4 * 3_600)
    sweep.sweep()
    assert sweep.deepl.characters == 16


def test_the_machines_own_clock_is_checked_against_its_uptime(install):
    first, second = (Services(install.environment).uptime() for _ in range(2))
    assert (first.boot, 0 < first.seconds <= second.seconds) == (second.boot, True)


def test_a_worker_whose_clock_is_behind_does_not_give_a_day_its_budget_again(sweep):
    sweep.set(languages=["de"], daily_characters=10)
    sweep.store(product("a", "Wool hat"), product("b", "Felt hat"))
    for _ in range(2):
        sweep.sweep()
        sweep.clock.advance(days=-1)
        with sweep.write() as connection:
            budget.reserve(connection, [], 10, sweep.clock())
        sweep.clock.advance(days=1)
    assert (sweep.deepl.characters, sweep.tick().reason) == (8, "budget_reached")


def test_a_beat_from_the_future_proves_nobody_alive(sweep):
    with sweep.write() as connection:
        with a_year_ahead(sweep):
            for name in ("worker", heartbeats.SCHEDULER):
                heartbeats.beat(connection, name, sweep.clock())
            assert heartbeats.alive(connection, sweep.clock()) == 1
            assert heartbeats.scheduler_alive(connection, sweep.clock())
        assert not heartbeats.alive(connection, sweep.clock())
        assert not heartbeats.scheduler_alive(connection, sweep.clock())
