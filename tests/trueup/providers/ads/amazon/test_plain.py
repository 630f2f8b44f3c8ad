"""A second Amazon, which shares no code with the simulated one and gives the least that it may."""

import gzip
import json
from datetime import date
from decimal import Decimal

import pytest
from flask import request

from domain.spend.days import DayState
from domain.spend.values import Span
from tests.simulated.loopback import Loopback
from tests.spend_world import ago, world_on_sqlite  # noqa: F401
from trueup.providers.ads.amazon.session import AdProduct

PROFILE_ID = 2**62 + 1


class PlainAmazon(Loopback):
    def __init__(self):
        super().__init__()
        self.asked = []
        self.created = lambda id: {"reportId": id}
        self.served = lambda file: file
        self.app.post("/token", endpoint="token")(lambda: {"access_token": "t", "expires_in": 3600})
        self.app.get("/v2/profiles")(self.profiles)
        self.app.post("/reporting/reports")(self.create)
        self.app.get("/reporting/reports/<id>")(self.poll)
        self.app.get("/files/<int:id>")(self.download)
        self.variables = {
            "AMAZON_ADS_CLIENT_ID": "id",
            "AMAZON_ADS_CLIENT_SECRET": "secret",
            "AMAZON_ADS_REFRESH_TOKEN": "token",
            "AMAZON_ADS_API_URL": self.url,
            "AMAZON_ADS_TOKEN_URL": f"{self.url}/token",
        }

    def profiles(self):
        place = {"countryCode": "US", "currencyCode": "USD", "timezone": "America/Los_Angeles"}
        return [{"profileId": PROFILE_ID, "accountInfo": {"type": "seller"}, **place}]

    def create(self):
        self.asked.append(json.loads(request.data))
        return self.created(str(len(self.asked) - 1))

    def poll(self, id):
        return {"status": "COMPLETED", "url": f"{self.url}/files/{id}"}

    def download(self, id):
        days = Span(*(date.fromisoformat(self.asked[id][end]) for end in ("startDate", "endDate")))
        rows = [
            {"date": str(day), "campaignId": 2**53 + number, "cost": cost, "clicks": None}
            for day in days
            for number, cost in enumerate((12, 0.1, 0.2))
        ]
        return self.served(gzip.compress(json.dumps(rows).encode()))


def compressed_again_if_allowed(file):
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return gzip.compress(file), {"Content-Encoding": "gzip"}
    return file


def from_another_address(file):
    return file if request.args else ("", 307, {"Location": f"{request.path}?moved"})


HABITS = {
    "none": {},
    "names the file's gzip as its encoding": {
        "served": lambda file: (file, {"Content-Encoding": "gzip"})
    },
    "compresses in transit": {"served": compressed_again_if_allowed},
    "redirects the download": {"served": from_another_address},
    "names a duplicate that it does not describe": {
        "created": lambda id: ({"detail": f"The Request is a duplicate of : {id}"}, 425)
    },
}


@pytest.mark.parametrize("habit", HABITS)
def test_the_loop_needs_no_nicety_of_the_simulated_server(world, habit):
    with PlainAmazon() as plain:
        vars(plain).update(HABITS[habit])
        world.restart(plain)
        world.backfill(ago(6), ago(5))
    assert world.costs(Span(ago(7), ago(1))) == {
        (day, str(PROFILE_ID), product): Decimal("12.30")
        for day in (ago(6), ago(5))
        for product in AdProduct
    }
    assert (world.day(ago(5)).state, len(plain.asked)) == (DayState.COMPLETE, 3)
    assert not world.status["simulated"]
