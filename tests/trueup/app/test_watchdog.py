import errno
import io
import logging
import sys
import time
from datetime import timedelta

from tests.servers import eventually
from trueup import logs
from trueup.app import watchdog
from trueup.app.sweep import dispatch
from trueup.ledger import heartbeats
from trueup.ledger.translation import sweep_record


class FullDisk(io.StringIO):
    def write(self, text):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_duty_goes_on_after_a_failure_that_could_not_be_logged(sweep, monkeypatch):
    tries = []

    def failing(_services):
        tries.append(1)
        raise RuntimeError

    sweep.services.sleep = lambda _: sweep.services.stopping.wait(0.01)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", FullDisk())
        patch.setattr(dispatch, "send_due", failing)
        logs.configure("json", logging.WARNING)
        dog = watchdog.Watchdog(sweep.services)
        dog.start()
        try:
            eventually(lambda: len(tries) > 1)
        finally:
            dog.stop()


def test_an_idle_watchdog_wakes_for_a_commit_and_for_a_time_that_comes(sweep, monkeypatch):
    looks = []
    monkeypatch.setattr(dispatch, "send_due", lambda _: looks.append(sweep.clock()))
    sweep.services.sleep = lambda wait: sweep.services.stopping.wait(wait.total_seconds())
    monkeypatch.setattr(watchdog, "EVERY", timedelta(milliseconds=10))
    monkeypatch.setattr(watchdog, "WHILE_IDLE", timedelta(hours=1))  # so only a waking helps
    sweep.set(catch_up=False)
    with sweep.write() as connection:
        sweep_record.update(connection, next_tick_at=sweep.clock() + timedelta(minutes=1))
    dog = watchdog.Watchdog(sweep.services)
    dog.start()

    def is_idle():
        before = len(looks)
        time.sleep(0.3)
        return len(looks) == before

    try:
        eventually(is_idle)
        with sweep.write() as connection:
            sweep_record.set_recheck(connection, "de", wanted=True)
        eventually(lambda: not owed_rechecks(sweep))
        eventually(is_idle)
        sweep.clock.advance(minutes=1)
        eventually(lambda: looks[-1] == sweep.clock())
    finally:
        dog.stop()


def test_only_one_worker_rechecks_and_another_takes_over_when_it_dies(sweep, monkeypatch):
    sweep.services.sleep = lambda wait: sweep.services.stopping.wait(wait.total_seconds())
    monkeypatch.setattr(watchdog, "WHILE_IDLE", timedelta(milliseconds=50))
    with sweep.write() as connection:
        heartbeats.beat(connection, "0:1", sweep.clock())
        sweep_record.set_recheck(connection, "de", wanted=True)
    dog = watchdog.Watchdog(sweep.services)
    dog.start()
    try:
        time.sleep(0.5)
        assert owed_rechecks(sweep) == ["de"]
        sweep.clock.advance(minutes=1)
        eventually(lambda: not owed_rechecks(sweep))
    finally:
        dog.stop()


def owed_rechecks(sweep):
    with sweep.database.read() as connection:
        return sweep_record.read(connection).recheck
