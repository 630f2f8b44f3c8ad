"""A real Dramatiq worker that can be told to die at an exact point, and sends everything twice.

Nothing in the product knows of this: its functions are wrapped from outside. Most waits are cut
tenfold, so that a thousand recoveries fit in minutes.
"""

import os
import signal
from datetime import UTC, datetime, timedelta
from importlib import import_module
from uuid import uuid4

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
DEADLINE = timedelta(seconds=1.5)


class SharedClock:
    """Real time, plus jumps that every process sees. The workers' clock may also be wrong."""

    def __init__(self, context, start):
        self._offset = context.RawValue("d", (start - datetime.now(UTC)).total_seconds())
        self.days_wrong = context.RawValue("i", 0)

    def on_a_worker(self):
        return self() + timedelta(days=self.days_wrong.value)

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=self._offset.value)

    def advance(self, **duration):
        self._offset.value += timedelta(**duration).total_seconds()


def run(variables, clock, armed, log_path):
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
    _hurry()
    _open_gaps(services, gap)
    services.messages.broker.emit_after("process_boot")
    dramatiq.Worker(services.messages.broker, worker_threads=3).start()
    signal.pause()


def _hurry():
    """Resends are left to the clock's jumps: any sooner, copies pile up on a busy machine."""
    for module, names in {
        "trueup.ledger.claims": ("LEASE", "RENEW_EVERY"),
        "dramatiq.worker": ("CONSUMER_RESTART_DELAY_SECS", "POST_PROCESS_MESSAGE_RETRY_DELAY_SECS"),
        "trueup.ledger.heartbeats": ("BEAT_EVERY",),
        "trueup.providers.ads.amazon.unified_api": ("SECONDS_BETWEEN_CALLS",),
        "trueup.app.spend.report": ("QUEUE_WAIT",),
        "domain.spend.pacing": ("FIRST_POLL",),
        "trueup.app.notifications.lookout": ("LOOK_EVERY",),
        "trueup.app.notifications.delivery": ("EVERY",),
        "trueup.app.watchdog": ("AFTER_A_FAILURE",),
    }.items():
        for name in names:
            setattr(import_module(module), name, getattr(import_module(module), name) / 10)
    import_module("trueup.providers.http").Client.deadline = DEADLINE
    import_module("trueup.providers.engines.openai.client").OpenAIClient.deadline = DEADLINE
    import_module("trueup.providers.engines.openai.chat").FLEX_REST = DEADLINE
    import_module("actors.broker").RESEND_AFTER_SECONDS = 1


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
