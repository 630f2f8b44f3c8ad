"""Sweeps one file's resources in this process until nothing more can be done.

It starts no chain and needs no broker. Its jobs are admitted and worked like any others, so the
ceiling, the budget and the cooldown hold with a service running beside it.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from typing import Self

from domain.backoff import Cause, Cooldown
from domain.catalog.item import FieldFilter
from domain.errors import InputError, ProviderError
from domain.settings import InvalidSetting, SweepSettings
from domain.sweep.engine import JUDGE
from domain.sweep.tick import Candidate, Conditions, Outcome, Reason, has_room
from trueup.app import marking
from trueup.app.progress import Progress
from trueup.app.services import Services
from trueup.app.sweep import dispatch, recheck, tick
from trueup.app.sweep import jobs as translation_jobs
from trueup.app.sweep.engine import require
from trueup.ledger import cooldowns, heartbeats
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import backlog, items, jobs, sweep_record, tracking

THREADS = 8
ROUNDS = 3
LOOK_EVERY = timedelta(milliseconds=100)
LOOK_WHILE_WORKING = timedelta(seconds=1)  # and whenever a message's work ends
# How long an engine may go without one good answer before the person at the terminal is told.
PATIENCE = {
    Cause.THROTTLED: timedelta(minutes=5),
    Cause.UNAVAILABLE: timedelta(seconds=15),
    Cause.PROBE_FAILED: timedelta(seconds=15),
}


class Drain:
    """One run. Leaving its `with` block waits for the calls under way, so none is paid twice."""

    def __init__(
        self,
        services: Services,
        settings: SweepSettings,
        ids: Sequence[int],
        wanted: FieldFilter | None = None,
    ) -> None:
        self._services, self._settings, self._ids = services, settings, dict.fromkeys(ids)
        self._wanted = wanted
        self._pool = ThreadPoolExecutor(THREADS)
        self._running: dict[Future[None], list[int]] = {}  # the jobs of each
        self._left_out: dict[str, str] = {}  # why, by language
        self._resolved = require(services, settings)
        self._try_afresh()
        self._jobs = self._queue_due()
        self._prepare({language for language, _ in self._waiting})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._services.stopping.set()
        self._pool.shutdown(cancel_futures=True)
        self._services.stopping.clear()
        self._cancel_unclaimed(ours=True)

    def run(self, progress: Progress) -> Outcome:
        """Translate what is due, and return the gate that stopped it, or `ok`."""
        # Another process may cancel our jobs or make their text stale, so look again at the end.
        for _ in range(ROUNDS):
            with self._services.database.turn.taken():
                outcome = self._drain(progress)
            if outcome.reason not in (Reason.OK, Reason.CEILING_REACHED) or not self._queue_due():
                break
        if self._left_out and outcome.reason is Reason.OK:
            return Outcome(Reason.AI_UNAVAILABLE, Conditions(left_out=self._left_out).why_left_out)
        return outcome

    def _try_afresh(self) -> None:
        """A person started this run, so failing items and the engine get a new try at once."""
        services, languages = self._services, self._settings.targets
        for chunk in chunks(self._ids, 5_000):
            with services.database.write(Topic.TRANSLATION) as connection:
                jobs.forgive(connection, chunk, languages)
        with services.database.write(Topic.TRANSLATION) as connection:
            cooldowns.lift_pauses(connection, services.now())
            for outage in cooldowns.among(connection, [it.name for it in self._resolved.callees]):
                if outage.cause in (Cause.UNAVAILABLE, Cause.PROBE_FAILED):
                    cooldowns.end(connection, outage.provider)
            for code in cooldowns.of_languages(connection).keys() & languages:
                cooldowns.end(connection, cooldowns.of_language(code))
                sweep_record.set_recheck(connection, code, wanted=True)

    def _prepare(self, languages: set[str]) -> None:
        """Download models here, where they have the terminal and Ctrl-C ends them."""
        for code in languages:
            try:
                assigned = self._resolved.assigned[code]
                assigned.engine.prepare(assigned.memory.target)
            except (InputError, ProviderError) as error:
                self._leave_out(code, str(error))
                if languages <= self._left_out.keys():
                    raise

    def _leave_out(self, language: str, why: str) -> None:
        if language in self._settings.targets and language not in self._left_out:
            self._left_out[language] = why
            self._queue_due()

    def _queue_due(self) -> int:
        """Queue what is due and has not failed in this run, and count its jobs."""
        services, settings = self._services, self._settings
        resolved = self._resolved = require(services, settings)
        self._left_out |= resolved.unsupported
        models, languages = resolved.models, [c for c in resolved.models if c not in self._left_out]
        recheck.run(services, resolved.assigned)
        with services.database.write(Topic.TRANSLATION) as connection:
            tracking.track_source(connection, settings, services.now())
            tracking.track_models(connection, models, services.now(), drafted=resolved.drafted)
        marking.settle(services)
        with services.database.read() as connection:
            behind = backlog.maybe_due(connection, self._ids, languages)
            found = items.stream(connection, behind, settings.targets)
            swept = (
                item.narrowed(self._wanted)
                for item in found
                if item.status_group in settings.status_groups
            )
            due = jobs.without(backlog.due_of(swept, languages), jobs.failed(connection))
        # One language at a time fills each call. The others follow while the texts are still cut.
        self._waiting = deque(
            (language, ids)
            for batch in chunks((each for each in due if each.languages), max(settings.batch, 1))
            for language in languages
            if (ids := [each.resource_id for each in batch if language in each.languages])
        )
        self._unadmitted = sum(len(ids) for _, ids in self._waiting)
        return self._unadmitted

    def _drain(self, progress: Progress) -> Outcome:
        while True:
            with self._services.database.read() as connection:
                now, unfinished = self._services.now(), jobs.unfinished(connection)
                rests = cooldowns.latest_of_all(connection)
            cooldown = self._cooldown(rests, now)
            ours = self._ours(unfinished)
            progress(max(self._jobs - self._unadmitted - len(ours), 0), self._jobs)
            if cooldown and (ours or self._waiting) and _lasts_too_long(cooldown):
                return Outcome(Reason.COOLING_DOWN, cooldown.detail)
            idle = ours.difference(*self._running.values())
            due = dispatch.take_due(self._services, idle) if idle else []
            if self._waiting and not cooldown and self._has_room(len(unfinished)):
                outcome, admitted = self._admit()
                if outcome.reason not in (Reason.OK, Reason.CEILING_REACHED, Reason.COOLING_DOWN):
                    if not ours:
                        return outcome
                    self._wait()
                due += admitted
            elif self._waiting and not ours and not cooldown:
                self._cancel_unclaimed(ours=False)
            elif not self._waiting and not ours:
                return self._admit()[0]  # jobs that met a gate on their way went back unfinished
            for ids in dispatch.messages(due):
                work = self._pool.submit(translation_jobs.work, self._services, ids, self._wanted)
                self._running[work] = ids
            if not (due and self._waiting and self._has_room(len(unfinished) + len(due))):
                self._wait()

    def _cooldown(self, rests: Mapping[str, Cooldown], now: datetime) -> Cooldown | None:
        """Return what to wait for. Leave out a paused language, or one whose own engine is down."""
        active = {name: rest for name, rest in rests.items() if rest.active(now)}
        engines = {}
        for code, its in self._resolved.assigned.items():
            if pause := rests.get(its.paused_as):
                self._leave_out(code, pause.detail)
            if code not in self._left_out:
                engines[code] = its.engine.name
        has_several = len(set(engines.values())) > 1
        for code, name in engines.items():
            if has_several and name in active and _lasts_too_long(active[name]):
                self._leave_out(code, active[name].detail)
        needed = [name for code, name in engines.items() if code not in self._left_out]
        if self._resolved.judge:
            needed.append(JUDGE)
        return next((active[name] for name in needed if name in active), None)

    def _has_room(self, in_flight: int) -> bool:
        """Whether more jobs fit. With no job in flight, the gates name why they cannot."""
        wanted = len(self._waiting[0][1]) if self._running else 1
        return not in_flight or has_room(self._settings, in_flight, wanted)

    def _admit(self) -> tuple[Outcome, Sequence[jobs.Job]]:
        """Make the next jobs. Settings are read afresh, so a change counts in mid-run."""
        try:
            stored = tick.read_settings(self._services)
        except InvalidSetting as problem:
            return Outcome(Reason.INVALID_SETTINGS, str(problem)), []
        self._settings = stored.in_languages(lambda _: self._settings.targets)
        language, ids = self._waiting[0] if self._waiting else ("", [])
        window = [Candidate(id_, (language,)) for id_ in ids]
        outcome, admitted = tick.admit(self._services, self._settings, window, sending=True)
        self._unadmitted -= len(outcome.selected)
        del ids[: len(outcome.selected)]
        if outcome.selected and not ids:
            self._waiting.popleft()
        return outcome, admitted

    def _wait(self) -> None:
        with self._services.database.turn.given_up():
            if not self._running:
                self._services.sleep(LOOK_EVERY)
            done, _ = wait(self._running, LOOK_WHILE_WORKING.total_seconds(), FIRST_COMPLETED)
        for future in done:
            del self._running[future]
            future.result()

    def _cancel_unclaimed(self, *, ours: bool) -> None:
        """Cancel the jobs that nobody is left to do, or they would hold their slots for ever."""
        with self._services.database.write(Topic.TRANSLATION) as connection:
            now = self._services.now()
            if not heartbeats.alive(connection, now):
                # Another run's job is abandoned only once it is overdue.
                overdue = jobs.due(connection, now)
                idle = [
                    job
                    for job in jobs.unfinished(connection)
                    if job.id in overdue or (ours and not job.token)
                ]
                own = self._ours(idle)
                jobs.cancel(connection, [job for job in idle if (job.id in own) == ours])

    def _ours(self, among: Sequence[jobs.Job]) -> set[int]:
        ids, languages = self._ids, self._settings.targets
        return {job.id for job in among if job.resource_id in ids and job.language in languages}


def _lasts_too_long(cooldown: Cooldown) -> bool:
    return cooldown.until - cooldown.since > PATIENCE.get(cooldown.cause, timedelta())
