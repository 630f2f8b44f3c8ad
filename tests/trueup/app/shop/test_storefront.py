"""All of a simulated Shopify shop, and each kind of content on its own."""

import gzip
import json
import os
import re
from inspect import getsource

import pytest
from graphql import build_client_schema, parse, validate
from liquid import render

from domain.catalog.kinds import READ_BY_VISITORS, Kind
from tests.shop_world import owning
from tests.simulated.storefront import SECTION, stock
from tests.sweep_world import beat
from trueup.app.status import status
from trueup.ledger.shop import record
from trueup.providers.shops.shopify import queries
from trueup.providers.shops.shopify.listings import LISTINGS

KNITS = {"name": "Knits", "phone": "1"}
HEADING = "gid://shopify/OnlineStoreThemeJsonTemplate/customers/login?theme_id=7"


@pytest.fixture
def owner(request, tmp_path):
    with owning("shopify", request, tmp_path) as owner:
        stock(owner.shopify)
        yield owner


@pytest.fixture
def shopify(world, owner):
    world.set(languages=["de"], content=READ_BY_VISITORS)
    return owner.shopify


def settle(world):
    world.tick(automatic=False)
    world.work()
    world.watch(seconds=0)


def untranslated(shopify, word="shown"):
    return [
        value
        for node in shopify.nodes.values()
        for key, value in node.content.items()
        if word in value and "/OnlineStoreTheme/" not in node.id
        if node.held.get(("de", key), ("", ""))[1] != node.digest(key)
    ]


def test_nothing_that_a_visitor_reads_is_left_in_english_and_nothing_else_is_sent(
    world, shopify, deepl
):
    settle(world)
    assert untranslated(shopify) == []
    assert [text for text in deepl.texts if "shown" not in text] == []
    written = [(id, key) for id, _, key, _ in shopify.registered]
    assert len(written) == len(set(written))
    assert all("shown" in shopify.nodes[id].content[key] for id, key in written)
    values = {key: value for _, _, key, value in shopify.registered}
    assert render(values["cart.count"], count=3) == "DE: 3 items shown"
    assert re.fullmatch("<p>DE: .*Knits.* again.*", render(values["body"], shop=KNITS))
    link = {"text": "DE: Guide shown", "url": "https://shop.example/guide"}
    assert link in [json.loads(value) for *_, value in shopify.registered if '"url"' in value]

    found = status(world.services).sweep
    assert {kind: its["de"].percent_ready for kind, its in found.kinds.items()} == dict.fromkeys(
        READ_BY_VISITORS, 100
    )
    drafts = [f"1 draft {kind}" for kind in ("product", "metafield", "metaobject", "page")]
    assert found.left_out == [*drafts, "emails", "metafields outside custom"]
    assert (found.unpublished, world.attention()) == (0, {})


def test_navigation_is_swept_first_then_products_then_the_rest(world, shopify):
    world.tick(automatic=False)
    kinds = {item.key: item.kind for item in world.items()}
    assert list(dict.fromkeys(kinds[key] for key, _ in world.jobs())) == list(READ_BY_VISITORS)


def test_only_chosen_kinds_are_read_and_more_can_be_chosen(world, shopify):
    world.set(content=["product", "category"])
    settle(world)
    assert {item.kind for item in world.items()} == {"product", "category"}
    assert {"menus", "pages", "policies"} < set(status(world.services).sweep.left_out)
    world.set(content=list(Kind))
    beat(world.database, world.clock())
    assert "menus" in world.attention()["shop_first_reading"]
    settle(world)
    assert untranslated(shopify) + untranslated(shopify, "mailed") == []


@pytest.mark.parametrize("refused", ["FILTER", "METAOBJECT"])
def test_a_refused_type_is_named_and_stops_nothing_else(world, shopify, refused):
    scopes = list(shopify.scopes)
    if refused == "FILTER":
        shopify.denied = {refused}
    else:
        shopify.scopes.remove("read_metaobjects")
    settle(world)
    assert untranslated(shopify) == ["Price shown" if shopify.denied else "Knitter shown"]
    assert refused in world.attention()["shop_list_refused"]
    assert f"{refused} (cannot be read)" in status(world.services).sweep.left_out
    shopify.denied, shopify.scopes = set(), scopes
    settle(world)
    assert (untranslated(shopify), world.attention()) == ([], {})


@pytest.mark.parametrize("scope", ["read_content", "read_online_store_pages"])
def test_a_pages_metafield_that_the_app_may_not_read_is_named(world, shopify, scope):
    shopify.scopes.remove("read_content")
    world.set(content=["metafield"])
    settle(world)
    assert untranslated(shopify, "Our story") == ["Our story shown"]
    assert untranslated(shopify, "Care") == []
    assert "access scope read_content" in world.attention()["shop_skipped_resources"]
    shopify.scopes.append(scope)
    settle(world)
    assert (untranslated(shopify, "Our story"), world.attention()) == ([], {})


def test_a_themes_own_translations_are_not_written_over_for_lack_of_a_scope(world, shopify):
    shopify.scopes.remove("read_themes")
    world.set(content=["theme"])
    settle(world)
    assert "cart.title" not in [key for _, _, key, _ in shopify.registered]
    assert untranslated(shopify, "Winter") == []
    assert "access scope read_themes" in world.attention()["shop_list_refused"]


def test_a_usual_shops_small_lists_go_round_in_minutes_at_a_tenth_of_the_limit(world, shopify):
    usual = {"Link": 40, "OnlineStoreThemeJsonTemplate": 20, "ShopPolicy": 4, "Metaobject": 20}
    for type, count in usual.items():
        for _ in range(count):
            shopify.add(type, title="Sale")
    world.set(publish=False)
    world.tick(automatic=False)
    began, points = world.clock(), shopify.points
    for _ in range(12):
        world.watch(seconds=30)
    with world.database.read() as connection:
        lists = record.progress(connection).lists
    assert [name for name, its in lists.items() if its.comparing.ended_at <= began] == []
    assert (shopify.points - points) / 6 < 600


def test_a_full_theme_is_named_and_the_merchants_text_goes_first(world, shopify):
    shopify.theme_keys = 5
    settle(world)
    assert untranslated(shopify) == ["{{ count }} items shown"]
    assert "at most 3,400" in world.attention()["shop_writes_failing"]


def test_edits_of_every_kind_are_found_with_no_command(world, shopify):
    settle(world)
    for node in list(shopify.nodes.values()):
        shopify.update(
            node.id, **{k: v.replace("shown", "now shown") for k, v in node.content.items()}
        )
    for _ in range(12):
        world.watch(minutes=10)
        world.sweep()
        if not untranslated(shopify):
            break
    assert untranslated(shopify) == []


def test_a_poll_finds_a_products_metafields_and_a_pages_edit(world, shopify):
    settle(world)
    world.no_comparison_is_due()
    coat = shopify.nodes["gid://shopify/Product/900"]
    shopify.add_metafield(coat, "custom.origin", "Made here shown")
    shopify.update("gid://shopify/Page/901", title="Who we are shown")
    coat.updated_at = shopify.nodes["gid://shopify/Page/901"].updated_at = "2999"
    world.settle()
    assert untranslated(shopify) == []


def test_an_alt_text_that_is_cleared_or_a_heading_that_becomes_a_setting_is_removed(world, shopify):
    world.set(content=["product", "theme"])
    settle(world)
    (image,) = shopify.nodes["gid://shopify/Product/900"].images
    shopify.update(image.id, alt="")
    shopify.update(HEADING, **{f"{SECTION}.heading:1a": "2027"})
    settle(world)
    assert (image.held, shopify.nodes[HEADING].held) == ({}, {})


def test_an_image_that_joins_a_product_is_read_only_with_it(world, shopify):
    world.set(content=["product", "shop"])
    settle(world)
    (banner,) = (item for item in world.items() if item.key.startswith("MEDIA_IMAGE/"))
    image = shopify.nodes[f"gid://shopify/MediaImage/{banner.key.partition('/')[2]}"]
    shopify.nodes["gid://shopify/Product/900"].images.append(image)
    settle(world)
    assert not any(item.key.startswith("MEDIA_IMAGE/") for item in world.items())
    assert untranslated(shopify, "A banner") == []


def test_other_namespaces_can_be_chosen(world, shopify, owner):
    chosen = {"SHOPIFY_METAFIELD_NAMESPACES": "custom, mm-google-shopping"}
    world.start(**world.deepl.variables, **owner.variables, **chosen)
    world.set(content=["metafield"])
    settle(world)
    assert untranslated(shopify, "Brand new") == []


def test_a_deleted_link_is_dropped(world, shopify):
    link = shopify.add("Link", title="Sale shown")
    world.set(content=["menu"])
    settle(world)
    del shopify.nodes[link.id]
    settle(world)
    assert [item.title for item in world.items() if "LINK" in item.key] == ["Home shown"]


def test_every_query_is_valid_by_the_published_schema(world, shopify):
    if "SHOPIFY_SCHEMA" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SHOPIFY_SCHEMA is not set")
    with gzip.open(os.environ["SHOPIFY_SCHEMA"]) as file:
        schema = build_client_schema(json.load(file)["data"], assume_valid=True)
    settle(world)
    shopify.update("gid://shopify/Page/901", body_html="")
    shopify.nodes["gid://shopify/Page/901"].updated_at = "2999"
    settle(world)
    shop = world.services.shop
    for listing in shop.listings:
        shop.changes(listing, None, ["de", "fr"], shop.changes(listing, None, ["de", "fr"]).pending)
    written = re.findall(r"(?:query|mutation) (\w+)[ ]?[({]", getsource(queries))
    assert set(shopify.requests) == set(written)
    assert [error for query in shopify.queries for error in validate(schema, parse(query))] == []
    types = set(schema.type_map["TranslatableResourceType"].values)
    unread = {"ONLINE_STORE_THEME", "PRODUCT_OPTION", "PRODUCT_OPTION_VALUE"}  # or with a product
    assert {listing.name for listing in LISTINGS} == types - unread
