from datetime import timedelta

import pytest

from actors import broker
from domain.errors import InputError
from tests.sweep_world import World, product
from trueup.app import settings
from trueup.app.sweep import chain, tick
from trueup.ledger.translation import jobs


@pytest.fixture
def sweep(database, clock, deepl, redis_server):
    return World(database, clock, deepl, TRUEUP_REDIS_URL=redis_server.url)


def deliver(sweep):
    """Run the ticks that were sent, and return how many there were."""
    sent = sweep.queued("control")
    sweep.services.messages.redis.delete("dramatiq:control", "dramatiq:control.msgs")
    for (token,) in sent:
        chain.run_tick(sweep.services, token)
    return len(sent)


def watch(sweep):
    chain.keep_going(sweep.services)
    return deliver(sweep)


def wait_left(sweep):
    return sweep.status()["next_tick_at"] - sweep.clock()


def test_s1_each_tick_schedules_the_next_and_none_is_sent_early(sweep):
    assert watch(sweep) == 1
    assert wait_left(sweep) == timedelta(minutes=60)
    sweep.clock.advance(minutes=59)
    assert watch(sweep) == 0
    sweep.clock.advance(minutes=1)
    assert (watch(sweep), wait_left(sweep)) == (1, timedelta(minutes=60))


def test_s1_a_tick_that_is_delivered_twice_works_once(sweep):
    sweep.set(catch_up=False, batch=1)
    sweep.store(product("a"), product("b"))
    chain.ensure_scheduled(sweep.services)
    [(token,)] = sweep.queued("control")
    chain.run_tick(sweep.services, token)
    sweep.clock.advance(hours=1)
    chain.run_tick(sweep.services, token)
    assert sweep.jobs() == [("a", "de"), ("a", "fr")]


def test_s2_a_tick_that_crashes_leaves_the_chain_alive_and_is_not_retried(sweep, monkeypatch):
    sweep.set(catch_up=False)
    with monkeypatch.context() as patch:
        patch.setattr(tick, "tick", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            watch(sweep)
    assert watch(sweep) == 0
    sweep.clock.advance(hours=1)
    assert watch(sweep) == 1
    assert sweep.status()["last_run"]["reason"] == "ok"


def test_s2_malformed_settings_do_not_end_the_chain(sweep):
    sweep.set(interval_minutes="soon")
    watch(sweep)
    assert sweep.status()["last_run"]["reason"] == "invalid_settings"
    assert wait_left(sweep) == timedelta(minutes=60)


def test_s3_a_disabled_sweep_goes_on_ticking_so_enabling_it_needs_no_kick(sweep):
    sweep.set(sweep_enabled=False, catch_up=False)
    sweep.store(product("a"))
    watch(sweep)
    assert sweep.status()["last_run"]["reason"] == "sweep_disabled"
    sweep.set(sweep_enabled=True)
    sweep.clock.advance(hours=1)
    watch(sweep)
    assert len(sweep.jobs()) == 2


def test_s4_saving_moves_a_waiting_tick_and_leaves_a_due_one(sweep):
    watch(sweep)
    settings.save(sweep.services, {"interval_minutes": "5"})
    assert wait_left(sweep) == timedelta(minutes=5)
    sweep.clock.advance(minutes=6)
    settings.save(sweep.services, {"interval_minutes": "90"})
    assert wait_left(sweep) == timedelta(minutes=-1)
    assert (deliver(sweep), wait_left(sweep)) == (1, timedelta(minutes=90))


@pytest.mark.parametrize(
    "stalling", [{"batch": "0"}, {"max_in_flight": "0"}, {"max_in_flight": "1"}]
)
def test_s19_stalled_settings_are_refused_whole(sweep, stalling):
    before = sweep.settings
    with pytest.raises(InputError, match="would stall"):
        settings.save(sweep.services, {"interval_minutes": "5", **stalling})
    assert sweep.settings == before


def test_a_flushed_redis_neither_ends_the_chain_nor_hurries_it(sweep):
    watch(sweep)
    sweep.services.messages.redis.flushall()
    assert (watch(sweep), wait_left(sweep)) == (0, timedelta(minutes=60))
    sweep.clock.advance(hours=1)
    assert watch(sweep) == 1


def test_a_lost_tick_is_sent_again_with_the_same_token(sweep):
    chain.ensure_scheduled(sweep.services)
    redis, lost = sweep.services.messages.redis, sweep.queued("control")
    redis.delete("dramatiq:control", "dramatiq:control.msgs")
    (marker,) = redis.keys(f"{broker.PENDING_TICK}:sent:*")
    assert 0 < redis.ttl(marker) <= broker.RESEND_AFTER_SECONDS
    redis.delete(marker)
    chain.ensure_scheduled(sweep.services)
    assert sweep.queued("control") == lost


def test_catch_up_fills_the_ceiling_one_batch_a_tick_and_then_rests(sweep):
    sweep.set(batch=1, max_in_flight=5)
    sweep.store(*map(product, "abcd"))
    assert [watch(sweep) for _ in range(4)] == [1, 1, 0, 0]
    assert len(sweep.jobs()) == 4


def free(sweep, count):
    with sweep.write() as connection:
        jobs.cancel(connection, sorted(jobs.unfinished(connection))[:count])


def test_catch_up_waits_for_room_so_that_calls_do_not_dwindle(sweep):
    sweep.set(batch=8, max_in_flight=16)
    sweep.store(*(product(f"p{n}") for n in range(20)))
    assert (watch(sweep), len(sweep.jobs())) == (1, 16)
    free(sweep, 3)
    assert watch(sweep) == 0
    free(sweep, 1)
    assert (watch(sweep), len(sweep.jobs())) == (1, 16)


def test_a_lone_edit_takes_the_last_free_slots_at_once(sweep):
    sweep.set(max_in_flight=16)
    sweep.store(*map(product, "abcdefg"))
    assert watch(sweep) == 1
    sweep.store(product("h"))
    assert (watch(sweep), len(sweep.jobs())) == (1, 16)


@pytest.mark.parametrize(
    "values",
    [{"catch_up": False}, {"sweep_enabled": False}, {"daily_characters": 0}, {"batch": "x"}],
)
def test_a_tick_that_could_do_nothing_is_not_brought_forward(sweep, values):
    watch(sweep)
    sweep.set(**values)
    sweep.store(product("a"))
    assert (watch(sweep), wait_left(sweep)) == (0, timedelta(minutes=60))
