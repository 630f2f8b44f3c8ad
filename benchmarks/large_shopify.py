"""How long a large Shopify shop's deletions and people's edits go unseen, and at what cost.

python -m benchmarks.large_shopify [PRODUCTS] [bulk|paging]

Shopify is simulated, with the standard plan's 100 points a second. Time passes on a skipping
clock, which each wait for the rate limit moves on. A bulk operation takes ten minutes.
"""

import sys
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from benchmarks.catalog import LANGUAGES
from benchmarks.live_shop import shopify
from benchmarks.measure import verdict
from domain.catalog.resources import Kind
from tests.conftest import Clock
from tests.shop_world import ShopWorld
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.shop import watch
from trueup.ledger.translation import catalog, items
from trueup.providers.shops.shopify import client

RATE = 100
OPERATION = timedelta(minutes=10)
IDLE_STEP = 20  # seconds


def has_found_both(world):
    with world.database.read() as connection:
        ids = catalog.ids_of(connection, [(Kind.PRODUCT, f"PRODUCT/{n}") for n in (1_000, 1_001)])
        edited, *deleted = items.load(connection, list(ids.values()))
    return not deleted and "Von Hand" in [each.translation for each in edited.entries("de")]


def measure(world, owner, count):
    shop, clock, spent = owner.shopify, world.clock, [(world.clock(), 0)]
    started = {}

    def step():
        if shop.bulk_results:
            began = started.setdefault(len(shop.bulk_results), clock())
            shop.bulk_status = "COMPLETED" if clock() - began >= OPERATION else "RUNNING"
        before = shop.points
        world.watch(seconds=0)
        clock.advance(seconds=IDLE_STEP if shop.points - before < RATE else 0)
        if clock() - spent[-1][0] >= timedelta(minutes=30):
            spent.append((clock(), shop.points))

    while not world.shop_status().last_compared_at:
        step()
    print(
        f"first reading of {count:,} products: {(clock() - spent[0][0]) / timedelta(hours=1):.1f} h"
    )
    # The worst moment for a change is just after a bulk operation or a round has passed it.
    operations = len(shop.bulk_results)
    for _ in range(100 if shop.bulk_refusal is None else 10):
        step()
        if len(shop.bulk_results) > operations:
            break
    began = clock()
    owner.delete(1_001)
    owner.translate(1_000, "de", "Von Hand")
    while not has_found_both(world):
        step()
    minutes = (clock() - began) / timedelta(minutes=1)
    verdict(f"a deletion and an edit are found in {minutes:.0f} min", "60 min", minutes <= 60)
    share = max(
        (b - a) / (end - at).total_seconds() / RATE for (at, a), (end, b) in pairwise(spent)
    )
    verdict(f"the busiest half hour uses {share:.1%} of the rate limit", "50%", share <= 0.5)


def main(count="20000", way="bulk"):
    clock = Clock()
    watch.TIME_SLICE = timedelta()
    client.time = SimpleNamespace(
        sleep=lambda seconds: clock.advance(seconds=seconds),
        time=lambda: clock().timestamp(),
        monotonic=lambda: clock().timestamp(),
    )
    with (
        TemporaryDirectory() as folder,
        SimulatedDeepL() as deepl,
        shopify(folder, int(count)) as (owner, _),
    ):
        owner.shopify.stated_rate = RATE
        owner.shopify.bulk_refusal = None if way == "bulk" else "INVALID"
        world = ShopWorld(owner, Path(folder), clock, deepl)
        world.set(languages=LANGUAGES, content=["product"], publish=False)
        measure(world, owner, int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
