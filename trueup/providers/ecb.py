"""Fetches the European Central Bank's euro reference rates: one zipped CSV with every day's."""

import csv
import re
import zlib
from datetime import date, timedelta
from io import BytesIO
from zipfile import BadZipFile, ZipFile, is_zipfile

from domain.errors import Unavailable
from domain.spend.rates import PublishedRates
from domain.spend.source import SIMULATED_HEADER
from trueup.providers.account import Account
from trueup.providers.http import Client

HISTORY = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
VARIABLE = "TRUEUP_RATES_URL"
RATE = re.compile(r"(?=.*[1-9])[0-9]{1,9}(\.[0-9]{1,9})?")
UNREADABLE = (ValueError, LookupError, RuntimeError, EOFError, BadZipFile, zlib.error, csv.Error)


class Ecb(Client):
    deadline = timedelta(seconds=15)  # a page waits for it
    largest_reply = 16 * 2**20  # ten times the unpacked file

    def __init__(self, url: str) -> None:
        super().__init__(Account("the ECB", VARIABLE, VARIABLE, "", url))

    def rates(self, today: date) -> PublishedRates:
        """Return every day's rates up to `today`, or raise a ProviderError."""
        reply = self.send("GET", self.account.url or HISTORY)
        if not reply.ok:
            raise Unavailable(f"{self.account.said(reply.status, '')}; check {VARIABLE}")
        try:
            days = _days(self._unpacked(reply.content).decode("utf-8-sig"))
            days = {day: rates for day, rates in days.items() if day <= today}
            final = max(max(days), today - timedelta(days=1))
        except UNREADABLE:
            raise self.account.strange_answer() from None
        return PublishedRates(days, final, SIMULATED_HEADER in reply.headers)

    def _unpacked(self, content: bytes) -> bytes:
        if not is_zipfile(BytesIO(content)):
            return content
        with ZipFile(BytesIO(content)) as archive, archive.open(archive.namelist()[0]) as file:
            text = file.read(self.largest_reply + 1)
        if len(text) > self.largest_reply:
            raise Unavailable(f"the file of rates unpacks to over {self.largest_reply >> 20} MB")
        return text


def _days(text: str) -> dict[date, dict[str, str]]:
    """Read all of the file or none of it, since a stored rate is there for good."""
    rows = ([cell.strip().upper() for cell in row] for row in csv.reader(text.splitlines()))
    lines = ((number, cells) for number, cells in enumerate(rows, 1) if any(cells))
    _, header = next(lines, (0, [""]))
    if header[0] != "DATE":
        raise _wrong("it does not begin with `Date,` and the currencies")
    days = {}
    for number, cells in lines:
        try:
            day, rates = date.fromisoformat(cells[0]), _rates(header[1:], cells[1:])
        except ValueError:
            raise _wrong(
                f"line {number} is not a day such as 2027-01-04 and a rate for each currency"
            ) from None
        if rates:
            days[day] = rates
    if not days:
        raise _wrong("it holds no rates")
    return days


def _rates(codes: list[str], cells: list[str]) -> dict[str, str]:
    rates = {code: cell for code, cell in zip(codes, cells, strict=True) if cell not in ("", "N/A")}
    if not all(map(RATE.fullmatch, rates.values())):
        raise ValueError("a rate is not a positive number")
    return rates


def _wrong(why: str) -> Unavailable:
    return Unavailable(f"the file of rates is not in the ECB's form: {why}; check {VARIABLE}")
