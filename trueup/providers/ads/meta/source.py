"""Meta Ads as an `AdSource`: a plain call where that will do, and a job for a large range."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from urllib.parse import quote

import msgspec

from domain.errors import ProviderError, Refused
from domain.spend.source import (
    AccountListing,
    AccountRefused,
    AdSource,
    ReportLost,
    ReportRequest,
    Rows,
    Started,
    StartTooOld,
    TooLarge,
)
from trueup.providers.ads.meta import ad_accounts, insights
from trueup.providers.ads.meta.session import MetaError, MetaSession, meaning
from trueup.providers.registry import Variables

LONGEST_PLAIN_CALL = 31  # days, which covers the nightly and a month's close


class _Accepted(msgspec.Struct):
    report_run_id: int | str


class _AsyncJob(msgspec.Struct):
    async_status: str
    async_percent_completion: float | None = None
    error_code: int | None = None
    error_subcode: int | None = None
    error_message: str | None = None


class MetaAds(AdSource):
    def __init__(self, variables: Variables, now: Callable[[], datetime]) -> None:
        self._session, self._now = MetaSession(variables), now

    def accounts(self) -> AccountListing:
        return ad_accounts.listing(self._session, self._now().date())

    def start(self, request: ReportRequest) -> Started | Rows:
        session, at = self._session, self._now()
        path, query = insights.path(request), insights.campaigns_query(request.span)
        with self._within_retention(request):
            if len(request.span) <= LONGEST_PLAIN_CALL:
                with suppress(TooLarge):
                    return self._rows(request, self._insights(path, query))
            del query["limit"]  # the pages of a job are sized when they are read
            accepted = session.read(session.post(path, query), _Accepted)
            return Started(quote(str(accepted.report_run_id), safe=""), at)

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        try:
            job = self._session.read(self._session.get(remote_id, {}), _AsyncJob)
        except AccountRefused as error:  # asking again shows whether the job or the access is gone
            raise ReportLost(str(error)) from None
        match job.async_status:
            case "Job Completed" if job.async_percent_completion in (100, None):
                path, query = f"{remote_id}/insights", {"limit": insights.PAGE_SIZE}
                return self._rows(request, self._insights(path, query))
            case "Job Skipped":
                raise ReportLost("Meta Ads skipped the job")
            case "Job Failed":
                with self._within_retention(request):
                    raise self._why_failed(job)
        return None

    def _insights(self, path: str, query: Mapping[str, object]) -> Iterator[insights.Insight]:
        """Fetch the first page now, so that a refusal comes before any row is read."""
        return self._session.items(path, query, insights.Insight, self._session.get(path, query))

    def _rows(self, request: ReportRequest, campaigns: Iterator[insights.Insight]) -> Rows:
        """Yield the account's own totals, and then the campaigns."""
        with self._within_retention(request):
            for row in self._insights(insights.path(request), insights.totals_query(request.span)):
                if row.spend is not None:
                    yield insights.figures(row, request, total=True)
            for row in campaigns:
                yield insights.figures(row, request, total=False)

    def _why_failed(self, job: _AsyncJob) -> ProviderError:
        if not job.error_code:
            return TooLarge("Meta Ads failed the job without a reason, as it does with large ones")
        error = MetaError(job.error_code, job.error_subcode, job.error_message)
        meant = meaning(error, self._session.account)
        # Looking at the same job later would never help.
        return meant if isinstance(meant, Refused) else ReportLost(str(meant))

    @contextmanager
    def _within_retention(self, request: ReportRequest) -> Iterator[None]:
        try:
            yield
        except StartTooOld as refusal:
            raise refusal.of(request, self._now()) from None
