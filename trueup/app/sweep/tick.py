"""One tick: schedule the successor, read the settings, pass the gates, select, enqueue, record."""

from collections.abc import Sequence
from datetime import datetime

import structlog
from sqlalchemy import Connection

from domain.catalog.shops import MAIN
from domain.settings import InvalidSetting, SweepSettings
from domain.sweep.engine import JUDGE
from domain.sweep.tick import Candidate, Conditions, Outcome, Reason, choose, gate, has_room
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.shop import names, watch
from trueup.app.sweep import dispatch, recheck
from trueup.app.sweep.engine import Resolved, resolve
from trueup.ledger import cooldowns
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.translation import backlog, budget, jobs, sweep_record, tracking

log = structlog.get_logger()


def scheduled_tick(services: Services, token: str) -> Outcome | None:
    """Schedule the successor, then tick. In that order, a crash leaves the chain alive.

    Returns None when this message is a duplicate, or came before its time.
    """
    if not services.messages.take_tick(token):
        return None
    with services.database.write(Topic.SCHEDULE) as connection:
        now = services.now()
        settings, _ = settings_table.read_for_display(connection, SweepSettings)
        if not sweep_record.schedule_successor(connection, now + settings.interval, now):
            return None
    return tick(services, automatic=True)


def tick(services: Services, *, automatic: bool, shop: str | None = None) -> Outcome:
    """Read the settings and the shop's changes, make jobs from the backlog, and send them.

    A manual tick ignores `sweep_enabled` and obeys every other gate.
    """
    try:
        settings = read_settings(services)
        if settings.shops != services.environment.shops:
            names.follow(services, is_worker=automatic)
            settings = read_settings(services)
    except InvalidSetting as problem:
        outcome = Outcome(Reason.INVALID_SETTINGS, str(problem))
        with services.database.write(Topic.TRANSLATION) as connection:
            _record(connection, outcome, services.now())
        return outcome
    shop = shop and names.known(services, shop)
    watch.before_tick(services, settings.of(shop) if shop else settings, automatic=automatic)
    if services.watching:  # a command, which has no watchdog to do this
        recheck.watch(services)
    outcome = start_jobs(services, settings, automatic=automatic, shop=shop)
    if not automatic and marking.settle(services) and not outcome.enqueued:
        return start_jobs(services, settings, shop=shop)  # there is a backlog only now
    return outcome


def start_jobs(
    services: Services,
    settings: SweepSettings,
    chosen: Sequence[Candidate] | None = None,
    *,
    automatic: bool = False,
    shop: str | None = None,
) -> Outcome:
    """Admit jobs, and send them to the workers."""
    sending = services.messages.reach_workers
    outcome, made = admit(
        services, settings, chosen, automatic=automatic, sending=sending, shop=shop
    )
    dispatch.send(services, made)
    return outcome


def admit(
    services: Services,
    settings: SweepSettings,
    chosen: Sequence[Candidate] | None = None,
    *,
    automatic: bool = False,
    sending: bool,
    shop: str | None = None,
) -> tuple[Outcome, Sequence[jobs.Job]]:
    """Pass the gates, select, enqueue and record, under one lock. All jobs are made here.

    It selects from the backlog, unless someone has `chosen` the candidates.
    """
    resolved = resolve(services, settings)
    with services.database.write(Topic.TRANSLATION) as connection:
        now = services.now()
        is_behind = chosen is None and tracking.is_behind(connection, settings, resolved.models)
        if is_behind:
            tracking.track_settings(connection, settings, now)
        elif chosen is not None:
            tracking.track_source(connection, settings, now)
        if resolved.engine and not resolved.judge and cooldowns.latest(connection, JUDGE):
            cooldowns.end(connection, JUDGE)  # it was taken away, so nothing waits for it
        settings = settings.of(shop) if shop else settings
        found = _conditions(connection, settings, resolved, now)
        outcome = gate(settings, found, automatic=automatic)
        if outcome is None:
            if is_behind:
                tracking.track_models(connection, resolved.models, now, drafted=resolved.drafted)
            if chosen is None:
                languages = found.languages(settings)
                candidates = backlog.candidates(
                    connection, settings, languages, now, settings.batch
                )
            else:
                candidates = jobs.not_in_flight(connection, chosen)
            outcome = choose(settings, found, candidates)
        enqueued = jobs.enqueue(connection, outcome.selected, now, sending=sending)
        _record(connection, outcome, now)
    return outcome, enqueued


def refusal(services: Services, settings: SweepSettings) -> Outcome | None:
    """Return the gate that a manual tick would stop at now. It changes nothing."""
    resolved = resolve(services, settings)
    with services.database.read() as connection:
        found = _conditions(connection, settings, resolved, services.now())
    return gate(settings, found, automatic=False)


def would_progress(services: Services, settings: SweepSettings) -> bool:
    """Whether an automatic tick is worth making now. It takes no lock.

    While the ceiling is nearly reached, it is only if it would take a batch, or all that waits.
    """
    resolved = resolve(services, settings)
    with services.database.read() as connection:
        now = services.now()
        found = _conditions(connection, settings, resolved, now)
        if gate(settings, found, automatic=True):
            return False
        if tracking.is_behind(connection, settings, resolved.models):
            return True
        languages = found.languages(settings)
        is_roomy = has_room(settings, found.in_flight, settings.batch * len(languages))
        most = 1 if is_roomy else settings.batch
        waiting = backlog.candidates(connection, settings, languages, now, most)
        return 0 < len(choose(settings, found, waiting).selected) == len(waiting)


def read_settings(services: Services) -> SweepSettings:
    with services.database.read() as connection:
        return settings_table.read(connection, SweepSettings)


def _conditions(
    connection: Connection, settings: SweepSettings, resolved: Resolved, now: datetime
) -> Conditions:
    active = {
        name: it for name, it in cooldowns.latest_of_all(connection).items() if it.active(now)
    }
    cooling = [active[each.name] for each in resolved.engines if each.name in active]
    # While another engine works, one that is cooling down holds up only its own languages.
    all_cooling = cooling if len(cooling) == len(resolved.engines) else []
    paused = {
        code: active[name].detail
        for code, each in resolved.assigned.items()
        for name in (each.engine.name, each.paused_as)
        if name in active
    }
    is_alone = settings.shops == (MAIN,)
    return Conditions(
        in_flight=jobs.in_flight(connection),
        # Of several shops, one that is unusable stops no other.
        source_problem=sweep_record.read(connection).source_problem if is_alone else None,
        engine_problem=resolved.problem,
        cooldown=next(iter(all_cooling), active.get(JUDGE) if resolved.judge else None),
        left_out={**resolved.unsupported, **paused},
        budget_spent=any(each.paid for each in resolved.callees)
        and budget.is_spent(connection, settings.daily_characters, now),
    )


def _record(connection: Connection, outcome: Outcome, now: datetime) -> None:
    sweep_record.store_outcome(connection, outcome, now)
    log.info("sweep.tick", reason=outcome.reason, enqueued=outcome.enqueued, detail=outcome.detail)
