"""A Shopify shop whose comparison, at its idle pace, would take hours."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from trueup.app.shop import watch
from trueup.app.status import status
from trueup.providers.shops.shopify import client

pytestmark = pytest.mark.parametrize("owner", ["shopify"], indirect=True)
PRODUCTS = 150


@pytest.fixture
def shopify(world, owner):
    for number in range(5, PRODUCTS + 1):
        owner.add(number, "Cup")
    owner.shopify.add("Product", 999, title="Tie", options={"Hue": ["Red"]}, images=["A tie"])
    for node in owner.shopify.nodes.values():
        node.updated_at = "2026-01-01T00:00:00Z"
    world.set(languages=["de"], content=["product"], publish=False)
    world.watch()
    return owner.shopify


def wait(world, minutes):
    for _ in range(minutes // 10):
        world.watch(minutes=10)


def change_what_no_poll_shows(shopify, owner):
    tie = shopify.nodes[owner.gid(999)]
    owner.translate(140, "de", "Tasse")
    owner.delete(141)
    shopify.translate(tie.parts[0].parts[0].id, "de", "name", "Rot")
    shopify.update(tie.images[0].id, alt="A silk tie")


def has_found_it(world):
    (tie,) = (item for item in world.items() if item.key == "PRODUCT/999")
    return (
        world.title(140).translation == "Tasse"
        and 141 not in world.numbers()
        and "Rot" in [each.text for each in tie.translations.values()]
        and "A silk tie" in [each.text for each in tie.sources.values()]
    )


def test_a_bulk_operation_finds_every_change_within_the_hour_and_little_else_is_read(
    world, owner, shopify
):
    wait(world, 80)
    change_what_no_poll_shows(shopify, owner)
    shop, read, keys = world.services.shop, world.services.shop.read, []
    shop.read = lambda kind, some, languages: keys.extend(some) or read(kind, some, languages)
    world.no_comparison_is_due(scans=True)
    wait(world, 40)
    assert has_found_it(world)
    assert sorted(keys) == ["PRODUCT/140", "PRODUCT/999"]
    assert not [each for each in status(world.services).sweep.left_out if "deletions" in each]


@pytest.mark.parametrize(
    "trouble",
    [
        {"bulk_refusal": "INVALID"},
        {"bulk_refusal": "OPERATION_IN_PROGRESS"},
        {"bulk_status": "FAILED"},
        {"bulk_status": "RUNNING"},
        {"bulk_damage": lambda text: text[: text.index("\n") + 1]},
        {"bulk_damage": lambda text: "<html>"},
        {"bulk_damage": lambda text: ("", 403)},
    ],
)
def test_where_bulk_operations_fail_paging_finds_it_within_the_hour(world, owner, shopify, trouble):
    vars(shopify).update(trouble)
    change_what_no_poll_shows(shopify, owner)
    wait(world, 50)
    assert has_found_it(world)
    assert "StartBulk" in shopify.requests
    assert (len(world.numbers()), world.attention()) == (PRODUCTS, {})


def test_a_write_that_is_undone_around_a_bulk_operation_is_made_again(world, owner, shopify):
    wait(world, 80)
    world.no_comparison_is_due(scans=True)
    shopify.bulk_status = "RUNNING"
    wait(world, 30)
    world.edit(owner.key(7), "de", "Becher", seen="Cup")
    world.set(publish=True)
    world.watch()
    shopify.bulk_status = "COMPLETED"
    world.watch()
    owner.translate(7, "de", None)
    wait(world, 50)
    assert owner.shown(7) == "Becher"


def test_a_small_shop_starts_no_bulk_operation(world, owner):
    for _ in range(30):
        world.watch(minutes=1)
    assert "StartBulk" not in owner.shopify.requests


def test_processes_that_take_turns_use_half_of_the_rate_limit_between_them(
    world, owner, monkeypatch
):
    for number in range(5, 400):
        owner.add(number, "Cup", "<p>Tin.</p>")
    shopify, slept = owner.shopify, []
    waiting = SimpleNamespace(sleep=slept.append, time=lambda: sum(slept) + 1e6, monotonic=float)
    monkeypatch.setattr(client, "time", waiting)
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    shopify.stated_rate = 100
    world.set(publish=False)
    while not world.shop_status().last_compared_at:
        world.start(**world.deepl.variables, **owner.variables)
        world.watch(seconds=0)
    assert 40 < (shopify.points - 500) / sum(slept) <= 50
