"""The servers and worker processes, and the faults that can befall them."""

import multiprocessing
import os
import signal
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pendulum
import periodiq
from dramatiq import Actor

from tests.faults import worker
from tests.receivers import Webhook
from tests.servers import PostgresServer, RedisServer
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.judge import SimulatedJudge
from trueup.app.messages import ActorName
from trueup.providers.ads import NETWORKS

WORKERS = 3
V3_CLOSES = datetime(2027, 6, 30, tzinfo=UTC)
# Forked with the libraries already imported, a worker is back in a fraction of a second.
LIBRARIES = [
    *("dramatiq.brokers.redis", "periodiq", "structlog", "psycopg", "httpx", "babel", "apprise"),
    *("sqlalchemy.dialects.postgresql.psycopg", "httpcore", "tests.faults.worker", "trueup.logs"),
    *("trueup.app.watchdog", "trueup.app.spend.passes", "trueup.app.sweep.jobs"),
    *(
        *(network.code.partition(":")[0] for network in NETWORKS.values()),
        "trueup.providers.engines.deepl",
        "trueup.providers.engines.openai.judge",
    ),
]


class Cluster(ExitStack):
    def __init__(self, folder, hours_of_v3):
        """Its clock starts so long before Amazon switches to unified reporting."""
        super().__init__()
        self.start = V3_CLOSES - timedelta(hours=hours_of_v3)
        self.log = folder / "workers.log"
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(LIBRARIES)
        self._armed = self._context.RawValue("i", worker.NO_GAP)
        self.clock = worker.SharedClock(self._context, self.start)
        self.postgres = PostgresServer()
        self.callback(self.postgres.remove)
        self.redis = RedisServer()
        self.callback(self.redis.stop)
        self.deepl = self.enter_context(SimulatedDeepL())
        self.judge = self.enter_context(SimulatedJudge())
        self.hook = self.enter_context(Webhook())
        self.ad_networks = [self.enter_context(simulator(self.clock)) for simulator in SIMULATORS]
        self.variables = {
            "TRUEUP_DATABASE_URL": self.postgres.new_database(),
            "TRUEUP_REDIS_URL": self.redis.url,
            "TRUEUP_NOTIFY_URLS": self.hook.address,
            **self.deepl.variables,
            **self.judge.variables,
            "OPENAI_SERVICE_TIER": "flex",
            **{name: value for each in self.ad_networks for name, value in each.variables.items()},
        }
        self.workers, self.hours_with_a_wrong_clock = [], set()
        self.callback(lambda: [process.kill() for process in self.workers])

    def replace_dead_workers(self):
        self.workers = [process for process in self.workers if process.is_alive()]
        while len(self.workers) < WORKERS:
            arguments = (self.variables, self.clock, self._armed, self.log)
            self.workers.append(self._context.Process(target=worker.run, args=arguments))
            self.workers[-1].start()

    def kill_at(self, gap, make_work):
        """Whether a worker came to the gap, and died there."""
        self._armed.value = worker.GAPS.index(gap)
        make_work()
        _within(2, lambda: self._armed.value == worker.NO_GAP)
        died, self._armed.value = self._armed.value == worker.NO_GAP, worker.NO_GAP
        return died

    def kill_a_worker(self, random):
        random.choice(self.workers).kill()

    def freeze_a_worker_past_its_lease(self, random):
        _freeze(random.choice(self.workers).pid, 2.6)

    def flush_redis(self, _random):
        self.redis.client.flushall()

    def restart_redis(self, random):
        self.redis.stop()
        time.sleep(random.uniform(0, 0.5))
        self.redis.start()

    def stall_redis(self, random):
        _freeze(self.redis.process.pid, random.choice([0.3, 0.3, 1, 7]))

    def take_the_webhook_down(self, random):
        self.hook.status = 503
        self.start_an_hour_with_two_schedulers(random)
        time.sleep(1)
        self.hook.status = 200

    def crash_postgresql(self, _random):
        self.postgres.stop()
        self.postgres.start()

    def start_an_hour_with_two_schedulers(self, _random):
        """The jump also ends every lease under its living holder."""
        self.clock.advance(hours=1)
        self._schedule()

    def set_the_clock_a_year_ahead(self, _random):
        self._pass_under_a_wrong_clock(365)

    def set_the_clock_a_year_back(self, _random):
        self._pass_under_a_wrong_clock(-365)

    def break_the_engine(self, engine, misbehaviour, make_work):
        """Return whether a call met it."""
        self.clock.advance(minutes=16)  # past any pause that an earlier fault began
        engine.misbehave, calls = misbehaviour, len(engine.requests)
        make_work()
        met = _within(3, lambda: len(engine.requests) > calls)
        if met:
            time.sleep(worker.DEADLINE.total_seconds() + 0.2 if misbehaviour == "trickle" else 0.3)
        engine.misbehave = None
        return met

    def refuse_flex(self, status, make_a_backlog):
        """Return whether a call met it. The judge is the model that is asked for that tier."""
        self.clock.advance(minutes=61)  # past any pause, and to the next tick
        self.judge.flex_status, seen = status, len(self.judge.requests)
        make_a_backlog()
        met = _within(3, lambda: any("service_tier" in it for it in self.judge.requests[seen:]))
        time.sleep(0.3 * met)
        self.judge.flex_status = None
        return met

    def _pass_under_a_wrong_clock(self, days):
        """The providers keep the true time."""
        self.clock.advance(hours=1)
        self.hours_with_a_wrong_clock.add(f"{self.clock():%Y-%m-%d %H}")
        self.clock.days_wrong.value = days
        self._schedule()
        time.sleep(1.5)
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


def _within(seconds, check):
    deadline = time.monotonic() + seconds
    while not check() and time.monotonic() < deadline:
        time.sleep(0.01)
    return check()


def _freeze(pid, seconds):
    try:
        os.kill(pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(pid, signal.SIGCONT)
    except ProcessLookupError:
        pass  # it had just died of the fault before
