"""One tick of the translation sweep: the gates in their order, then the two caps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from domain.backoff import Backoff, Cooldown
from domain.settings import SweepSettings

JOB_RETRY = Backoff(first=timedelta(seconds=1), longest=timedelta(minutes=1))
ITEM_BACKOFF = Backoff(first=timedelta(minutes=5), longest=timedelta(days=1))
# Short at first, since a rate limit is often counted by the second.
ENGINE_COOLDOWN = Backoff(first=timedelta(seconds=0.25), longest=timedelta(minutes=10))
PROBE_AGAIN = Backoff(first=timedelta(seconds=2), longest=timedelta(minutes=10))
LONG_OUTAGE = timedelta(minutes=30)


class Reason(StrEnum):
    INVALID_SETTINGS = "invalid_settings"
    TRANSLATIONS_DISABLED = "translations_disabled"
    PRODUCT_SOURCE_UNSUPPORTED = "product_source_unsupported"
    SWEEP_DISABLED = "sweep_disabled"
    AI_UNAVAILABLE = "ai_unavailable"
    SWEEP_STALLED = "sweep_stalled"
    CEILING_REACHED = "ceiling_reached"
    NO_TARGET_LANGUAGES = "no_target_languages"
    COOLING_DOWN = "cooling_down"
    BUDGET_REACHED = "budget_reached"
    OK = "ok"


class JobOutcome(StrEnum):
    DONE = "done"
    RETRIED = "retried"
    FAILED = "failed"
    SNOOZED = "snoozed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Conditions:
    """What a tick finds, apart from the settings."""

    in_flight: int = 0
    source_problem: str | None = None
    engine_problem: str | None = None
    cooldown: Cooldown | None = None
    budget_spent: bool = False
    # Why, by unsupported or paused language.
    left_out: Mapping[str, str] = field(default_factory=dict)

    def languages(self, settings: SweepSettings) -> list[str]:
        return [code for code in settings.targets if code not in self.left_out]

    @property
    def why_left_out(self) -> str | None:
        return "; ".join(f"{code}: {why}" for code, why in self.left_out.items()) or None


@dataclass(frozen=True, slots=True)
class Candidate:
    """A resource, and the languages that it needs a job in."""

    resource_id: int
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    reason: Reason
    detail: str | None = None
    selected: tuple[Candidate, ...] = ()
    until: datetime | None = None  # the end of the cooldown that stopped it

    @property
    def enqueued(self) -> int:
        return sum(len(candidate.languages) for candidate in self.selected)

    def record(self, at: datetime) -> dict[str, object]:
        """What is stored as `last_run`, and what `trueup sweep` prints."""
        detail = {"detail": self.detail} if self.detail else {}
        return {"reason": self.reason, "enqueued": self.enqueued, "at": at.isoformat(), **detail}


def gate(settings: SweepSettings, found: Conditions, *, automatic: bool) -> Outcome | None:
    """Return the first reason to stop, if there is one."""
    if not settings.translations_enabled:
        return Outcome(Reason.TRANSLATIONS_DISABLED)
    if found.source_problem:
        return Outcome(Reason.PRODUCT_SOURCE_UNSUPPORTED, found.source_problem)
    if automatic and not settings.sweep_enabled:
        return Outcome(Reason.SWEEP_DISABLED)
    if found.engine_problem:
        return Outcome(Reason.AI_UNAVAILABLE, found.engine_problem)
    if problem := stall(settings.batch, settings.max_in_flight, ()):
        return Outcome(Reason.SWEEP_STALLED, problem)
    if found.in_flight >= settings.max_in_flight:
        return Outcome(Reason.CEILING_REACHED)
    if not settings.targets:
        return Outcome(Reason.NO_TARGET_LANGUAGES)
    if found.cooldown:
        return Outcome(Reason.COOLING_DOWN, found.cooldown.detail, until=found.cooldown.until)
    if not found.languages(settings):
        return Outcome(Reason.COOLING_DOWN, found.why_left_out)
    if found.budget_spent:
        return Outcome(Reason.BUDGET_REACHED)
    return None


def choose(settings: SweepSettings, found: Conditions, candidates: Iterable[Candidate]) -> Outcome:
    """Select for a tick that passed every gate."""
    possible = (
        Candidate(each.resource_id, tuple(c for c in each.languages if c not in found.left_out))
        for each in candidates
    )
    room = settings.max_in_flight - found.in_flight
    selected = take_within_budget(possible, settings.batch, room)
    problem = stall(settings.batch, settings.max_in_flight, settings.targets)
    if problem and not selected:
        return Outcome(Reason.SWEEP_STALLED, problem)
    return Outcome(Reason.OK, found.why_left_out, selected)


def take_within_budget(
    candidates: Iterable[Candidate], batch: int, room: int
) -> tuple[Candidate, ...]:
    """Take up to `batch` resources and `room` jobs. Never skip one: that would starve it."""
    selected: list[Candidate] = []
    for candidate in candidates:
        room -= len(candidate.languages)
        if len(selected) >= batch or room < 0:
            break
        selected.append(candidate)
    return tuple(selected)


def has_room(settings: SweepSettings, in_flight: int, jobs: int) -> bool:
    """Whether to start these jobs now. Filling each slot as it frees makes ever smaller calls."""
    return settings.max_in_flight - in_flight >= min(jobs, settings.max_in_flight / 4)


def stall(batch: int, max_in_flight: int, languages: Sequence[str]) -> str | None:
    """Why these settings could never select a new resource, if that is so."""
    if batch < 1:
        return "batch must be at least 1"
    if max_in_flight < 1:
        return "max_in_flight must be at least 1"
    if max_in_flight < len(languages):
        return f"max_in_flight must be at least {len(languages)}, the number of target languages"
    return None


def structurally_stalled(batch: int, max_in_flight: int, languages: Sequence[str]) -> bool:
    return stall(batch, max_in_flight, languages) is not None
