"""When the sweep's backlog should be done, or why no time can be given."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from domain.backoff import Cooldown
from domain.settings import SweepSettings
from domain.sweep.tick import JobOutcome
from trueup.app.attention import HOLDS_UP_A_LANGUAGE, HOLDS_UP_THE_SWEEP
from trueup.app.services import Services
from trueup.app.status import Standing
from trueup.app.sweep.pace import Pace
from trueup.ledger import cooldowns, counters
from trueup.ledger.translation.budget import DAY_SECONDS

DONE = frozenset({("outcome", JobOutcome.DONE.value)})
SENT = ("origin", "engine")
LONGEST_FORECAST = timedelta(days=10_000)  # a tiny budget gives more than a timedelta holds


@dataclass(frozen=True)
class TimeLeft:
    """How long the backlog takes by one limit: the measured `rate`, the `ticks` or the `budget`."""

    seconds: float
    limit: str

    @property
    def length(self) -> timedelta:
        return timedelta(seconds=min(self.seconds, LONGEST_FORECAST.total_seconds()))


@dataclass(frozen=True)
class Forecast:
    paused: bool  # by something on the attention list
    cooldown: Cooldown | None
    jobs_to_come: int
    rate: float | None  # jobs a second
    time_left: TimeLeft | None  # by the tightest limit


def forecast(services: Services, settings: SweepSettings, found: Standing, pace: Pace) -> Forecast:
    sweep, now, engine = found.sweep, services.now(), found.engine
    stuck = {it.subject for it in found.attention if it.code in HOLDS_UP_A_LANGUAGE}
    moving = [counts for code, counts in sweep.languages.items() if code not in stuck]
    jobs = sum(it.due - it.failing for it in moving) if settings.sweep_enabled else sweep.in_flight
    with services.database.read() as connection:
        totals, cooldown = counters.totals(connection), cooldowns.active(connection, engine, now)
    done = totals["translation_jobs"].get(DONE, 0)
    sent = totals["translation_characters"].get(frozenset({("engine", engine), SENT}), 0)
    rate = pace.jobs_per_second(done, now, idle=not jobs)
    limits = (
        TimeLeft(jobs / rate, "rate") if rate else None,
        _by_ticks(jobs - sweep.in_flight, settings, (sweep.next_tick_at or now) - now),
        _by_budget(jobs * sent / done, settings, sweep.characters_today, now) if done else None,
    )
    tightest = max(filter(None, limits), key=lambda each: each.seconds, default=None)
    paused = any(entry.code in HOLDS_UP_THE_SWEEP for entry in found.attention)
    paused |= bool(sweep.backlog) and not any(counts.due for counts in moving)
    return Forecast(paused, cooldown, jobs, rate, tightest)


def _by_ticks(jobs: int, settings: SweepSettings, to_next: timedelta) -> TimeLeft | None:
    per_tick = min(settings.batch * len(settings.targets), settings.max_in_flight)
    if settings.catch_up or jobs <= 0 or per_tick <= 0:
        return None
    later = (ceil(jobs / per_tick) - 1) * settings.interval.total_seconds()
    return TimeLeft(max(to_next.total_seconds(), 0) + later, "ticks")


def _by_budget(
    characters: float, settings: SweepSettings, used: int, now: datetime
) -> TimeLeft | None:
    """A free engine uses none of the budget."""
    over = characters + used - settings.daily_characters
    if not used or over <= 0 or not settings.daily_characters:
        return None
    days = ceil(over / settings.daily_characters)
    return TimeLeft(days * DAY_SECONDS - now.timestamp() % DAY_SECONDS, "budget")
