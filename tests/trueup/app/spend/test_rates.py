"""Conversion, against a simulated ECB that also misbehaves."""

from datetime import date
from decimal import Decimal

import pytest
from flask import Response

from domain.settings import InvalidSetting, from_typed
from domain.spend.rates import Conversion, PublishedRates
from domain.spend.statement import Breakdown
from domain.spend.totals import AccountDay, add_up, rounded
from domain.spend.values import Span
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ecb import SimulatedEcb
from tests.spend_world import ago, world_on_sqlite  # noqa: F401
from trueup.app.spend import rates

SPAN = Span(ago(14), ago(2))
THURSDAY = date(2027, 3, 25)  # before Easter
ECB = PublishedRates({THURSDAY: {"USD": "1.2", "GBP": "0.9"}}, final=date(2027, 4, 30))


@pytest.fixture
def ecb(world):
    with SimulatedEcb(world.clock, days=40) as ecb:
        world.advertiser.accounts = [US]
        world.restart(world.amazon, ecb)
        world.backfill(SPAN.first, SPAN.last)
        yield ecb


def costs(world, currency="EUR"):
    return {it.currency: it.cost for it in world.statement(SPAN, currency).totals(Breakdown.TOTAL)}


def converted(amount, source, target, day=THURSDAY, published=ECB, **given):
    conversion = Conversion.of(target, [(day, source)], published, given)
    figure = 0, AccountDay(day, "", "", source, int(Decimal(amount) * 1_000_000), 0)
    [((_, currency), (cost, *_))] = add_up([figure], conversion).items()
    return f"{rounded(cost, conversion)} {currency}"


def test_a_rate_holds_for_four_days_and_is_then_stale():
    assert converted("12", "USD", "GBP", date(2027, 3, 29)) == "9.00 GBP"
    assert converted("12", "USD", "GBP", date(2027, 3, 30)) == "12.00 USD"


def test_a_day_whose_rate_is_still_to_come_does_not_take_the_day_befores():
    early = PublishedRates(ECB.days, final=THURSDAY)
    assert converted("12", "USD", "EUR", date(2027, 3, 26), early) == "12.00 USD"


def test_half_a_cent_rounds_up_though_the_factor_never_ends():
    assert converted("1.206", "USD", "EUR") == "1.01 EUR"


def test_a_currency_without_a_rate_stays_apart_unless_one_is_given():
    assert converted("48", "AED", "EUR") == "48.00 AED"
    assert converted("48", "AED", "EUR", AED="4/USD") == "10.00 EUR"
    assert converted("10", "EUR", "AED", AED="4/USD") == "48.00 AED"
    assert converted("48", "AED", "USD", published=PublishedRates(), AED="4/USD") == "12.00 USD"


@pytest.mark.parametrize("typed", ["AED:3.67", "AED:0/USD", "AED:3,67/USD", "dirham:3/USD"])
def test_a_mistyped_rate_is_refused(typed):
    assert from_typed("spend_rates", "aed: 3.6725 / usd") == {"AED": "3.6725/USD"}
    with pytest.raises(InvalidSetting):
        from_typed("spend_rates", typed)


def test_rates_are_fetched_only_when_needed_and_a_stored_one_never_moves(world, ecb):
    assert costs(world, None) == costs(world, "USD")
    assert ecb.calls == 0
    first = costs(world)
    assert (costs(world), ecb.calls) == (first, 1)
    ecb.about["USD"] = 2
    world.clock.advance(days=7)
    rates.prepare(world.services, Span(ago(2), ago(-5)), "EUR")
    assert (costs(world), ecb.calls) == (first, 2)
    assert "simulated exchange rates" in world.statement(SPAN, "EUR").notes[-1]


@pytest.mark.parametrize(
    ("spoil", "answer"),
    [
        (bytes, lambda packed: Response("down", 503)),
        (bytes, lambda packed: Response("<html>Sign in</html>")),
        (bytes, lambda packed: Response(packed[:200])),
        (bytes, lambda packed: Response(packed[:90] + bytes(40) + packed[130:])),
        (lambda text: text[:-20], Response),
        (lambda text: text.replace(b"N/A", b"0.0"), Response),
        (lambda text: text.replace(b"N/A", b"-1"), Response),
        (lambda text: text + bytes(17 * 2**20), Response),
    ],
    ids=["outage", "proxy", "cut off", "corrupt", "short line", "zero", "negative", "huge"],
)
def test_without_good_rates_the_native_totals_show_and_say_why(world, ecb, spoil, answer):
    ecb.spoil, ecb.answer = spoil, answer
    assert costs(world) == costs(world, None)
    [note] = world.statement(SPAN, "EUR").unconverted
    assert "TRUEUP_RATES_URL" in note or "MB" in note
    calls = ecb.calls
    rates.prepare(world.services, SPAN, "EUR", rates.PAGE_PATIENCE)
    assert ecb.calls == calls
    ecb.spoil, ecb.answer = bytes, Response
    assert list(costs(world)) == ["EUR"]


def test_letter_case_and_blank_lines_in_the_file_change_no_rate(world, ecb):
    ecb.spoil, ecb.answer = lambda text: text.lower().replace(b"\n", b"\n \n"), Response
    assert list(costs(world)) == ["EUR"]


def test_a_wrong_line_of_the_file_is_named(world, ecb):
    ecb.spoil, ecb.answer = lambda text: text.replace(b"N/A", b"?"), Response
    assert "line 2 is not a day" in world.statement(SPAN, "EUR").unconverted[0]
