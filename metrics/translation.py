"""The sweep's metrics: what is left to translate, how the chain stands, and what was done."""

from collections.abc import Iterator
from datetime import datetime

from prometheus_client import Metric

from domain.field.states import State
from domain.settings import SweepSettings
from domain.sweep.engine import JUDGE
from domain.sweep.tick import JobOutcome, Reason, structurally_stalled
from metrics.families import Totals, counter, gauge, gauge_by, histogram, timestamp, unix_time
from trueup.app.monitoring import ENGINES, Readings
from trueup.app.status import ShopStatus, Standing, SweepStatus


def backlog(found: Readings) -> Iterator[Metric]:
    sweep, oldest = found.status.sweep, found.oldest_due
    languages = sweep.languages.items()
    yield gauge_by(
        "translation_backlog_jobs",
        "Jobs left to do, those in flight or failing included.",
        "language",
        ((code, each.due) for code, each in languages),
    )
    yield gauge(
        "translation_backlog_age_seconds",
        "How long the oldest job in the backlog has been due.",
        max((found.status.at - oldest).total_seconds(), 0) if oldest else 0,
    )
    yield gauge("translation_in_flight_jobs", "Unfinished jobs.", sweep.in_flight)
    yield gauge(
        "translation_failing_jobs", "Jobs in the backlog whose last try ended badly.", sweep.failing
    )
    yield gauge_by(
        "translation_fields",
        "Fields that are swept, by state.",
        "language state",
        ((code, state, getattr(each, state)) for code, each in languages for state in State),
    )
    yield gauge_by(
        "translation_unpublished_fields",
        "Fresh fields that the live shop does not have yet.",
        "language",
        ((code, each.unpublished) for code, each in languages),
    )


def chain(sweep: SweepStatus, settings: SweepSettings) -> Iterator[Metric]:
    last = sweep.last_run or {}
    yield gauge(
        "sweep_active",
        "1 if both switches are on and there is a target language.",
        settings.translations_enabled and settings.sweep_enabled and bool(settings.targets),
    )
    yield gauge(
        "sweep_stalled",
        "1 if batch and max_in_flight leave no room for a new resource.",
        structurally_stalled(settings.batch, settings.max_in_flight, settings.targets),
    )
    yield gauge("sweep_catch_up", "The catch_up setting.", settings.catch_up)
    yield gauge("sweep_batch", "The batch setting.", settings.batch)
    yield gauge("sweep_max_in_flight_jobs", "The max_in_flight setting.", settings.max_in_flight)
    yield gauge(
        "sweep_interval_seconds", "The interval_minutes setting.", settings.interval.total_seconds()
    )
    yield timestamp("sweep_next_tick", "When the pending tick is due", sweep.next_tick_at)
    yield timestamp(
        "sweep_last_tick",
        "When the last tick ran",
        datetime.fromisoformat(last["at"]) if last else None,
    )
    yield gauge_by(
        "sweep_last_reason",
        "1 for the reason that the last tick gave.",
        "reason",
        ((reason, reason == last.get("reason")) for reason in Reason),
    )


def budget(found: Readings) -> Iterator[Metric]:
    limit, used = found.settings.daily_characters, found.status.sweep.characters_today
    yield gauge("translation_budget_characters", "The daily_characters setting.", limit)
    yield gauge(
        "translation_budget_used_characters", "Sent to a paid engine since midnight UTC.", used
    )
    yield gauge(
        "translation_budget_spent",
        "1 if the next segment does not fit today's budget.",
        found.status.sweep.budget_spent,
    )


def work(totals: Totals) -> Iterator[Metric]:
    yield counter(totals, "sweep_ticks", "Ticks, by the reason that they gave.", reason=Reason)
    yield counter(totals, "translation_jobs", "Tries of jobs, by outcome.", outcome=JobOutcome)
    yield histogram(totals, "translation_job_seconds", "How long a worker held a job.")
    yield counter(
        totals,
        "translation_characters",
        "Characters translated, by the engine or from its memory.",
        engine=(*ENGINES, JUDGE),
        origin=("engine", "memory"),
    )


def shop(status: ShopStatus, settings: SweepSettings) -> Iterator[Metric]:
    yield gauge("shop_configured", "1 if the workers have a live shop.", status.configured)
    yield gauge(
        "shop_publishing",
        "1 if there is a live shop, and fresh text is to be written to it.",
        status.configured and settings.writes,
    )
    yield timestamp("shop_last_read", "When a poll of the shop last worked", status.last_read_at)
    yield gauge("shop_failing_writes", "Resources whose last write failed.", status.failing_writes)


def shops(found: Standing) -> Iterator[Metric]:
    """These have series only where there are several shops."""
    fields = (
        (name, code, state, getattr(counts, state))
        for name, its in found.shops.items()
        for code, counts in its.languages.items()
        for state in (*State, "unpublished")
    )
    yield gauge_by("shops_fields", "Each shop's fields.", "shop language state", fields)
    live = {name: its.live for name, its in found.shops.items() if its.live.configured}
    yield gauge_by(
        "shops_last_read_timestamp_seconds",
        "When a poll of each live shop last worked; 0 if none has.",
        "shop",
        ((name, unix_time(its.last_read_at)) for name, its in live.items()),
    )
    failing = ((name, its.failing_writes) for name, its in live.items())
    yield gauge_by("shops_failing_writes", "Resources whose last write failed.", "shop", failing)
