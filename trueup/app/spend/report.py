"""A report's life in short steps: request it, poll it, and store it when it is ready."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog
from sqlalchemy import ColumnElement, Connection

from domain.backoff import MAX_ATTEMPTS, Cooldown
from domain.errors import InputError, NeedsPerson, ProviderError, Refused
from domain.spend.pacing import QUEUE_WAIT, REPORT_TIME_LIMIT, RETRY, after_setback, next_poll
from domain.spend.source import (
    AccountRefused,
    AdSource,
    PastRetention,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    StartTooOld,
    TooLarge,
)
from domain.spend.values import DAY, PartState, ReportState, Span, SpendReport, label
from trueup.app.leases import Lease
from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.app.spend.sources import cooldown_over, note_call, source
from trueup.ledger import claims, cooldowns, counters
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, overview, reports, store
from trueup.ledger.spend.staging import staged
from trueup.ledger.spend.tables import spend_reports

log = structlog.get_logger()

# With these, the next step asks the network for a new report.
AFRESH = {"state": ReportState.WAITING, "remote_id": None}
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
                self._failed(connection, error)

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
            self._poll_later(timedelta(), state=ReportState.GENERATING, **asked)

    def _poll(self, remote_id: str, requested_at: datetime) -> None:
        rows = self.source.poll(self.request, remote_id)
        waited = abs(self.services.now() - requested_at)
        if rows is not None:
            self._store(rows, requested_at)
        elif waited >= REPORT_TIME_LIMIT:
            self._give_up(f"{label(self.report.network)} did not finish it in 3 hours")
        else:
            self._poll_later(waited)

    def _poll_later(self, waited: timedelta, **changes: object) -> None:
        with self.lease.writing() as connection:
            self._note_call(connection)
            self._again(connection, next_poll(waited), **changes)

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
                self._note_call(connection)
                if gaps:
                    self._finish(connection, ReportState.FAILED, gaps[0])
                else:
                    seconds = (now - requested_at).total_seconds()
                    counters.observe(connection, "spend_report_seconds", abs(seconds))
                    self._finish(connection, ReportState.STORED)

    def _give_up(self, why: str) -> None:
        if self.report.remote_id:
            with suppress(ProviderError):
                self.source.cancel(self.request, self.report.remote_id)
        with self.lease.writing() as connection:
            self._finish(connection, ReportState.FAILED, why)

    def _failed(self, connection: Connection, error: ProviderError) -> None:
        """Split the report, try it again or end it. The first case that fits decides."""
        report, request, said, now = self.report, self.request, str(error), self.services.now()
        cooldown = self._note_call(connection, error)
        wait = after_setback(report, cooldown, now) if cooldown else None
        refusals = report.refusals + 1
        barred = isinstance(error, AccountRefused) and self._may_be_barred(connection)
        match error:
            case TooLarge() if len(request.span) > 1:
                reports.split(connection, report, request.halves_by_day(), now)
            case _ if wait is not None:
                self._again(connection, wait, setbacks=report.setbacks + 1, error=said)
            case PastRetention():
                self._clamp(connection, error)
            case StartTooOld():
                self._clamp(connection, error.of(request, now))
            case TooLarge() | AccountRefused() if len(request.accounts) > 1:
                reports.split(connection, report, request.halves_by_account(), now)
            case _ if (barred or isinstance(error, ReportLost)) and refusals < MAX_ATTEMPTS:
                self._again(
                    connection, RETRY.after(refusals), refusals=refusals, error=said, **AFRESH
                )
            case _ if barred:
                store.mark(connection, report.parts, report.span, PartState.UNAVAILABLE, now)
                self._finish(connection, ReportState.UNAVAILABLE, said)
            case Refused() | ReportLost():
                self._finish(connection, ReportState.FAILED, said)
            case _ if cooldown or report.attempts >= MAX_ATTEMPTS:
                self._finish(connection, ReportState.FAILED, said)
            case _:
                wait = RETRY.after(report.attempts)
                self._again(connection, wait, attempts=report.attempts, error=said)

    def _may_be_barred(self, connection: Connection) -> bool:
        """Whether the account may simply have no right to this part. If it is in use, it has."""
        part, account = self.request.part, self.request.account
        optional = len(self.request.parts) == 1 and part not in account.required_parts
        return optional and not store.in_use(connection, part, self.services.now())

    def _clamp(self, connection: Connection, refusal: PastRetention) -> None:
        """Mark the days that are no longer kept as lost, and ask for any that are left."""
        span, first = self.report.span, refusal.first_day
        gone = Span(span.first, min(span.last, first - DAY))
        store.mark(connection, self.report.parts, gone, PartState.LOST, self.services.now())
        if span.first < first <= span.last:
            self._again(connection, timedelta(), first_day=first, **AFRESH)
        else:
            state = ReportState.LOST if first > span.last else ReportState.FAILED
            self._finish(connection, state, str(refusal))

    def _note_call(
        self, connection: Connection, error: ProviderError | None = None
    ) -> Cooldown | None:
        report = self.report
        return note_call(connection, report.network, report.account_ids, error, self.services.now())

    def _again(self, connection: Connection, wait: timedelta, **changes: object) -> None:
        """Hand the report back. The watchdog sends the follow-up when `wait` is over."""
        clean = {"attempts": 0, "setbacks": 0, "error": None}
        follow_up = claims.waiting(self.services.now() + wait)
        reports.update(connection, self.report.id, **clean | follow_up | changes)

    def _finish(self, connection: Connection, state: ReportState, error: str | None = None) -> None:
        report, now = self.report, self.services.now()
        reports.finish(connection, report.id, state, now, error)
        overview.forget_asked(connection, report.network, now, report.span)
        (log.warning if error else log.info)(
            "spend.report",
            outcome=state.value,
            network=report.network,
            profile=",".join(report.account_ids),
            ad_product=",".join(dict.fromkeys(part.name for part in report.parts)),
            days=str(report.span),
            error=error,
        )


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
