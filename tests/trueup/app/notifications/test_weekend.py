"""A token breaks on Friday, and nobody looks until Monday."""

import re

from tests.shop_world import ShopWorld, owning
from tests.spend_world import ago, world_on_sqlite  # noqa: F401
from tests.sweep_world import beat
from trueup.app.attention.alert import Button
from trueup.app.notifications import digest
from trueup.app.status import status
from trueup.app.upkeep import retry


def listed(world):
    beat(world.database, world.clock())
    return status(world.services).attention


def test_a_revoked_ad_token_is_one_entry_and_a_gap_in_the_digest(world):
    world.backfill(ago(14), ago(1))
    whole = digest.of_week_before(world.services).body
    week = world.sql(f"SELECT sum(cost) FROM ad_spend WHERE day >= '{ago(7)}' AND currency = 'USD'")
    assert "Ad spend (simulated)\n" in whole
    assert re.search(
        rf"USD: {week[0][0]:,.2f}, against [\d,.]+ the week before \([+-]\d+%\)", whole
    )
    assert "The week is whole." in whole

    world.server.revoked = True
    for _ in range(3 * 24):
        world.hourly()
        world.work(hours=1)
    assert [entry.code for entry in listed(world)] == ["spend_blocked"]
    broken = digest.of_week_before(world.services).body
    assert "The week is not whole" in broken
    assert "%)" not in broken
    assert "Still, for" in broken


def test_a_shop_that_refuses_its_token_has_a_retry_time_and_a_button(
    request, tmp_path, clock, deepl
):
    with owning("shopify", request, tmp_path) as owner:
        owner.add(1, "Wool coat")
        world = ShopWorld(owner, tmp_path, clock, deepl)
        world.settle()
        token, owner.shopify.token = owner.shopify.token, "another"
        world.watch()
        [entry] = listed(world)
        assert re.search(r"401.* Trying again at \d\d:\d\d UTC\.$", entry.message)
        assert entry.button is Button.RETRY
        owner.shopify.token = token
        retry(world.services)
        world.watch(seconds=1)
        assert listed(world) == []
