"""Totals against the simulated networks' own truth."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import floor
from random import Random

import pytest

from domain.spend.caveats import WHOLE
from domain.spend.periods import typed_month
from domain.spend.statement import Breakdown
from domain.spend.values import DAY, Span
from tests.simulated.ads.amazon.profiles import MX
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.ecb import SimulatedEcb
from tests.spend_world import (  # noqa: F401
    TODAY,
    ago,
    quick_world,
    world_on_each_database,
    world_on_sqlite,
)
from trueup.app.spend import closing, rates, records, statements
from trueup.ledger.spend import campaigns

SPAN = Span(ago(48), ago(37))  # across the end of a month, and too old to be provisional
FAULTS = (Fault.FAIL, Fault.FAIL, Fault.EMPTY, Fault.CUT_OFF, Fault.NO_ACCESS, Fault.NO_COST)


def charges(world, span):
    """Yield the part, day, currency and each campaign's micros of all that the networks charged."""
    for advertiser in (server.advertiser for server in world.servers):
        for account in (each for each in advertiser.accounts if not each.no_spend):
            for day, part in product(span, account.terms):
                costs = {row.campaign_id: row.cost_micros for row in advertiser.rows(part, day)}
                costs[""] = advertiser.total(part, day) - sum(costs.values())
                yield part, day, account.currency, costs


def truth(world, scope, charged=None):
    """Yield the day, currency and micros of the charges for a scope."""
    for part, day, currency, costs in charged or charges(world, scope.span):
        if day in scope.span and scope.network in ("", part.network):
            its = sum(costs.values()) if scope.campaign_id is None else costs.get(scope.campaign_id)
            if scope.account_id in ("", part.account_id):
                yield day, currency, its or 0


def in_euros(ecb, figures):
    def rate(day, currency):
        rates = ecb.rates(day) | {"EUR": 1}
        return Fraction(rates[currency]) if currency in rates else rate(day - DAY, currency)

    sums = Counter()
    for day, code, micros in figures:
        sums[day, code] += micros
    exact = sum(Fraction(micros, 10_000) / rate(*key) for key, micros in sums.items())
    return Decimal(floor(exact + Fraction(1, 2))) / 100


@pytest.mark.parametrize("seed", range(3))
def test_for_any_history_the_groupings_agree_and_a_whole_total_is_the_providers(
    clock, tmp_path, seed
):
    chance, states = Random(seed), Counter()
    servers = [simulator(clock, seed, campaigns=2) for simulator in SIMULATORS]
    with quick_world(clock, tmp_path, *servers) as world, SimulatedEcb(clock) as ecb:
        world.restart(*servers, ecb)
        servers[2].advertiser.outside_campaigns = 1_234_567
        for turn in range(7):
            first, last = sorted(chance.choices(list(SPAN), k=2))
            server, day = chance.choice(servers), chance.choice(list(Span(first, last)))
            # A restatement is only known once it is asked for, so it is of a day that will be.
            server.advertiser.refresh(day)
            for each in chance.choices(servers, k=chance.randrange(3)):
                account = chance.choice([it for it in each.accounts if not it.no_spend])
                fault = chance.choice(FAULTS)
                # An empty report is believed for a day that has nothing stored yet.
                if fault is not Fault.EMPTY or world.statement(Span(first, last)).caveats.complete:
                    each.faults.add(fault, account_id=account.id, day=day)
            if turn == 3:
                world.advertiser.accounts.append(MX)
            world.backfill(first, last)
            for each in servers:
                each.faults.clear()
            clock.advance(minutes=1)
            check(world, ecb, states)
        world.backfill(SPAN.first, SPAN.last)
        check(world, ecb, states)
        assert world.statement(SPAN).caveats.state == WHOLE
    assert min(states[WHOLE], states["has gaps"]) > 50


def check(world, ecb, states):
    native, euros = world.statement(SPAN), world.statement(SPAN, "EUR")
    known = list(charges(world, SPAN))
    where = f"WHERE day BETWEEN '{SPAN.first}' AND '{SPAN.last}' GROUP BY 1"
    in_view = dict(world.sql(f"SELECT currency, sum(cost_micros) FROM ad_spend {where}"))
    for by in Breakdown:
        sums = Counter()
        for total in (each for each in native.totals(by) if each.cost is not None):
            sums[total.currency] += total.cost * 1_000_000
            states[total.caveats.state] += 1
            if total.caveats.state == WHOLE:
                its = truth(world, total.scope, known)
                charged = sum(micros for _, code, micros in its if code == total.currency)
                assert total.cost * 1_000_000 == charged, total
        assert +sums == in_view, by
        for total in euros.totals(by):
            if total.caveats.state == WHOLE:
                assert total.cost == in_euros(ecb, truth(world, total.scope, known)), total


def test_the_pages_top_campaigns_are_those_of_the_full_list(either_world, clock):
    world = either_world
    world.advertiser.campaigns = 40
    with SimulatedEcb(clock) as ecb:
        world.restart(world.amazon, ecb)
        ecb.unpublished = set(Span(ago(30), ago(22)))
        world.backfill(ago(50), ago(2))
        statements.summarise_all(world.services)
        assert world.sql("SELECT count(accounts) FROM spend_summaries") == [(1,)]
        world.advertiser.refresh(ago(40))
        world.backfill(ago(40), ago(40))
        for span in (Span(ago(50), ago(2)), typed_month("2026-12"), Span(ago(3), ago(3))):
            for currency in ("EUR", ""):
                asked = statements.Question(
                    span, Breakdown.CAMPAIGN, rates.prepare(world.services, span, currency)
                )
                kept = statements.answer(
                    world.services, replace(asked, campaigns=slice(10)), keep=True
                )
                lines = statements.answer(world.services, asked).statement.lines
                world.sql("DELETE FROM spend_summaries")
                afresh = statements.answer(world.services, asked)
                assert (kept.rows, lines) == (afresh.rows[:10], afresh.statement.lines)


def test_an_account_that_came_later_is_a_gap_between_the_days_fetched_for_it(world):
    world.backfill(ago(30), ago(1))
    world.clock.advance(days=1)
    world.advertiser.accounts.append(MX)
    world.backfill(ago(30), ago(25))
    caveats = world.statement(Span(ago(30), ago(20))).caveats
    assert caveats.sentences() == [
        f"{MX} was not followed yet (a backfill fetches these days): {ago(24)} to {ago(20)}"
    ]
    assert caveats.of(MX.network, world.advertiser.accounts[0].id).state == WHOLE


def test_a_month_that_is_only_partly_tracked_or_not_over_is_not_complete(world):
    world.set(lookback_days=20)
    world.backfill(ago(20), ago(1))
    span = statements.period(world.services, None, None, in_months=True)
    assert [total.caveats.complete for total in world.statement(span).totals(Breakdown.MONTH)] == [
        False
    ] * 4


def test_a_close_waits_for_rates_and_no_later_rate_moves_it(either_world, clock):
    world, month = either_world, typed_month("2026-12")

    def close():
        closing.begin(world.services, month, "EUR")
        world.work()
        closing.finish_waiting(world.services)
        return closing.read(world.services, month)

    with SimulatedEcb(clock) as ecb:
        world.restart(world.amazon, ecb)
        world.hourly()
        ecb.spoil = lambda text: b"<html>"
        assert not close().closed
        assert "TRUEUP_RATES_URL" in closing.obstacles(world.services, month)[0]
        ecb.spoil = bytes
        closed = close().closed
        [total] = world.statement(month, "EUR").totals(Breakdown.TOTAL)
        assert closed.cost == {"EUR": in_euros(ecb, truth(world, total.scope))}
        world.set(spend_rates={"USD": "2/EUR"})
        assert world.statement(month, "EUR").totals(Breakdown.TOTAL) != [total]
        assert closing.read(world.services, month) == closing.Closing(closed)


def test_a_month_that_the_network_no_longer_keeps_closes_from_what_is_stored(world):
    month = typed_month("2026-12")
    world.backfill(month.first, month.last)
    world.clock.advance(days=140)
    for each in (month, typed_month("2026-11")):
        assert closing.begin(world.services, each, None).report_ids == []
        closing.finish(world.services, each)
        assert bool(closing.read(world.services, each).closed) == (each == month)


def test_what_a_network_never_reports_is_said_beside_its_figures(world):
    day = Span(ago(5), ago(5))
    assert "DSP" not in str(world.statement(day).notes)
    world.backfill(day.first, day.last)
    assert "DSP" in str(world.statement(day).notes)
    for by in ("total", "account", "campaign"):
        [row, *_] = records.of_totals(it := world.statement(day), by, it.totals(Breakdown(by)))
        assert (row["state"], "DSP, Sponsored TV" in row["not_read"]) == (WHOLE, True)


def test_no_page_adds_up_campaigns_in_a_currency_that_it_offers(world, monkeypatch):
    month = typed_month("2026-12")
    with SimulatedEcb(world.clock) as ecb:
        world.restart(world.amazon, ecb)
        world.backfill(month.first, ago(2))
        rates.prepare(world.services, month, "EUR")
    statements.summarise_all(world.services)
    monkeypatch.delattr(campaigns, "SUMS")
    for currency in ("", "EUR", "USD", "CAD"):
        asked = statements.Question(month, Breakdown.CAMPAIGN, currency)
        rows = statements.answer(world.services, asked, keep=True).rows
        assert {row.currency for row in rows} == ({currency} if currency else {"USD", "CAD"})
