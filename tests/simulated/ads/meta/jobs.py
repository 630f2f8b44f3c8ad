"""A job that makes insights in the background."""

from dataclasses import dataclass
from datetime import datetime

from tests.simulated.ads.faults import Fault
from tests.simulated.ads.meta.insights import Query, Values

FAILURES = {Fault.FAIL: (2, 1504041), Fault.TOO_LARGE: (100, 1487534)}


@dataclass
class Job:
    id: str
    query: Query
    ready_at: datetime
    fate: Fault | None
    skipped: bool

    def is_ready(self, now: datetime) -> bool:
        return not (self.fate or self.skipped) and now >= self.ready_at

    def described(self, now: datetime) -> Values:
        """As real jobs sometimes do, it shows 100% while it is still running."""
        about: Values = {"id": self.id, "async_percent_completion": 100}
        if self.fate in FAILURES:
            code, subcode = FAILURES[self.fate]
            failure = {"error_code": code, "error_subcode": subcode, "error_message": "Simulated"}
            return about | failure | {"async_status": "Job Failed"}
        state = "Skipped" if self.skipped else "Completed" if self.is_ready(now) else "Running"
        return about | {"async_status": f"Job {state}"}
