"""The processes that do the work, and the settings that they read."""

from collections.abc import Iterator

from domain.settings import SpendSettings, SweepSettings
from domain.sweep.tick import stall
from trueup.app.attention.alert import Alert, Button, Facts, Trouble
from trueup.ledger import heartbeats
from trueup.ledger import settings as settings_table


def entries(facts: Facts) -> Iterator[Alert]:
    yield from _processes(facts)
    problems = {
        "translation": settings_table.read_for_display(facts.connection, SweepSettings)[1],
        "the ad-spend sync": settings_table.read_for_display(facts.connection, SpendSettings)[1],
    }
    for loop, malformed in problems.items():
        for each in malformed:
            yield Alert(
                Trouble.INVALID_SETTING,
                f"A stored setting is malformed, so {loop} has stopped. {each}.",
                f"Save a valid value: `trueup settings {each.key}=VALUE`.",
                Button.SETTINGS,
            )
    settings = facts.settings
    if problem := stall(settings.batch, settings.max_in_flight, settings.targets):
        yield Alert(
            Trouble.INVALID_SETTING,
            f"The sweep can never take a new product: {problem}.",
            "Raise it. The defaults are `trueup settings batch=50 max_in_flight=200`.",
            Button.SETTINGS,
        )


def _processes(facts: Facts) -> Iterator[Alert]:
    if facts.workers:
        if not heartbeats.scheduler_alive(facts.connection, facts.now):
            message = "The scheduler is not running, so no nightly sync or heal of ad spend starts."
            yield Alert(Trouble.NO_SCHEDULER, message, "Start `periodiq actors`.")
        return
    start = "`dramatiq actors`" if facts.environment.trueup_redis_url else "`trueup run`"
    if facts.needs_service or heartbeats.any_died(facts.connection, facts.now):
        message = "No worker is running, so nothing is read, translated or fetched."
        yield Alert(Trouble.NO_WORKER, message, f"Start {start}.")
    elif facts.sweep.backlog or facts.sweep.in_flight or facts.has_uncounted_language():
        message = "Text is waiting to be translated, and no worker is running."
        yield Alert(Trouble.NO_WORKER, message, f"Start {start}, or run `trueup translate FILE`.")
