"""How long a large Shopify shop's deletions and people's edits go unseen, and at what cost.

python -m benchmarks.large_shopify [PRODUCTS] [bulk|paging] [recorded|objects]

Shopify is simulated, with the standard plan's 100 points a second. Time passes on a skipping
clock, which each wait for the rate limit moves on. A bulk operation takes ten minutes. Shopify
does not publish its prices: `recorded` follows its recorded answers, and `objects` is the worst
case, a point for each object.
"""

import json
import sys
from base64 import b64decode, b64encode
from bisect import bisect_right
from datetime import timedelta
from functools import cache
from itertools import pairwise
from math import floor, log
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from benchmarks.catalog import LANGUAGES
from benchmarks.measure import verdict
from domain.catalog.resources import Kind
from tests.conftest import Clock
from tests.shop_world import ShopifyOwner, ShopWorld
from tests.simulated import shopify as simulated
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.shop import sync, watch
from trueup.ledger.shop import record
from trueup.ledger.translation import catalog, items
from trueup.providers.shops.shopify import client

RATE = 100
OPERATION = timedelta(minutes=10)
IDLE_STEP = 5  # seconds, as between two polls
EDITED, DELETED = 1, 2  # the first in the list, so that a round has just passed them


class LargeShop(simulated.SimulatedShopify):
    """It sorts its products only once for each size, since no product is updated."""

    def __init__(self, count):
        super().__init__()
        self.stated_rate, self._sorted = RATE, cache(self._sort)
        for number in range(1, count + 1):
            node = self.add("Product", number, title="Wool coat", body_html="<p>It is warm.</p>")
            for language in LANGUAGES:
                for key, text in node.content.items():
                    self.translate(node.id, language, key, text.replace(" ", f" {language} "))

    def _sort(self, by_update, size):
        return sorted([it.updated_at * by_update, len(id), id] for id, it in self.nodes.items())

    def _page(self, name, by_update, first, after, reverse):
        places = self._sorted(by_update, len(self.nodes))
        start = bisect_right(places, json.loads(b64decode(after))) if after else 0
        edges = [
            {
                "cursor": b64encode(json.dumps(place).encode()).decode(),
                "node": {"id": place[2], "updatedAt": self.nodes[place[2]].updated_at},
            }
            for place in (places[: -first - 1 : -1] if reverse else places[start : start + first])
        ]
        return {"list": {"edges": edges}}


def recorded_price(data):
    """A list costs as one member, a connection grows by its logarithm, and each id is paid for."""

    def price(value):
        if isinstance(value, list):
            return max(map(price, value), default=1)
        if not isinstance(value, dict):
            return 0
        if (members := value.get("nodes", value.get("edges"))) is not None:
            return 2 + floor(2 * log(max(len(members), 2))) * max(map(price, members), default=0)
        return ("cursor" not in value) + sum(map(price, value.values()))

    return sum(map(price, data["nodes"] if "nodes" in data else data.values()))


class Run:
    def __init__(self, world):
        self.world, self.shop, self.clock = world, world.owner.shopify, world.clock
        self.spent, self._started = [(self.clock(), 0)], {}

    def until(self, is_done):
        shop, clock = self.shop, self.clock
        while not is_done():
            began = self._started.setdefault(len(shop.bulk_results), clock())
            shop.bulk_status = "COMPLETED" if clock() - began >= OPERATION else "RUNNING"
            requests = len(shop.requests)
            self.world.watch(seconds=0)
            if {"Texts", "Existing"}.isdisjoint(shop.requests[requests:]):  # else it is at work
                clock.advance(seconds=IDLE_STEP)
            if clock() - self.spent[-1][0] >= timedelta(minutes=30):
                self.spent.append((clock(), shop.points))
        return clock()

    def comparing(self):
        with self.world.database.read() as connection:
            lists = record.progress(connection).lists
        return lists["PRODUCT"].comparing if lists else None

    def titles(self, number):
        with self.world.database.read() as connection:
            ids = catalog.ids_of(connection, [(Kind.PRODUCT, f"PRODUCT/{number}")])
            found = items.load(connection, list(ids.values()))
        return [entry.translation for item in found for entry in item.entries("de")]

    def next_operation(self):
        operations = len(self.shop.bulk_results)
        return self.until(lambda: len(self.shop.bulk_results) > operations)


def measure(run, count):
    """Each change comes at its worst moment: just after trueup has looked at that product."""
    owner, began, has_bulk = run.world.owner, run.clock(), not run.shop.bulk_refusal
    took = run.until(lambda: run.comparing() and run.comparing().ended_at) - began
    print(f"first reading of {count:,} products: {took / timedelta(hours=1):.1f} h")
    run.until(lambda: run.comparing().round.after)
    if has_bulk:  # the first operation starts a comparison, which would find the changes sooner
        run.until(lambda: len(run.shop.bulk_results) > 1 and not run.comparing().is_urgent)
    edited_at = run.next_operation() if has_bulk else run.clock()
    owner.translate(EDITED, "de", "Von Hand")
    deleted_at = run.until(lambda: has_bulk or run.comparing().round.after_id)
    owner.delete(DELETED)
    edit = run.until(lambda: "Von Hand" in run.titles(EDITED)) - edited_at
    deletion = run.until(lambda: not run.titles(DELETED)) - deleted_at
    for what, took in (("a person's edit", edit), ("a deletion", deletion)):
        minutes = took / timedelta(minutes=1)
        verdict(f"{what} is found in {minutes:.0f} min", "60 min", minutes <= 60)
    share = max(
        (b - a) / (end - at).total_seconds() / RATE for (at, a), (end, b) in pairwise(run.spent)
    )
    verdict(f"the busiest half hour uses {share:.1%} of the rate limit", "50%", share <= 0.5)


def main(count="20000", way="bulk", prices="recorded"):
    clock = Clock()
    watch.TIME_SLICE = timedelta()
    client.time = sync.time = SimpleNamespace(
        sleep=lambda seconds: clock.advance(seconds=seconds),
        time=lambda: clock().timestamp(),
        monotonic=lambda: clock().timestamp(),
    )
    if prices == "recorded":
        simulated._objects = recorded_price
    with TemporaryDirectory() as folder, SimulatedDeepL() as deepl, LargeShop(int(count)) as shop:
        shop.bulk_refusal = None if way == "bulk" else "INVALID"
        world = ShopWorld(ShopifyOwner(shop), Path(folder), clock, deepl)
        world.set(languages=LANGUAGES, content=["product"], publish=False)
        measure(Run(world), int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
