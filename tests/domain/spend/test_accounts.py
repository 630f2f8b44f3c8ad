from dataclasses import replace
from datetime import date

import pytest

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, followed, left_out, relisted
from domain.spend.backlog import Impact, account_problems
from domain.spend.caveats import Caveats, of_accounts
from domain.spend.days import Day, DayState
from domain.spend.source import AccountListing, Expiry
from domain.spend.totals import AccountDay
from domain.spend.values import DAY, Span

TODAY = date(2027, 1, 15)
DEFAULTS = SpendSettings()
UK = AdAccount("some_ads", "1", "Shop", "GBP", "Europe/London", (), "UK", "seller")
PLAIN = AdAccount("some_ads", "2", "Shop", "EUR", "UTC", ())
CLOSED = replace(PLAIN, problem="it is closed")


def found(*accounts, settings=DEFAULTS, **listing):
    every = account_problems("some_ads", AccountListing(accounts, **listing), settings, TODAY)
    return {each.kind: each.message for each in every}


@pytest.mark.parametrize(
    ("account", "settings", "why"),
    [
        (UK, {}, ""),
        (replace(UK, account_type="vendor", country="MX"), {}, ""),
        (UK, {"spend_countries": ("US", "GB")}, ""),
        (replace(UK, country="GB"), {"spend_countries": ("UK",)}, ""),
        (UK, {"spend_countries": ("US",)}, "spend_countries does not have UK"),
        (UK, {"spend_account_types": ("vendor",)}, "spend_account_types does not have seller"),
        (PLAIN, {"spend_countries": ("US",), "spend_account_types": ()}, ""),
        (replace(PLAIN, no_spend="it is a manager"), {}, "it is a manager"),
        (CLOSED, {}, "it is closed"),
        (replace(CLOSED, first_day=TODAY), {}, ""),
    ],
)
def test_every_account_is_followed_unless_there_is_a_reason(account, settings, why):
    assert left_out(account, SpendSettings(**settings)) == why


def test_a_listing_without_a_currency_leaves_stored_spend_its_own():
    [account] = relisted([PLAIN], [replace(PLAIN, currency="")], whole=True)
    assert (account.currency, account.problem) == ("EUR", "it has no currency")


def test_an_account_that_could_not_be_read_is_owed_from_when_it_was_first_seen():
    waiting = followed(CLOSED, DEFAULTS, TODAY)
    [mended] = relisted([waiting], [PLAIN], whole=True)
    assert (waiting.first_day, followed(mended, DEFAULTS, TODAY + 30 * DAY).first_day) == (
        None,
        TODAY,
    )


@pytest.mark.parametrize("whole", [False, True])
def test_only_a_whole_listing_shows_that_an_account_has_gone(whole):
    assert [each.listed for each in relisted([UK, PLAIN], [PLAIN], whole=whole)] == [
        not whole,
        True,
    ]


def test_a_retired_account_is_followed_again_once_it_can_be_read():
    retired = replace(CLOSED, retired=True)
    assert [relisted([retired], [now], whole=True)[0].retired for now in (CLOSED, PLAIN)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("odd", [{"timezone": "Mars/Olympus"}, {"timezone": ""}, {"currency": ""}])
def test_an_odd_account_is_named_and_stops_no_other(odd):
    accounts = relisted([], [replace(PLAIN, **odd), UK], whole=True)
    assert [bool(left_out(each, DEFAULTS)) for each in accounts] == [True, False]
    assert "account 2 (Shop) cannot be read" in found(*accounts)[Impact.LEFT_OUT]


def test_what_is_left_out_on_purpose_is_no_concern_but_is_named_beside_totals():
    settings, first = (
        SpendSettings(spend_account_types=("vendor",)),
        replace(PLAIN, first_day=TODAY),
    )
    later = replace(PLAIN, id="3", first_day=TODAY + 9 * DAY)
    accounts = [UK, first, later, replace(PLAIN, id="4", no_spend="it is a manager")]
    assert found(*accounts, settings=settings) == {}
    days = {PLAIN.network: [Day(day, DayState.COMPLETE) for day in Span(TODAY, TODAY + 20 * DAY)]}
    stored = {
        AccountDay(day, each.network, each.id, "EUR", 0, 0)
        for each in (first, later)
        for day in Span(each.first_day, TODAY + 20 * DAY)
    }
    assert Caveats(tuple(of_accounts(accounts, settings, days, stored))).sentences() == [
        f"{later} was not followed yet (a backfill fetches these days): 2027-01-15 to 2027-01-23",
        f"{UK} is left out: spend_account_types does not have seller",
    ]


def test_a_country_that_matches_nothing_is_named_only_where_accounts_have_countries():
    settings = SpendSettings(spend_countries=("GB", "FR"))
    assert "spend_countries has FR," in found(UK, settings=settings)[Impact.LEFT_OUT]
    assert found(PLAIN, settings=settings) == {}


@pytest.mark.parametrize(("days", "announced"), [(31, False), (30, True), (0, True), (-1, False)])
def test_an_end_is_announced_a_month_ahead(days, announced):
    expiry = Expiry("The token", TODAY + days * DAY, "Renew it.")
    assert (Impact.EXPIRING in found(PLAIN, expiries=[expiry])) is announced
