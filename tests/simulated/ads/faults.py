"""The ways in which a simulated network can be told to misbehave."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from math import inf
from threading import Lock

from domain.spend.values import Part, Span


class Fault(Enum):
    # On a request for a report.
    THROTTLE = auto()  # the whole client, with the rule's `retry_after` if the network has one
    THROTTLE_ACCOUNT = auto()
    OUTAGE = auto()
    PROXY = auto()  # 403, as a web page
    NO_ACCESS = auto()  # this account is refused, and no new token mends that
    REFUSE = auto()  # this part is refused, as for an Amazon seller without Brand Registry
    TOO_LARGE = auto()
    LOSE_REPLY = auto()  # the report is made, and the answer is a gateway's error
    # On the report that is made.
    STALL = auto()
    FAIL = auto()  # for good, in the network's own words
    EMPTY = auto()
    NO_COST = auto()  # for each day's first campaign, and for an idle one that is added
    # On a poll or a download.
    THROTTLE_POLL = auto()
    REFUSE_POLL = auto()
    CUT_OFF = auto()


@dataclass
class Rule:
    fault: Fault
    times: float
    product: str | None
    account_id: str | None
    day: date | None
    retry_after: int | None

    def matches(self, part: Part, span: Span) -> bool:
        return (
            self.times > 0
            and self.product in (None, part.name)
            and self.account_id in (None, part.account_id)
            and (self.day is None or self.day in span)
        )


class Faults:
    def __init__(self) -> None:
        self._rules: list[Rule] = []
        self._counting = Lock()

    def add(
        self,
        fault: Fault,
        *,
        times: float = inf,
        product: str | None = None,
        account_id: str | None = None,
        day: date | None = None,
        retry_after: int | None = None,
    ) -> None:
        """Strike every call that matches, or only the next `times` of them."""
        self._rules.append(Rule(fault, times, product, account_id, day, retry_after))

    def clear(self) -> None:
        self._rules = []

    def strike(self, fault: Fault, parts: Part | Sequence[Part], span: Span) -> Rule | None:
        """Return the rule, and count it, if one has this fault for any of the parts."""
        among = [parts] if isinstance(parts, Part) else parts
        with self._counting:
            for rule in self._rules:
                if rule.fault is fault and any(rule.matches(part, span) for part in among):
                    rule.times -= 1
                    return rule
        return None
