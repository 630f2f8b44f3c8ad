"""What every simulated ad network has."""

import json
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import ClassVar

import pendulum
from flask import Response, abort, request

from domain.spend.accounts import AdAccount
from domain.spend.source import SIMULATED_HEADER
from domain.spend.values import Part, Span
from tests.simulated.ads.advertiser import Advertiser
from tests.simulated.ads.faults import Fault, Faults
from tests.simulated.loopback import Loopback
from trueup.app.services import utc_now


class SimulatedNetwork(Loopback):
    """Every public attribute may be changed while it runs. `calls` is its record.

    A subclass has at least two accounts with spend, and obeys the faults THROTTLE, OUTAGE, PROXY,
    NO_ACCESS, FAIL, EMPTY and CUT_OFF.
    """

    network: ClassVar[str]
    accounts: ClassVar[Sequence[AdAccount]]  # those that its advertiser starts with

    def __init__(
        self, now: Callable[[], datetime] = utc_now, seed: int = 0, campaigns: int = 3
    ) -> None:
        super().__init__()
        self.now = now
        self.advertiser = Advertiser(self.accounts, seed, campaigns)
        self.faults = Faults()
        self.revoked = False  # whether the credentials in `variables` are dead
        self.calls: list[tuple[datetime, str]] = []
        self.app.before_request(lambda: self.calls.append((self.now(), str(request.endpoint))))

    @property
    def variables(self) -> dict[str, str]:
        """The environment that connects trueup to it."""
        raise NotImplementedError

    @property
    def secrets(self) -> list[str]:
        """Every key, token and signature so far, none of which may be logged or stored."""
        raise NotImplementedError

    def obey_proxy(self, parts: Part | Sequence[Part], span: Span) -> None:
        if self.faults.strike(Fault.PROXY, parts, span):
            abort(Response("<html><h1>403 Forbidden</h1></html>", 403))


def months_before(day: date, months: int) -> date:
    return pendulum.Date(day.year, day.month, day.day).subtract(months=months)


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, {SIMULATED_HEADER: "1"}, mimetype="application/json")
