"""The servers and worker processes, and the faults that can befall them."""

import multiprocessing
import os
import signal
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pendulum
import periodiq
from dramatiq import Actor

from tests.faults import worker
from tests.faults.shops import SecondShop
from tests.receivers import Webhook
from tests.servers import PostgresServer, RedisServer
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.judge import SimulatedJudge
from trueup.app.messages import ActorName
from trueup.ledger.claims import LEASE
from trueup.ledger.heartbeats import DEAD_AFTER

WORKERS = 3
GARBLING = ("echo", "empty", "cut_off", "babble")
LULL_SECONDS = 0.12
# Only a trickling engine meets a deadline, so that a slow machine fails no call.
NO_DEADLINE, SHORT_DEADLINE = 3600, 0.4
HUNG_AFTER_SECONDS = 900
V3_CLOSES = datetime(2027, 6, 30, tzinfo=UTC)


class Cluster(ExitStack):
    def __init__(self, folder, hours_of_v3):
        """Its clock starts so long before Amazon switches to unified reporting."""
        super().__init__()
        self.start = V3_CLOSES - timedelta(hours=hours_of_v3)
        self.log = folder / "workers.log"
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["tests.faults.preload"])
        self._armed = self._context.RawValue("i", worker.NO_GAP)
        self._deadline = self._context.RawValue("d", NO_DEADLINE)
        self.clock = worker.SharedClock(self._context, self.start)
        self.postgres = PostgresServer()
        self.callback(self.postgres.remove)
        self.redis = RedisServer()
        self.callback(self.redis.stop)
        self.deepl = self.enter_context(SimulatedDeepL())
        self.judge = self.enter_context(SimulatedJudge())
        self.second_shop = self.enter_context(SecondShop())
        self.hook = self.enter_context(Webhook())
        self.ad_networks = [self.enter_context(simulator(self.clock)) for simulator in SIMULATORS]
        self.variables = {
            "TRUEUP_HOME": str(folder / "home"),
            "TRUEUP_DATABASE_URL": self.postgres.new_database(),
            "TRUEUP_REDIS_URL": self.redis.url,
            "TRUEUP_NOTIFY_URLS": self.hook.address,
            **self.deepl.variables,
            **self.judge.variables,
            **self.second_shop.variables,
            "OPENAI_SERVICE_TIER": "flex",
            **{name: value for each in self.ad_networks for name, value in each.variables.items()},
        }
        self.workers, self.hours_with_a_wrong_clock = {}, set()
        self.callback(lambda: [process.kill() for process in self.workers])

    def replace_dead_workers(self):
        self.workers = {process: its for process, its in self.workers.items() if process.is_alive()}
        while len(self.workers) < WORKERS:
            activity = worker.Activity(self._context)
            shared = (self.clock, self._armed, self._deadline, activity)
            process = self._context.Process(
                target=worker.run, args=(self.variables, *shared, self.log)
            )
            process.start()
            self.workers[process] = activity

    def wait_for_a_lull(self, unless=lambda: False, seconds=LULL_SECONDS):
        """Wait until the workers stay idle after a nudge. Return whether `unless` came first."""
        began, idle_since, seen = time.monotonic(), None, None
        while not unless():
            self.replace_dead_workers()
            activities, now = list(self.workers.values()), time.monotonic()
            assert now - began < HUNG_AFTER_SECONDS, "the workers never came to rest"
            is_busy = sum(its.busy.value for its in activities) > len(self.second_shop.hanging)
            if seen != (seen := [its.steps.value for its in activities]) or is_busy:
                idle_since = None
            elif not idle_since:
                idle_since = now
                activities[0].nudges.value += 1
            elif now - idle_since > seconds:
                return False
            time.sleep(0.015)
        return True

    def skip_a_wait(self):
        """Move the clock past any lease, lost message and dead leader."""
        self.clock.advance(seconds=DEAD_AFTER.total_seconds() + 1)

    def until(self, check, failure):
        """Skip the workers' waits until `check` holds: first short ones, and then hours.

        What looked like a lull may have been a slow machine, so each must last longer.
        """
        for skips in range(60):
            self.wait_for_a_lull(seconds=LULL_SECONDS * 1.08**skips)
            if check():
                return
            self.skip_a_wait() if (skips + 1) % 3 else self.start_an_hour_with_two_schedulers()
        raise AssertionError(failure)

    def until_without_a_skip(self, check, failure):
        """Only idle time counts against the workers, and they get a minute of it."""
        for lulls in range(48):
            self.wait_for_a_lull(seconds=LULL_SECONDS * 1.08**lulls)
            if check():
                return
        raise AssertionError(failure)

    @property
    def lock_holders_cut_off(self):
        """How often PostgreSQL has ended a transaction that was waiting for something else."""
        return (self.postgres.folder / "log").read_text().count("idle-in-transaction timeout")

    def kill_at(self, gap, make_work):
        """Whether a worker came to the gap, and died there."""
        self._armed.value = worker.GAPS.index(gap)
        make_work()
        died = self._comes_about(lambda: self._armed.value == worker.NO_GAP)
        self._armed.value = worker.NO_GAP
        return died

    def kill_a_worker(self, random):
        random.choice(list(self.workers)).kill()

    def freeze_a_worker_past_its_lease(self, random):
        """It is the busiest one, as soon as any has work."""
        self.wait_for_a_lull(unless=lambda: any(its.busy.value for its in self.workers.values()))
        with _frozen(max(self.workers, key=lambda each: self.workers[each].busy.value).pid):
            self.clock.advance(seconds=LEASE.total_seconds() + 1)
            time.sleep(random.uniform(0.3, 1))

    def flush_redis(self, _random):
        self.redis.client.flushall()

    def restart_redis(self, random):
        self.redis.stop()
        time.sleep(random.uniform(0, 0.5))
        self.redis.start()

    def stall_redis(self, random):
        with _frozen(self.redis.process.pid):
            time.sleep(random.choice([0.3, 0.3, 1, 7]))  # the last outlasts a timeout and its retry

    def take_the_webhook_down(self, _random):
        self.hook.status = 503
        self.start_an_hour_with_two_schedulers()
        self.wait_for_a_lull()
        self.hook.status = 200

    def crash_postgresql(self, _random):
        self.postgres.stop()
        self.postgres.start()

    def start_an_hour_with_two_schedulers(self, _random=None):
        """The jump also ends every lease under its living holder."""
        self.clock.advance(hours=1)
        self._schedule()

    def set_the_clock_a_year_ahead(self, _random):
        self._pass_under_a_wrong_clock(365)

    def set_the_clock_a_year_back(self, _random):
        self._pass_under_a_wrong_clock(-365)

    def break_the_engine(self, engine, misbehaviour, make_work):
        """Return whether a call met it."""
        if misbehaviour in GARBLING:
            # A job whose two tries meet two faults, with sound probes after each, is rightly held.
            self.wait_for_a_lull()
        self.clock.advance(minutes=16)  # past any pause that an earlier fault began
        self._deadline.value = SHORT_DEADLINE if misbehaviour == "trickle" else NO_DEADLINE
        engine.misbehave, calls = misbehaviour, len(engine.requests)
        make_work()
        if met := self._comes_about(lambda: len(engine.requests) > calls):
            time.sleep(SHORT_DEADLINE + 0.1 if misbehaviour == "trickle" else 0.2)
        engine.misbehave, self._deadline.value = None, NO_DEADLINE
        return met

    def refuse_flex(self, status, make_a_backlog):
        """Return whether a call met it. The judge is the model that is asked for that tier."""
        self.clock.advance(minutes=61)  # past any pause, and to the next tick
        self.judge.flex_status, seen = status, len(self.judge.requests)
        make_a_backlog()
        requests = self.judge.requests
        met = self._comes_about(lambda: any("service_tier" in it for it in requests[seen:]))
        time.sleep(0.2 * met)
        self.judge.flex_status = None
        return met

    def _comes_about(self, check):
        """Whether it does so with the work at hand, or with what an earlier fault has stranded."""
        if self.wait_for_a_lull(unless=check):
            return True
        self.skip_a_wait()
        return self.wait_for_a_lull(unless=check)

    def _pass_under_a_wrong_clock(self, days):
        """The providers keep the true time."""
        self.clock.advance(hours=1)
        self.hours_with_a_wrong_clock.add(f"{self.clock():%Y-%m-%d %H}")
        self.clock.days_wrong.value = days
        self._schedule()
        self.wait_for_a_lull()
        self.clock.days_wrong.value = 0

    def _schedule(self):
        from actors.broker import QueueName, RedisMessages

        shared = {"broker": RedisMessages(self.redis.url).broker, "priority": 0, "options": {}}
        periodic = [
            Actor(print, actor_name=name, queue_name=QueueName.CONTROL, **shared)
            for name in (ActorName.SPEND_PASS, ActorName.SCHEDULER_BEAT)
        ]
        for _ in range(2):
            periodiq.Scheduler(periodic).send_actors(periodic, pendulum.now())


@contextmanager
def _frozen(pid):
    with suppress(ProcessLookupError):  # it had just died of the fault before
        os.kill(pid, signal.SIGSTOP)
    yield
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGCONT)
