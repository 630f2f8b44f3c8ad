from itertools import count
from types import SimpleNamespace

import pytest

from tests.shop_world import ShopWorld, owning
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.shop import sync


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """Each step takes a moment, so a slow machine ends no time slice and lengthens no pause."""
    stopwatch = SimpleNamespace(monotonic=count(step=1e-5).__next__)
    monkeypatch.setattr(sync, "time", stopwatch)


@pytest.fixture
def deepl():
    with SimulatedDeepL() as deepl:
        yield deepl


@pytest.fixture(params=["postgresql", "shopify"])
def owner(request, tmp_path):
    with owning(request.param, request, tmp_path) as owner:
        for number, title in enumerate(["Wool coat", "Oak stool", "Tin cup", "Felt hat"], 1):
            owner.add(number, title)
        yield owner


@pytest.fixture
def world(owner, tmp_path, clock, deepl):
    world = ShopWorld(owner, tmp_path, clock, deepl)
    world.set(content=["product", "category"])
    yield world
    world.database.close()
