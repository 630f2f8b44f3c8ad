"""A report's life in short steps: request it, poll it, and store it when it is ready."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection

from domain.backoff import MAX_ATTEMPTS
from domain.errors import InputError, NeedsPerson, ProviderError
from domain.spend.pacing import QUEUE_WAIT, REPORT_TIME_LIMIT, next_poll
from domain.spend.source import AdSource, ReportRequest, Rows, Started
from domain.spend.values import ReportState, SpendReport, label
from trueup.app.leases import Lease
from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.app.spend.outcomes import StepOutcome
from trueup.app.spend.sources import cooldown_over, source
from trueup.ledger import claims, cooldowns, counters
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, reports, store
from trueup.ledger.spend.staging import staged
from trueup.ledger.spend.tables import spend_reports

# SQLite's other writers look at its lock ten times a second, and must get their turn.
BETWEEN_WRITES = timedelta(seconds=0.15)


def advance(services: Services, report_id: int) -> None:
    lease, now = Lease(services, Topic.SPEND, spend_reports, [report_id]), services.now()
    with services.database.read() as connection:
        # Busy workers get many copies of a message, which must not all queue for the lock.
        if not reports.is_free(connection, report_id, now):
            return
    with services.database.write(Topic.SPEND) as connection:
        report = reports.claim(connection, report_id, lease.token, now)
        if report is None:
            return
        if until := _held_back_until(connection, services, report, now):
            claims.release(connection, spend_reports, [report_id], lease.token, until, failed=False)
            return
        known = {each.id: each for each in accounts.read(connection, report.network)}
    request = ReportRequest(
        report.parts, report.span, tuple(known[id] for id in report.account_ids)
    )
    with lease.renewing():
        _Step(services, report, request, lease).take()


def _held_back_until(
    connection: Connection, services: Services, report: SpendReport, now: datetime
) -> datetime | None:
    """Return when to look again, if the report must not call its network now."""
    if report.network not in services.ad_networks:
        return now  # another worker may have the credentials
    if cooldown := cooldown_over(connection, report.network, report.account_ids, now):
        # The watchdog holds back a whole network's reports, whose pause may be lifted early.
        return now if cooldown.provider == report.network else cooldown.until
    if report.state is ReportState.WAITING:
        with suppress(InputError):  # the step itself reports it
            if most := source(services, report.network).most_running:
                running, waiting = reports.ahead_of(connection, report)
                if len(running) >= most:
                    return max(min(running), now + QUEUE_WAIT * (1 + waiting))
    return None


@dataclass(frozen=True)
class _Step:
    services: Services
    report: SpendReport
    request: ReportRequest
    lease: Lease

    @property
    def source(self) -> AdSource:
        try:
            return source(self.services, self.report.network)
        except InputError as error:
            raise NeedsPerson(str(error)) from None

    def take(self) -> None:
        report = self.report
        try:
            if report.attempts > MAX_ATTEMPTS:
                self._give_up("its worker stopped on every try")
            elif report.remote_id and report.requested_at:
                self._poll(report.remote_id, report.requested_at)
            else:
                self._start()
        except ProviderError as error:
            with self.lease.writing() as connection:
                self._outcome(connection).failed_call(error)

    def _start(self) -> None:
        asked_at = self.services.now()
        if asked_at < self.request.ended_at:
            self._give_up("its days have not ended: the clock was wrong")
            return
        answer = self.source.start(self.request)
        if not isinstance(answer, Started):
            self._store(answer, asked_at)
        elif answer.at < self.request.ended_at:
            raise ProviderError("the same report is being generated from before the day ended")
        else:
            asked = {"remote_id": answer.remote_id, "requested_at": answer.at}
            with self.lease.writing() as connection:
                outcome = self._outcome(connection).call_worked()
                outcome.again(next_poll(timedelta()), state=ReportState.GENERATING, **asked)

    def _poll(self, remote_id: str, requested_at: datetime) -> None:
        rows = self.source.poll(self.request, remote_id)
        waited = abs(self.services.now() - requested_at)
        if rows is not None:
            self._store(rows, requested_at)
        elif waited >= REPORT_TIME_LIMIT:
            self._give_up(f"{label(self.report.network)} did not finish it in 3 hours")
        else:
            with self.lease.writing() as connection:
                self._outcome(connection).call_worked().again(next_poll(waited))

    def _store(self, rows: Rows, requested_at: datetime) -> None:
        gaps = []
        with staged(rows, self.request) as checked:
            now = self.services.now()
            *earlier, last = checked.pieces()
            for piece in earlier:
                with self.lease.writing() as connection:
                    gaps += store.store(connection, checked, piece, requested_at, now)
                self.services.sleep(BETWEEN_WRITES)
            with self.lease.writing() as connection:
                gaps += store.store(connection, checked, last, requested_at, now)
                found = {"row_count": checked.row_count, "requested_at": requested_at}
                reports.update(connection, self.report.id, **found)
                outcome = self._outcome(connection).call_worked()
                if gaps:
                    outcome.finish(ReportState.FAILED, gaps[0])
                else:
                    seconds = (now - requested_at).total_seconds()
                    counters.observe(connection, "spend_report_seconds", abs(seconds))
                    outcome.finish(ReportState.STORED)

    def _give_up(self, why: str) -> None:
        if self.report.remote_id:
            with suppress(ProviderError):
                self.source.cancel(self.request, self.report.remote_id)
        with self.lease.writing() as connection:
            self._outcome(connection).finish(ReportState.FAILED, why)

    def _outcome(self, connection: Connection) -> StepOutcome:
        return StepOutcome(connection, self.report, self.request, self.services.now())


def on_start(services: Services) -> None:
    """The scheduler makes up no missed slot, and a new install should not wait for the hour."""
    services.messages.send(ActorName.SPEND_PASS)


def watch(services: Services) -> None:
    if services.ad_networks and services.messages.reach_workers:
        for report_id in take_due(services):
            services.messages.send(ActorName.SPEND_REPORT, report_id)


def take_due(services: Services, *among: ColumnElement[bool]) -> list[int]:
    """Return the reports whose next step is due, oldest first, on networks that may be called."""
    now = services.now()
    with services.database.read() as connection:
        if not claims.any_due(connection, spend_reports, now):
            return []
        names = [
            each for each in services.ad_networks if not cooldowns.active(connection, each, now)
        ]
    if not names:
        return []
    with services.database.write(Topic.SPEND) as connection:
        awake = spend_reports.c.network.in_(names)
        return [row.id for row in claims.take_due(connection, spend_reports, now, awake, *among)]
