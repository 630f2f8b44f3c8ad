"""The lookout and the outbox, on a real ledger, one look at a time."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from domain.clock import Uptime
from tests.receivers import Webhook
from tests.sweep_world import beat, product
from trueup.app.attention import history
from trueup.app.notifications import delivery
from trueup.app.notifications.lookout import Lookout
from trueup.app.status import status
from trueup.app.upkeep import retry
from trueup.ledger import notifications
from trueup.providers import receivers

BROKEN = "trueup needs attention: engine key refused"
MENDED = "trueup mended: engine key refused"


def tell(world, *addresses, **more):
    world.start(
        **world.services.environment.variables | {"TRUEUP_NOTIFY_URLS": " ".join(addresses)} | more
    )
    delivery.on_start(world.services)


def passes(world, *seconds):
    """Look and deliver now, and again after each wait."""
    for wait in (0, *seconds):
        world.clock.advance(seconds=wait)
        beat(world.database, world.clock())
        Lookout().look(world.services)
        for receiver in world.services.environment.notify_urls:
            delivery.deliver(receiver, world.services)


def codes(world):
    return [entry.code for entry in status(world.services).attention]


@pytest.fixture
def refused(sweep, hook):
    """An engine that has just refused its key. `mend()` makes it work."""
    sweep.set(digest="off", interval_minutes=100_000)
    sweep.store(product("mug"))
    tell(sweep, hook.address, TRUEUP_PUBLIC_URL="https://trueup.example")
    key, sweep.deepl.key = sweep.deepl.key, "another"
    sweep.sweep()

    def mend():
        sweep.deepl.key = key
        sweep.clock.advance(minutes=16)
        sweep.sweep()

    sweep.mend = mend
    return sweep


def test_a_cause_is_told_after_its_delay_each_day_and_when_it_is_mended(refused, hook, clock):
    began = clock()
    passes(refused, 170)
    assert hook.received == []
    passes(refused, 30, 600)
    [message] = hook.received
    assert (message["title"], message["type"]) == (BROKEN, "failure")
    assert "DeepL answered 403" in message["message"]
    assert "What to do: Replace the key and restart trueup." in message["message"]
    assert message["message"].endswith("https://trueup.example")
    assert [entry.since for entry in status(refused.services).attention] == [began]
    passes(refused, 86_400, 60)
    refused.mend()
    passes(refused, 30, 600)
    assert hook.titles == [BROKEN, "trueup still needs attention: engine key refused", MENDED]
    assert "Nothing needs attention now." in hook.received[-1]["message"]
    [past] = history.past(refused.services)
    assert (past.code, past.since, past.until) == (
        "engine_key_refused",
        began,
        clock() - timedelta(seconds=630),
    )
    assert "Trying again" not in past.message


def test_processes_that_look_and_deliver_at_once_send_it_once(refused, hook, clock):
    passes(refused)
    clock.advance(minutes=4)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: passes(refused), range(6)))
    assert hook.titles == [BROKEN]


def test_what_lasted_before_there_was_an_address_is_told_once_there_is_one(refused, hook):
    tell(refused)
    passes(refused, 600)
    tell(refused, hook.address)
    passes(refused)
    assert hook.titles == [BROKEN]


@pytest.mark.parametrize("answer", [500, 301])
def test_a_receiver_that_is_down_is_listed_and_gets_its_messages_later(refused, hook, answer):
    with Webhook() as other:
        tell(refused, hook.address, other.address)
        hook.status = answer
        passes(refused, 200)
        assert other.titles == [BROKEN]
        entry = status(refused.services).attention[0]
        assert entry.message.endswith(f"are waiting: the JSON service answered {answer}.")
        passes(refused, 200)
        refused.mend()
        passes(refused, 30)
        assert other.titles == [BROKEN, "trueup needs attention: notify failing", MENDED]
        hook.status = 200
        retry(refused.services)
        passes(refused)
        assert hook.titles == other.titles
        assert "notify_failing" not in codes(refused)


def test_a_receiver_that_hangs_holds_no_lock_and_is_given_up_on(refused, hook, monkeypatch):
    hook.answers.clear()
    hook.status = 504
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(passes, refused, 200)
        assert hook.called.wait(60)
        refused.store(product("lamp"))
        passes(refused)  # another process neither waits nor sends it too
        assert not sending.done()
        hook.answers.set()
    hook.answers.clear()
    monkeypatch.setattr(receivers, "DEADLINE", timedelta(seconds=0.1))
    passes(refused, 20)
    assert "did not answer in time" in status(refused.services).attention[0].message


def test_a_mistyped_address_is_listed_at_once_and_its_messages_follow_its_correction(
    refused, hook, capfd
):
    tell(refused, hook.address.replace("json", "jsno"))
    passes(refused)
    assert "notify_failing" in codes(refused)
    hook.status = 401
    tell(refused, hook.address)
    passes(refused, 200)
    with refused.database.read() as connection:
        tables = (notifications.outbox, notifications.incidents)
        stored = [connection.execute(select(table)).all() for table in tables]
    seen = f"{stored} {status(refused.services)} {capfd.readouterr()}"
    assert not [secret for secret in ("hook-password", "hook-token", hook.host) if secret in seen]
    hook.status = 200
    tell(refused, hook.address)
    passes(refused)
    assert hook.titles[0] == "trueup: a test message"
    assert "engine key refused" in hook.titles[1]


def test_an_address_that_is_taken_out_leaves_the_list(refused):
    tell(refused, "nonsense")
    passes(refused)
    tell(refused)
    assert "notify_failing" not in codes(refused)


def test_a_cause_takes_in_its_effects_and_none_of_them_is_called_mended(sweep, hook):
    sweep.set(digest="off", languages=["de"], interval_minutes=100_000)
    tell(sweep, hook.address)
    sweep.store(product("mug"), product("cup"))
    sweep.deepl.refuse = {"mug"}
    sweep.sweep()
    passes(sweep, 200)
    sweep.deepl.key = "another"
    sweep.store(product("lamp"))
    sweep.sweep()
    passes(sweep, 200)
    assert hook.titles == ["trueup needs attention: jobs failing", BROKEN]
    assert codes(sweep) == ["engine_key_refused"]
    assert "As a result: The engine could not translate 1 job." in hook.received[1]["message"]


def test_a_worker_whose_beat_is_late_does_not_report_that_there_is_none(refused, hook, clock):
    for _ in range(2):
        clock.advance(minutes=5)
        Lookout().look(refused.services)
    delivery.deliver(1, refused.services)
    assert hook.titles == []


def test_a_clock_that_is_wrong_for_a_moment_sends_no_reminder(refused, hook, clock):
    passes(refused, 200)
    lookout, uptime = Lookout(), [0]
    refused.services.uptime = lambda: Uptime("boot", uptime[0])
    for days in (0, 0, 365, -365, 0):
        uptime[0] += 5
        clock.advance(days=days, seconds=5)
        beat(refused.database, clock())
        lookout.look(refused.services)
    delivery.deliver(1, refused.services)
    assert hook.titles == [BROKEN]


def test_the_heartbeat_goes_every_five_minutes_while_workers_and_scheduler_live(sweep, hook, clock):
    tell(sweep, TRUEUP_HEARTBEAT_URL=f"{hook.url}/ping/abc?x=1")
    lookout = Lookout()

    def pings_after(seconds, alive=True):
        clock.advance(seconds=seconds)
        if alive:
            beat(sweep.database, clock())
        lookout.ping(sweep.services)
        return len(hook.pings)

    assert pings_after(0, alive=False) == 0
    assert [pings_after(0), pings_after(290), pings_after(10)] == [1, 1, 2]
    assert pings_after(300, alive=False) == 2
    hook.status = 503
    assert pings_after(0) == 2
    hook.status = 200
    assert [pings_after(10), pings_after(20)] == [2, 3]
    assert set(hook.pings) == {"/ping/abc?x=1"}


def test_the_digest_comes_once_a_week_and_late_if_its_day_was_missed(refused, hook, clock):
    refused.set(digest="monday", review="always")
    passes(refused)
    refused.mend()
    passes(refused)  # it is Friday, 20:16
    passes(refused, 59 * 3600)
    assert hook.received == []
    passes(refused, 3600, 3600)
    [digest] = hook.received
    assert digest["title"] == "trueup weekly digest: 2027-01-11 to 2027-01-17"
    assert "German: 0% of 1 field ready; 1 to review." in digest["message"]
    assert f"Paid for: {refused.deepl.characters} characters, against 0" in digest["message"]
    assert "For 16 minutes: DeepL answered 403" in digest["message"]
    passes(refused, 9 * 86_400)
    digests = [title[22:] for title in hook.titles if "digest" in title]
    assert digests == ["2027-01-11 to 2027-01-17", "2027-01-18 to 2027-01-24"]
