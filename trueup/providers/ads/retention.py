"""What it means when a network refuses a range for starting too early."""

from datetime import datetime

from domain.errors import Refused
from domain.spend.source import PastRetention, ReportRequest
from domain.spend.values import DAY


class StartTooOld(Refused):
    """The network does not say which day is the first that it keeps."""

    def of(self, request: ReportRequest, now: datetime) -> PastRetention:
        oldest = request.account.today(now) - request.account.parts[0].kept_days * DAY
        return PastRetention(max(oldest, request.span.first + DAY))
