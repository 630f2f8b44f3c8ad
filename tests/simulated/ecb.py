"""A simulated ECB, whose made-up rates follow from the date."""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response

from domain.spend.source import SIMULATED_HEADER
from domain.spend.values import DAY, Span
from tests.simulated.loopback import Loopback
from trueup.app.services import utc_now
from trueup.demo.providers import UNITS_FOR_A_EURO, made_up_rate

HOLIDAYS = ("01-01", "05-01", "12-25", "12-26")
PATH = "/eurofxref-hist.zip"


class SimulatedEcb(Loopback):
    """Every public attribute may be changed while it runs."""

    def __init__(self, now: Callable[[], datetime] = utc_now, days: int = 400) -> None:
        super().__init__()
        self.now, self.days = now, days
        self.about = dict(UNITS_FOR_A_EURO)
        self.unpublished: set[date] = set()
        self.spoil: Callable[[bytes], bytes] = bytes  # changes the CSV before it is zipped
        self.answer: Callable[[bytes], Response] = Response  # makes the reply from the zip
        self.calls = 0
        self.app.get(PATH)(self._history)

    @property
    def variables(self) -> dict[str, str]:
        return {"TRUEUP_RATES_URL": self.url + PATH}

    def rates(self, day: date) -> dict[str, Decimal]:
        """Return the units for one euro on `day`. Empty if none were published."""
        if day.weekday() > 4 or f"{day:%m-%d}" in HOLIDAYS or day in self.unpublished:
            return {}
        return {code: made_up_rate(day, about) for code, about in self.about.items()}

    def _history(self) -> Response:
        self.calls += 1
        yesterday = self.now().date() - DAY
        lines = [["Date", *self.about, "RUB"]] + [
            [str(day), *map(str, rates.values()), "N/A"]
            for day in reversed(list(Span(yesterday - self.days * DAY, yesterday)))
            if (rates := self.rates(day))
        ]
        text, packed = "".join(",".join(line) + ",\n" for line in lines), BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            archive.writestr("eurofxref-hist.csv", self.spoil(text.encode()))
        response = self.answer(packed.getvalue())
        response.headers[SIMULATED_HEADER] = "1"
        return response
