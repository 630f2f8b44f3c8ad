"""An idle tick with ten SQL shops, beside one with a single shop, in CPU time.

python -m benchmarks.several_shops
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import verdict
from tests.conftest import Clock
from tests.shop_world import ShopWorld, SqlOwner
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.shop import watch

TICKS, PRODUCTS = 200, 20


def idle_tick(folder, deepl, count):
    """The shops' own threads poll them between the ticks, as in a service, and are not timed."""
    names, variables = ["main", *(f"s{n}" for n in range(1, count))], {}
    for name in names:
        owner = SqlOwner(f"sqlite:///{folder}/{name}.db", folder)
        for number in range(PRODUCTS):
            owner.add(number, f"Cup {number}")
        own = {f"{name}_{key}".upper(): value for key, value in owner.variables.items()}
        variables |= {key.removeprefix("MAIN_"): value for key, value in own.items()}
    world = ShopWorld(owner, folder, Clock(), deepl)
    world.start(**deepl.variables, **variables, TRUEUP_SHOPS=",".join(names))
    while world.tick(automatic=False).enqueued:
        world.work()
    for name in names:
        watch.watch(world.services, name)
    began = time.process_time()
    for _ in range(TICKS):
        outcome = world.tick()
        assert (outcome.reason, outcome.enqueued) == ("ok", 0)
    return (time.process_time() - began) / TICKS * 1000


def main():
    with SimulatedDeepL() as deepl, TemporaryDirectory() as first, TemporaryDirectory() as second:
        one, ten = idle_tick(Path(first), deepl, 1), idle_tick(Path(second), deepl, 10)
    said = f"an idle tick: {ten:.2f} ms with ten shops, {one:.2f} ms with one, {ten / one:.2f}x"
    verdict(said, "2x", ten <= 2 * one)


if __name__ == "__main__":
    main()
