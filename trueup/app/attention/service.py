"""The processes that do the work, and the settings that they read."""

from collections.abc import Iterator
from functools import partial

from domain.settings import NotifySettings, SpendSettings, SweepSettings
from domain.sweep.tick import stall
from trueup.app.attention.alert import Alert, Button, Facts, Trouble
from trueup.ledger import heartbeats, notifications
from trueup.ledger import settings as settings_table

# What cannot get done while a process is missing.
UNSCHEDULED = (Trouble.SPEND_HEAL_OVERDUE, Trouble.SPEND_DAYS_OVERDUE)
UNWORKED = (*UNSCHEDULED, Trouble.SHOP_FIRST_READING, Trouble.SHOP_RESTORED)
STOPS = {
    SweepSettings: "translation has stopped",
    SpendSettings: "the ad-spend sync has stopped",
    NotifySettings: "notifications use its default",
}


def entries(facts: Facts) -> Iterator[Alert]:
    yield from _processes(facts)
    yield from _settings(facts)
    for receiver, error in notifications.failing(facts.connection).items():
        yield Alert(
            Trouble.NOTIFY_FAILING,
            f"Messages to address {receiver} in TRUEUP_NOTIFY_URLS are waiting: {error}.",
            "They are tried again. If the address is wrong, correct it and restart trueup.",
            Button.RETRY,
            subject=str(receiver),
        )


def _settings(facts: Facts) -> Iterator[Alert]:
    invalid = partial(Alert, Trouble.INVALID_SETTING, button=Button.SETTINGS)
    for each in settings_table.malformed(facts.connection):
        effect = next(STOPS[group] for group in STOPS if each.key in group.__struct_fields__)
        yield invalid(
            f"A stored setting is malformed, so {effect}. {each}.",
            "Save a valid value.",
            command=f"trueup settings {each.shop and f'--shop {each.shop} '}{each.key}=VALUE",
            subject=f"{each.shop} {each.key}".strip(),
        )
    settings = facts.settings
    if problem := stall(settings.batch, settings.max_in_flight, settings.targets):
        usual = SweepSettings()
        yield invalid(
            f"The sweep can never take a new product: {problem}.",
            f"Go back to the defaults: a batch of {usual.batch}"
            f" and a ceiling of {usual.max_in_flight}.",
            command=f"trueup settings batch={usual.batch} max_in_flight={usual.max_in_flight}",
        )


def _processes(facts: Facts) -> Iterator[Alert]:
    if facts.workers:
        if not heartbeats.scheduler_alive(facts.connection, facts.now):
            message = "The scheduler is not running, so no nightly sync or heal of ad spend starts."
            remedy = "Start `periodiq actors`."
            yield Alert(Trouble.NO_SCHEDULER, message, remedy, explains=UNSCHEDULED)
        return
    start = "`dramatiq actors`" if facts.environment.trueup_redis_url else "`trueup run`"
    if facts.needs_service or heartbeats.any_died(facts.connection, facts.now):
        message = "No worker is running, so nothing is read, translated or fetched."
        yield Alert(Trouble.NO_WORKER, message, f"Start {start}.", explains=UNWORKED)
    elif facts.sweep.backlog or facts.sweep.in_flight or facts.has_uncounted_language():
        message = "Text is waiting to be translated, and no worker is running."
        yield Alert(Trouble.NO_WORKER, message, f"Start {start}, or run `trueup translate FILE`.")
