"""All networks in one ledger: one's trouble holds up no other."""

import pytest

from domain.spend.values import Span
from tests.monitoring import scraped
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.networks import SIMULATORS
from tests.spend_world import ago, quick_world
from trueup.app.spend import backfill, passes
from trueup.app.spend.sources import source
from trueup.app.status import status


@pytest.fixture
def world(clock, tmp_path):
    with quick_world(clock, tmp_path, *(simulator(clock) for simulator in SIMULATORS)) as world:
        world.set(lookback_days=2)
        yield world


def pending(world):
    return {name: len(its["pending"]) for name, its in world.status["networks"].items()}


@pytest.mark.parametrize(
    ("number", "trouble"), [(0, "revoked"), (1, Fault.THROTTLE), (2, Fault.FAIL)]
)
def test_the_others_heal_and_only_the_one_in_trouble_is_named(world, number, trouble):
    troubled = world.servers[number]
    troubled.revoked = trouble == "revoked"
    troubled.faults.add(trouble, retry_after=9000)
    for _ in range(2):
        world.hourly()
        world.work(hours=1)
    assert pending(world) == {each.network: 2 * (each is troubled) for each in world.servers}
    gauges = scraped(world.services)
    for name, days in pending(world).items():
        assert gauges[f'trueup_spend_network_backlog{{network="{name}"}}'] == days
    said = " ".join(each.message for each in status(world.services).attention).lower()
    assert [each for each in world.servers if each.network.removesuffix("_ads") in said] == [
        troubled
    ]


def test_a_source_that_crashes_costs_no_other_network_its_pass(world, monkeypatch):
    monkeypatch.setattr(source(world.services, "amazon_ads"), "accounts", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        passes.hourly(world.services)
    world.work()
    assert sorted(pending(world).values()) == [1] * (len(SIMULATORS) - 1) + [2]


def test_one_backfill_covers_every_network(world):
    world.backfill(ago(9), ago(2))
    world.assert_exact(ago(9), ago(2))
    complete = world.sql("SELECT network, count(*) FROM ad_spend_days WHERE complete GROUP BY 1")
    assert dict(complete) == {each.network: 8 for each in world.servers}


def test_accepting_one_networks_report_drops_no_spend_of_another(world):
    day = Span(ago(2), ago(2))
    world.backfill(day.first, day.last)
    for server in world.servers:
        server.faults.add(Fault.EMPTY)
    world.backfill(day.first, day.last)
    remedies = " ".join(each.advice for each in status(world.services).attention)
    assert f"trueup spend accept {ago(2)} {ago(2)} --network google`" in remedies
    backfill.accept(world.services, day, "google_ads")
    kept = {line.network for line in world.statement(day).lines if line.cost_micros}
    assert kept == {each.network for each in world.servers} - {"google_ads"}
