"""What becomes of a report after a step: it waits, is split, or ends."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import structlog
from sqlalchemy import Connection

from domain.backoff import MAX_ATTEMPTS
from domain.errors import ProviderError, Refused
from domain.spend.pacing import RETRY, after_setback
from domain.spend.source import (
    AccountRefused,
    PastRetention,
    ReportLost,
    ReportRequest,
    StartTooOld,
    TooLarge,
)
from domain.spend.values import DAY, PartState, ReportState, Span, SpendReport
from trueup.app.spend.sources import note_call
from trueup.ledger import claims
from trueup.ledger.spend import overview, reports, store

log = structlog.get_logger()

# With these, the next step asks the network for a new report.
AFRESH = {"state": ReportState.WAITING, "remote_id": None}


@dataclass(frozen=True)
class StepOutcome:
    """Use it inside the lease's write."""

    connection: Connection
    report: SpendReport
    request: ReportRequest
    now: datetime

    def call_worked(self) -> Self:
        note_call(self.connection, self.report.network, self.report.account_ids, None, self.now)
        return self

    def failed_call(self, error: ProviderError) -> None:
        """Split the report, try it again or end it. The first case that fits decides."""
        report, request, said = self.report, self.request, str(error)
        cooldown = note_call(self.connection, report.network, report.account_ids, error, self.now)
        wait = after_setback(report, cooldown, self.now) if cooldown else None
        repeated = report.refusals + 1 >= MAX_ATTEMPTS
        match error:
            case TooLarge() if len(request.span) > 1:
                reports.split(self.connection, report, request.halves_by_day(), self.now)
            case _ if wait is not None:
                self.again(wait, setbacks=report.setbacks + 1, error=said)
            case PastRetention():
                self._clamp(error)
            case StartTooOld():
                self._clamp(error.of(request, self.now))
            case TooLarge() | AccountRefused() if len(request.accounts) > 1:
                reports.split(self.connection, report, request.halves_by_account(), self.now)
            case AccountRefused() if self._may_be_barred() and repeated:
                self._mark(report.span, PartState.UNAVAILABLE)
                self.finish(ReportState.UNAVAILABLE, said)
            case AccountRefused() if self._may_be_barred():
                self._ask_again(said)
            case ReportLost() if not repeated:
                self._ask_again(said)
            case Refused() | ReportLost():
                self.finish(ReportState.FAILED, said)
            case _ if cooldown or report.attempts >= MAX_ATTEMPTS:
                self.finish(ReportState.FAILED, said)
            case _:
                self.again(RETRY.after(report.attempts), attempts=report.attempts, error=said)

    def again(self, wait: timedelta, **changes: object) -> None:
        """Hand the report back. The watchdog sends the follow-up when `wait` is over."""
        clean = {"attempts": 0, "setbacks": 0, "error": None}
        follow_up = claims.waiting(self.now + wait)
        reports.update(self.connection, self.report.id, **clean | follow_up | changes)

    def finish(self, state: ReportState, error: str | None = None) -> None:
        connection, report = self.connection, self.report
        reports.finish(connection, report.id, state, self.now, error)
        overview.forget_asked(connection, report.network, self.now, report.span)
        (log.warning if error else log.info)(
            "spend.report",
            outcome=state.value,
            network=report.network,
            profile=",".join(report.account_ids),
            ad_product=",".join(dict.fromkeys(part.name for part in report.parts)),
            days=str(report.span),
            error=error,
        )

    def _may_be_barred(self) -> bool:
        """Whether the account may simply have no right to this part. If it is in use, it has."""
        part, account = self.request.part, self.request.account
        optional = len(self.request.parts) == 1 and part not in account.required_parts
        return optional and not store.in_use(self.connection, part, self.now)

    def _ask_again(self, error: str) -> None:
        refusals = self.report.refusals + 1
        self.again(RETRY.after(refusals), refusals=refusals, error=error, **AFRESH)

    def _clamp(self, refusal: PastRetention) -> None:
        """Mark the days that are no longer kept as lost, and ask for any that are left."""
        span = self.report.span
        self._mark(Span(span.first, min(span.last, refusal.first_day - DAY)), PartState.LOST)
        if span.first < refusal.first_day <= span.last:
            self.again(timedelta(), first_day=refusal.first_day, **AFRESH)
        else:
            lost = refusal.first_day > span.last
            self.finish(ReportState.LOST if lost else ReportState.FAILED, str(refusal))

    def _mark(self, span: Span, coverage: PartState) -> None:
        for part in self.report.parts:
            store.mark(self.connection, part, span, coverage, self.now)
