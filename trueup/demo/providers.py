"""The demo's ad networks and exchange rates. Every figure is made up, and follows from its date."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import sin
from random import Random

from domain.errors import Refused
from domain.spend.accounts import AdAccount
from domain.spend.rates import PublishedRates
from domain.spend.source import AccountListing, AdSource, ReportRequest, Rows, Started
from domain.spend.values import DAY, AccountTotal, CampaignDay, Part, Span
from trueup.providers.ads import AMAZON, GOOGLE, META, Network

# Neighbours past 2^53, which a float cannot tell apart.
FIRST_CAMPAIGN_ID = 2**58
MOST_CLICKS = (160, 70, 40)  # in an account's first part, its second and its third
CENT = 10_000  # micros
UNITS_FOR_A_EURO = {"USD": 1.1, "JPY": 165, "GBP": 0.85, "CAD": 1.5, "MXN": 20}
ZONES = {"GBP": "Europe/London", "EUR": "Europe/Berlin"}


def _account(network: Network, id: int, currency: str, country: str = "") -> AdAccount:
    name = "Simulated shop" if country else f"Simulated {currency[:2].replace('GB', 'UK')} shop"
    zone, kind = ZONES.get(currency, "America/Los_Angeles"), "seller" if country else ""
    return AdAccount(
        network.name, str(id), name, currency, zone, network.parts, country, kind, simulated=True
    )


ACCOUNTS = (
    _account(AMAZON, 2**53 + 1, "USD", "US"),
    _account(AMAZON, 2**53 + 3, "CAD", "CA"),
    _account(GOOGLE, 2000000001, "USD"),
    _account(GOOGLE, 2000000002, "GBP"),
    _account(META, 3000000001, "USD"),
    _account(META, 3000000002, "EUR"),
)


class DemoNetwork(AdSource):
    """An `AdSource` that calls nobody."""

    def __init__(self, network: str, now: Callable[[], datetime]) -> None:
        self.network, self.now = network, now
        self.generation_time = timedelta()
        self.revisions: Counter[date] = Counter()  # how often each day has been restated
        self.fails_once: date | None = None

    def accounts(self) -> AccountListing:
        return AccountListing([each for each in ACCOUNTS if each.network == self.network])

    def start(self, request: ReportRequest) -> Started | Rows:
        if self.fails_once and self.fails_once in request.span:
            self.fails_once = None
            raise Refused("the simulated network could not generate the report")
        if not self.generation_time:
            return self._rows(request)
        return Started(str(self.now() + self.generation_time), self.now())

    def poll(self, request: ReportRequest, remote_id: str) -> Rows | None:
        return self._rows(request) if str(self.now()) >= remote_id else None

    def _rows(self, request: ReportRequest) -> Rows:
        account, part = request.account, request.part
        for day in request.span:
            rows = list(made_up_campaigns(account, part, day, self.revisions[day]))
            yield from rows
            if account.terms[part].has_total:
                yield AccountTotal(part, day, sum(row.cost_micros or 0 for row in rows))


def made_up_campaigns(
    account: AdAccount, part: Part, day: date, revision: int, seed: int = 0, campaigns: int = 3
) -> Iterator[CampaignDay]:
    """A restated day has other figures, and one campaign fewer."""
    chance = Random(f"{seed} {' '.join(part)} {day} {revision}")
    most = MOST_CLICKS[list(account.terms).index(part)]
    for number in range(max(campaigns - bool(revision), 1)):
        clicks = chance.randint(most // 3, most)
        orders = clicks // chance.randint(8, 16)
        yield CampaignDay(
            part,
            day,
            str(FIRST_CAMPAIGN_ID + number),
            f"Simulated campaign {number + 1}",
            "ENABLED",
            account.currency,
            cost_micros=clicks * chance.randint(45, 85) * CENT,
            sales_micros=orders * chance.randint(1900, 4900) * CENT,
            impressions=clicks * chance.randint(90, 260),
            clicks=clicks,
            orders=orders,
        )


def made_up_rate(day: date, about: float) -> Decimal:
    return Decimal(f"{about * (1 + sin(day.toordinal() / 11 + about) / 60):.5g}")


def made_up_rates(today: date) -> PublishedRates:
    days = {
        day: {code: str(made_up_rate(day, about)) for code, about in UNITS_FOR_A_EURO.items()}
        for day in Span(today - 400 * DAY, today - DAY)
        if day.weekday() < 5
    }
    return PublishedRates(days, today - DAY, simulated=True)
