"""The chain of ticks: each schedules the next, and at most one is pending.

Redis holds the pending tick's token, set with SET NX. The ledger holds its due time, where a
flush cannot lose it and any command can move it. The message is sent only when that time comes:
one that Dramatiq delayed would sit in a worker's memory, and be stranded by a Redis restart.
"""

from domain.clock import SKEW
from domain.settings import SweepSettings
from trueup.app.services import Services
from trueup.app.sweep import tick
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.translation import sweep_record


def ensure_scheduled(services: Services, *, catching_up: bool = False) -> None:
    """Start the chain if there is none, and send a tick that is due. Safe to call at any time."""
    with services.database.read() as connection:
        stored = sweep_record.next_tick_at(connection)
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
    now = services.now()
    due = stored or now
    may_hurry = catching_up and settings.catch_up and not problems and due > now
    if may_hurry and tick.would_progress(services, settings):
        due = now
    elif due > now + settings.interval + SKEW:  # set by a clock that ran ahead
        due = now + settings.interval
    if due != stored:
        with services.database.write(Topic.SCHEDULE) as connection:
            if not sweep_record.move_tick(connection, stored, due):
                return  # whoever has moved it since we looked sees to it
    if services.messages.reach_workers:
        services.messages.keep_one_tick(due=due <= services.now())


def run_tick(services: Services, token: str) -> None:
    """Run the pending tick. If it found work, see at once whether there is more."""
    services.ticks.add(token)
    try:
        outcome = tick.scheduled_tick(services, token)
    finally:
        services.ticks.discard(token)
    if outcome and outcome.enqueued:
        keep_going(services)


def keep_going(services: Services) -> None:
    """With `catch_up`, make the pending tick due now if it has enough to do."""
    ensure_scheduled(services, catching_up=not services.ticks)  # a running one takes that work
