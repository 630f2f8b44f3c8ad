"""A real Dramatiq worker that can be told to die at an exact point, and sends everything twice.

Nothing in the product knows of this: its functions are wrapped from outside. Its waits follow a
clock that the storm moves on whenever the workers are idle, so no limit depends on their speed.
"""

import os
import signal
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import import_module
from threading import Condition, Lock, get_ident
from uuid import uuid4

from sqlalchemy import create_engine

from domain.clock import Uptime

TOKEN_GAP = "between a token's rotation and its storing"
GAPS = (
    "between the key and the send",
    "between a tick's swap and its successor",
    "between the commit and the send",
    "between the claim and the call",
    "between the call and the commit",
    "between a report's claim and its call",
    "between a report's call and its commit",
    "between a notification and its record",
    TOKEN_GAP,
)
NO_GAP = -1
SHORT_SLEEP = timedelta(seconds=2)  # a nudge ends one of up to this long


class SharedClock:
    """Real time, plus jumps that every process sees. The workers' clock may also be wrong."""

    def __init__(self, context, start):
        self.offset = context.RawValue("d", (start - datetime.now(UTC)).total_seconds())
        self.days_wrong = context.RawValue("i", 0)

    def on_a_worker(self):
        return self() + timedelta(days=self.days_wrong.value)

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=self.offset.value)

    def advance(self, **duration):
        self.offset.value += timedelta(**duration).total_seconds()


class Activity:
    """What the storm sees of one worker."""

    def __init__(self, context):
        self.busy = context.RawValue("i", 1)  # threads at work, and the start counts as one
        self.steps = context.RawValue("i", 0)  # how often that has changed
        self.nudges = context.RawValue("i", 0)  # each has it look at the ledger at once


def run(variables, clock, armed, deadline, activity, log_path):
    """`armed` holds the index of the gap to die at; the worker that does so clears it."""
    os.environ.update(variables)
    log = os.open(log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(log, 2)

    import dramatiq

    from actors import services

    def gap(index):
        if armed.value == index:
            armed.value = NO_GAP
            os.kill(os.getpid(), signal.SIGKILL)

    services.now = clock.on_a_worker
    services.uptime = lambda: Uptime("the storm", int(clock().timestamp()))
    _hurry(deadline)
    _open_gaps(services, gap)
    pace = Pace(services, clock, activity)
    with pace.working():
        services.messages.broker.emit_after("process_boot")
        dramatiq.Worker(services.messages.broker, worker_threads=3).start()
    pace.wake_sleepers()


class Pace:
    """Counts the threads that run an actor or hold a lease, and has sleeps go by the clock."""

    def __init__(self, services, clock, activity):
        from trueup.app.leases import Lease

        self.clock, self.activity = clock, activity
        self.depths, self.counting, self.moved = Counter(), Lock(), Condition()
        services.sleep = self.sleep
        for actor in services.messages.broker.actors.values():
            actor.fn = self.working()(actor.fn)
        renewing = Lease.renewing

        @contextmanager
        def renewing_at_work(lease):
            with self.working(), renewing(lease):
                yield

        Lease.renewing = renewing_at_work

    @contextmanager
    def working(self):
        with self._at_depth(self.depths[get_ident()] + 1):
            yield

    def sleep(self, duration):
        until, nudges = self.clock() + duration, self.activity.nudges.value

        def is_over():
            is_nudged = duration <= SHORT_SLEEP and self.activity.nudges.value != nudges
            return is_nudged or self.clock() >= until

        with self._at_depth(0), self.moved:
            self.moved.wait_for(is_over, duration.total_seconds())

    def wake_sleepers(self):
        seen = None
        while True:
            time.sleep(0.02)
            if seen != (seen := (self.clock.offset.value, self.activity.nudges.value)):
                with self.moved:
                    self.moved.notify_all()

    @contextmanager
    def _at_depth(self, depth):
        before = self.depths[get_ident()]
        self._note(depth)
        try:
            yield
        finally:
            self._note(before)

    def _note(self, depth):
        with self.counting:
            if depth != self.depths[get_ident()]:
                self.depths[get_ident()] = depth
                self.activity.busy.value = len(+self.depths)
                self.activity.steps.value += 1


def _hurry(deadline):
    """Cut the waits that the clock cannot end, and take each call's deadline from the storm."""
    for module, names in {
        "trueup.ledger.claims": ("RENEW_EVERY",),
        "dramatiq.worker": ("CONSUMER_RESTART_DELAY_SECS", "POST_PROCESS_MESSAGE_RETRY_DELAY_SECS"),
        "trueup.providers.ads.amazon.unified": ("SECONDS_BETWEEN_CALLS",),
    }.items():
        for name in names:
            setattr(import_module(module), name, getattr(import_module(module), name) / 20)
    import_module("trueup.providers.engines.openai.chat").FLEX_REST = timedelta(seconds=1)
    import_module("actors.broker").RESEND_AFTER_SECONDS = 1
    # Each look wakes every duty of every worker, so they look seldom unless they are nudged.
    import_module("trueup.app.watchdog").EVERY = SHORT_SLEEP
    # All their threads wake together, and would open a connection each time.
    database = import_module("trueup.ledger.database")
    database.create_engine = lambda url, **given: create_engine(url, **given | {"pool_size": 32})
    clients = [import_module("trueup.providers.http").Client]
    for client in clients:
        client.deadline = property(lambda _: timedelta(seconds=deadline.value))
        clients += client.__subclasses__()


def _open_gaps(services, gap):
    from trueup.app.spend.sources import source
    from trueup.ledger import notifications
    from trueup.ledger.spend.tokens import StoredToken
    from trueup.ledger.translation import sweep_record

    def around(owner, name, before, after=None):
        original = getattr(owner, name)

        def wrapped(*arguments):
            gap(before)
            result = original(*arguments)
            gap(after)
            return result

        setattr(owner, name, wrapped)

    enqueue = services.messages.broker.enqueue

    def enqueue_twice(message):
        gap(0 if message.actor_name == "sweep_tick" else 2)
        enqueue(message)
        enqueue(message.copy(message_id=str(uuid4())))

    services.messages.broker.enqueue = enqueue_twice
    around(sweep_record, "schedule_successor", 1)
    around(notifications, "delivered", 7)
    around(StoredToken, "replace", GAPS.index(TOKEN_GAP))
    around(services.engine, "translate", 3, 4)
    for network in services.ad_networks:
        around(source(services, network), "start", 5, 6)
        around(source(services, network), "poll", 5, 6)
