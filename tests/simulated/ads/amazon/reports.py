"""What both of the simulated Amazon's reporting APIs make, and how both refuse."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NoReturn

from flask import abort

from domain.spend.values import CampaignDay, Part, Span
from tests.simulated.ads.advertiser import Advertiser
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.network import as_json


@dataclass
class MadeReport:
    id: str
    parts: list[Part]
    span: Span
    asked: dict[str, Any]
    created_at: datetime
    ready_at: datetime
    revisions: Counter[date]
    fate: Fault | None
    deleted: bool = False

    @property
    def part(self) -> Part:
        return self.parts[0]

    def status(self, now: datetime) -> str:
        if self.deleted:
            return "DELETED"
        if now < self.ready_at or self.fate is Fault.STALL:
            return "PENDING" if now - self.created_at < timedelta(hours=1) else "PROCESSING"
        return "FAILED" if self.fate in (Fault.FAIL, Fault.TOO_LARGE) else "COMPLETED"

    def rows(self, advertiser: Advertiser) -> Iterator[CampaignDay]:
        """Yield the days that had ended when it was made, as they were then."""
        for part in () if self.fate is Fault.EMPTY else self.parts:
            account = advertiser.account(part.account_id)
            ended = [day for day in self.span if account and account.end_of(day) <= self.created_at]
            for day in ended:
                for number, row in enumerate(advertiser.rows(part, day, self.revisions[day])):
                    if self.fate is Fault.NO_COST and number == 0:
                        row = row._replace(cost_micros=None)
                        yield CampaignDay(
                            part, day, "7", "Idle", "PAUSED", row.currency, None, 0, 0, 0, 0
                        )
                    yield row


def refuse(status: int, detail: str) -> NoReturn:
    abort(as_json({"code": str(status), "detail": detail}, status))
