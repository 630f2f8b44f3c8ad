"""A day of ad spend is called complete only when it is."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from domain.spend.values import Span
from tests.black_box.operator import clock, soon
from tests.simulated.ads.amazon.profiles import US, VENDOR
from tests.simulated.ads.amazon.server import Fault, SimulatedAmazon

NOW = datetime.now(UTC)
AT_NOON = f"Etc/GMT{NOW.hour - 12:+d}"  # so that no test meets midnight or the nightly
COMPLETE_DAYS = """
SELECT day, sum(cost_micros) / 1e6 FROM ad_spend JOIN ad_spend_days USING (day)
WHERE complete GROUP BY day
"""


def ago(days):
    return NOW.date() - timedelta(days=days)


@pytest.fixture
def amazon(install):
    with SimulatedAmazon() as amazon:
        amazon.advertiser.accounts = [replace(US, timezone=AT_NOON)]
        install.variables |= amazon.variables
        install.variables |= {"AMAZON_ADS_API_URL": amazon.url, "AMAZON_ADS_REPORTING": "v3"}
        yield amazon


def complete_cost(install, day):
    """Return the day's cost as a BI tool reads it, or None if it is not complete."""
    with closing(sqlite3.connect(install.folder / "home" / "trueup.db")) as database:
        return dict(database.execute(COMPLETE_DAYS)).get(str(day))


def true_cost(amazon, day):
    return float(sum(amazon.advertiser.costs(Span(day, day)).values()))


def test_one_403_from_a_proxy_does_not_leave_a_complete_day_short(install, amazon):
    amazon.faults.add(Fault.PROXY, times=1, product="SPONSORED_BRANDS")
    install.run("spend", "backfill", ago(2), ago(2), status=None, **clock(speed=10))
    assert complete_cost(install, ago(2)) == true_cost(amazon, ago(2))


def test_a_failed_backfill_from_before_the_look_back_is_healed(install, amazon):
    install.run("settings", "lookback_days=1")
    install.run("spend", "backfill", ago(1), ago(1))
    amazon.faults.add(Fault.FAIL, times=1, product="SPONSORED_DISPLAY")
    install.run("spend", "backfill", ago(20), ago(20), status=1)
    assert install.json("status")["spend"]["pending"] == [str(ago(20))]
    amazon.now = lambda: datetime.now(UTC) + timedelta(hours=3)
    install.open_page(**clock(days_ahead=3 / 24))
    soon(lambda: complete_cost(install, ago(20)), true_cost(amazon, ago(20)))


def test_a_vendors_sales_have_the_window_of_its_console(install, amazon):
    amazon.advertiser.accounts = [replace(VENDOR, timezone=AT_NOON)]
    install.run("settings", "spend_account_types=vendor")
    install.run("spend", "backfill", ago(2), ago(2))
    asked = {each for made in amazon.reports for each in made.asked["configuration"]["columns"]}
    assert {column for column in asked if column[-2].isdigit()} == {"sales14d", "purchases14d"}


def test_agency_profiles_cannot_be_chosen(install):
    refused = install.run("settings", "spend_account_types=agency", status=None)
    assert refused.returncode == 2
    assert "no sponsored reports" in refused.stderr
