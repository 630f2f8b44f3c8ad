"""Makes single calls to the engine, within the switches, the cooldowns and the budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NoReturn

import structlog
from sqlalchemy import Connection

from domain.backoff import Cause, Cooldown
from domain.errors import (
    InputError,
    ProbeFailed,
    ProviderError,
    Refused,
    Unavailable,
    Unreachable,
    UnsupportedLanguage,
)
from domain.settings import SweepSettings
from domain.sweep.engine import Engine, Segment
from domain.sweep.probe import Answers, fault_in, probes
from domain.sweep.tick import ENGINE_COOLDOWN, LONG_OUTAGE, PROBE_AGAIN
from trueup.app.leases import Lease
from trueup.app.services import Services
from trueup.ledger import cooldowns, counters
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic, lock_calls_too
from trueup.ledger.translation import budget, jobs, sweep_record
from trueup.ledger.translation.memory import Memory

log = structlog.get_logger()

# A cooldown this short is slept through: handing the jobs back would waste more of the rate limit.
SHORT_COOLDOWN = timedelta(seconds=2)
MOST_SLEEPS = 50
LOOK_AGAIN = timedelta(milliseconds=50)  # for an answer that another job is paying for
LOOKS = 20  # between two checks that the waiting jobs are still wanted


class Interrupted(Exception):
    """No more calls for these jobs. They resume `until` then, or else go back to the backlog."""

    def __init__(self, until: datetime | None = None) -> None:
        self.until = until


class TextsMayBeTheCause(Exception):
    """A call failed with `error`, and only a probe can tell whether the engine is down."""

    def __init__(self, error: ProviderError) -> None:
        self.error = error


@dataclass
class Calls:
    """The calls for the jobs of one lease or, with none, for a sample that a person waits for."""

    services: Services
    engine: Engine
    memory: Memory
    lease: Lease | None
    _sleeps: int = 0
    _reserved_at: datetime = field(init=False)

    @property
    def token(self) -> str:
        return self.lease.token if self.lease else ""

    def reserve(self, segments: Sequence[Segment], *, probing: bool = False) -> Sequence[Segment]:
        """Wait until a call may be made, and return the segments that it may carry.

        They are counted against the budget, and claimed so that nobody else pays for them too.
        """
        while True:
            with self.services.database.write(Topic.CALLS) as connection:
                now = self._reserved_at = self.services.now()
                settings = self._settings_to_go_on(connection, now)
                cooldown = self._cooldown(connection, now, probing=probing)
                if cooldown is None:
                    sending = wanted = (
                        segments if probing else self.memory.unclaimed(connection, segments, now)
                    )
                    if self.engine.paid:
                        limit, uptime = settings.daily_characters, self.services.uptime()
                        sending = budget.reserve(connection, wanted, limit, now, uptime)
                    self.memory.claim(connection, () if probing else sending, self.token)
                    break
                if not cooldown.active(now):  # the other workers wait while this one probes
                    error = ProbeFailed(cooldown.detail)
                    cooldowns.extend(connection, cooldown.provider, error, PROBE_AGAIN, now)
            if cooldown.active(now):
                self._wait_out(cooldown, now)
            else:
                self._resume(cooldown)
        if wanted and not sending:
            raise Interrupted
        return sending

    def send(self, reserved: Sequence[Segment]) -> Answers:
        """Make the call. A failure that is the engine's own starts a cooldown, and gives nothing.

        Raises TextsMayBeTheCause for any other. After answers, call `note_answered`.
        """
        engine, target = self.engine, self.memory.target
        try:
            with self.services.database.turn.given_up():
                with self.services.preparing(self.memory.model):
                    engine.prepare(target)
                return dict(zip(reserved, engine.translate(reserved, target), strict=True))
        except InputError as error:
            self._pause_language(str(error))
        except ProviderError as error:
            doubtful = self._note_failure(reserved, error)
            if isinstance(error, UnsupportedLanguage):
                self._pause_language(str(error))
            if doubtful:
                raise TextsMayBeTheCause(error) from None
            return {}

    def unclaimed(self, segments: Sequence[Segment]) -> list[Segment]:
        with self.services.database.read() as connection:
            return self.memory.unclaimed(connection, segments, self.services.now())

    def wait_for_answer(self, claimed: Segment) -> None:
        """Wait a while for the job that has claimed this segment. It takes no lock."""
        for _ in range(LOOKS):
            with self.services.database.read() as connection:
                if not self.memory.is_claimed(connection, claimed, self.services.now()):
                    return
            self._sleep(LOOK_AGAIN)
        with self.services.database.read() as connection:
            self._settings_to_go_on(connection, self.services.now())

    def note_answered(self, connection: Connection, answers: Answers) -> None:
        name, sent = self.engine.name, characters(list(answers))
        cooldowns.note_success(connection, name, self.services.now())
        counters.add_all(
            connection,
            counters.increment("provider_calls", provider=name, result="ok"),
            counters.increment("translation_characters", sent, engine=name, origin="engine"),
        )
        self.services.characters_sent += sent
        self._sleeps = 0

    def probe(self) -> None:
        """Return if the engine can translate easy texts. Else pause it, and raise Interrupted."""
        if self.engine.drafts:  # a small model may fail any text, and a person reads them all
            return
        try:
            answers = self.send(self.reserve(self._probes(), probing=True))
        except TextsMayBeTheCause as failure:
            self._probe_failed(failure.error)
        if not answers:
            raise Interrupted(self.services.now())
        with self.services.database.write(Topic.CALLS) as connection:
            self.note_answered(connection, answers)
        if fault := self._fault_in(answers):
            self._pause_language(f"{self.memory.model} {fault}")

    @property
    def _paused_as(self) -> str:
        """The provider whose cooldown a failed probe starts."""
        return cooldowns.of_language(self.memory.target.language)

    def _probes(self) -> Sequence[Segment]:
        return probes(self.memory.target)

    def _fault_in(self, answers: Answers) -> str | None:
        return fault_in(answers, self.memory.target)

    def _settings_to_go_on(self, connection: Connection, now: datetime) -> SweepSettings:
        if self.services.stopping.is_set():
            raise Interrupted(now)
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
        is_wanted = not self.lease or jobs.any_wanted(connection, self.lease.ids, self.token)
        if problems or not (settings.translations_enabled and is_wanted):
            raise Interrupted
        return settings

    def _cooldown(self, connection: Connection, now: datetime, *, probing: bool) -> Cooldown | None:
        """Return what forbids a call. After a failed probe, only a probe that passes ends it."""
        for cooldown in cooldowns.among(connection, [self.engine.name, self._paused_as]):
            if not probing if cooldown.cause is Cause.PROBE_FAILED else cooldown.active(now):
                return cooldown
        return None

    def _wait_out(self, cooldown: Cooldown, now: datetime) -> None:
        if cooldown.cause.needs_person or cooldown.provider != self.engine.name:
            raise Interrupted  # waiting jobs would hold slots that others could use
        self._sleeps += 1
        if cooldown.until - now > SHORT_COOLDOWN or self._sleeps > MOST_SLEEPS:
            raise Interrupted(cooldown.until)
        self._sleep(cooldown.until - now)

    def _sleep(self, duration: timedelta) -> None:
        with self.services.database.turn.given_up():
            self.services.sleep(duration)

    def _resume(self, pause: Cooldown) -> None:
        self.probe()
        with self.services.database.write(Topic.TRANSLATION) as connection:
            lock_calls_too(connection)
            cooldowns.end(connection, pause.provider)
            if pause.provider != self.engine.name:
                sweep_record.set_recheck(connection, self.memory.target.language, wanted=True)

    def _pause_language(self, why: str) -> NoReturn:
        language = self.memory.target.language
        log.warning("engine.paused", language=language, error=why)
        with self.services.database.write(Topic.CALLS) as connection:
            provider, now = self._paused_as, self.services.now()
            cooldowns.extend(connection, provider, ProbeFailed(why), PROBE_AGAIN, now)
        raise Interrupted

    def _probe_failed(self, error: ProviderError) -> NoReturn:
        if isinstance(error, Refused):
            self._pause_language(str(error))
        # While failed calls may be billed, only probes are sent.
        error = ProbeFailed(str(error)) if error.maybe_billed else error
        with self.services.database.write(Topic.CALLS) as connection:
            name, now = self.engine.name, self.services.now()
            cooldown = cooldowns.extend(connection, name, error, ENGINE_COOLDOWN, now)
        raise Interrupted(cooldown.until)

    def _note_failure(self, sent: Sequence[Segment], error: ProviderError) -> bool:
        """Record a failed call, and return whether one of its texts may be the cause."""
        engine = self.engine
        result = "refused" if isinstance(error, Refused) else Cause.of(error)
        log.info("engine.call_failed", engine=engine.name, result=result, error=str(error))
        with self.services.database.write(Topic.CALLS) as connection:
            now, before = self.services.now(), cooldowns.latest(connection, engine.name)
            self.memory.release(connection, sent, self.token)
            counters.add(connection, "provider_calls", provider=engine.name, result=result)
            if engine.paid and not error.maybe_billed:
                budget.refund(connection, characters(sent), self._reserved_at)
            doubtful = isinstance(error, Refused | Unavailable)
            if isinstance(error, Unreachable):  # though a firewall may turn one text away for ever
                doubtful = before is not None and now - before.since > LONG_OUTAGE
            if not doubtful:
                cooldowns.extend(connection, engine.name, error, ENGINE_COOLDOWN, now)
        return doubtful


def characters(segments: Sequence[Segment]) -> int:
    return sum(len(segment.text) for segment in segments)
