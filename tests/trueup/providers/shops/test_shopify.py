import pytest

from domain.catalog.resources import Kind
from domain.errors import BadCredentials, InputError, NeedsPerson, Throttled, Unavailable
from domain.settings import SweepSettings
from domain.shop.interface import Write
from tests.simulated.shopify import SimulatedShopify
from trueup.config import Environment
from trueup.providers.shops import shop_from


def connected(*values, prefix=""):
    names = ("STORE_URL", "ACCESS_TOKEN", "CLIENT_ID", "CLIENT_SECRET")
    variables = {f"{prefix}SHOPIFY_{name}": it for name, it in zip(names, values, strict=False)}
    return shop_from(Environment(**variables), prefix.lower()[:-1] or "main")


@pytest.fixture
def shopify():
    with SimulatedShopify() as shopify:
        yield shopify


@pytest.fixture
def shop(shopify):
    return connected(shopify.url, shopify.token)


def translated(resource):
    return [
        Write(resource.kind, resource.key, "de", t, None, f"DE {t.text}") for t in resource.texts
    ]


def test_a_product_comes_with_its_options_and_images_and_each_is_written_in_place(shopify, shop):
    options = {"Color": ["Cream", "40"], "Title": ["Default Title"]}
    content = {"title": "Coat", "handle": "coat", "meta_title": "Buy it", "product_type": "Coats"}
    node = shopify.add(
        "Product", 9, options=options, images=["A coat", ""], vendor="Acme", **content
    )
    node.status, node.tags = "DRAFT", ("spring",)
    (product,) = shop.read(Kind.PRODUCT, ["PRODUCT/9"], ["de"])
    assert (product.status, product.vendor, product.tags) == ("draft", "Acme", ("spring",))
    assert product.picture == "https://cdn.example/9.jpg"
    assert [(text.field, text.text, text.context) for text in product.texts] == [
        ("title", "Coat", ""),
        ("seo_title", "Buy it", ""),
        ("product_type", "Coats", "product category"),
        ("option:1", "Color", "product option"),
        ("option:1:2", "Cream", "color"),
        ("image_alt:6", "A coat", ""),
    ]
    shop.write(translated(product))
    assert ("gid://shopify/ProductOptionValue/2", "de", "name", "DE Cream") in shopify.registered
    assert (len(shopify.registered), shopify.requests.count("Register")) == (6, 1)


def test_the_largest_products_stay_under_the_limit_of_one_query(shopify, shop):
    keys = [f"PRODUCT/{number}" for number in range(1, shop.batch + 1)]
    for number in range(2, shop.batch + 1):
        shopify.add("Product", number, title="Cup")
    shopify.add("Product", 1, title="Cup", images=["A cup"] * 250, options={"Hue": ["Red"] * 300})
    for languages in (["de"], [f"l{n}" for n in range(20)]):
        largest, *others = shop.read(Kind.PRODUCT, keys, languages)
        assert (len(largest.texts), len(others)) == (552, shop.batch - 1)
    assert all(each.stored for each in shop.write(translated(largest)))


@pytest.mark.parametrize("all_or_nothing", [False, True])
def test_a_user_error_fails_only_the_field_that_it_names(shopify, shop, all_or_nothing):
    shopify.all_or_nothing, shopify.refuse = all_or_nothing, {"Buy"}
    shopify.add("Product", 1, title="Cup", meta_title="Buy it")
    (product,) = shop.read(Kind.PRODUCT, ["PRODUCT/1"], ["de"])
    outcomes = {e.write.source.field: e.stored or e.error for e in shop.write(translated(product))}
    refusal = "Shopify said: Value fails validation on resource"
    assert outcomes == {"title": "DE Cup", "seo_title": refusal}


def test_once_throttled_it_waits_for_the_bucket_and_is_not_throttled_again(shopify, shop):
    shopify.restore_rate, shopify.available = 1000, -50
    keys = [f"PRODUCT/{number}" for number in range(1, 101)]
    for number in range(1, 101):
        shopify.add("Product", number, title="Cup")
    shopify.before["Existing"] = lambda: setattr(shopify, "available", 0)
    for _ in range(5):
        assert shop.absent(Kind.PRODUCT, keys) == set()
    assert shopify.throttled == shop.calls["throttled"] <= 1


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (302, NeedsPerson),
        (402, NeedsPerson),
        (429, Throttled),
        (503, Unavailable),
        (200, Unavailable),
    ],
)
def test_a_status_has_its_meaning_and_no_redirect_is_followed(shopify, shop, status, error):
    shopify.status = status
    with pytest.raises(error):
        shop.absent(Kind.PRODUCT, ["PRODUCT/1"])


def test_check_names_what_is_missing(shopify, shop):
    assert "de, fr, it" in shop.check(SweepSettings(languages=("de",)))
    with pytest.raises(InputError, match="no locale es"):
        shop.check(SweepSettings(languages=("de", "es")))
    with pytest.raises(InputError, match="source_language=en"):
        shop.check(SweepSettings(source_language="de"))
    shopify.scopes.remove("read_locales")
    with pytest.raises(InputError, match="read_locales"):
        shop.check()
    with pytest.raises(BadCredentials, match="SHOPIFY_ACCESS_TOKEN"):
        connected(shopify.url, "wrong").check()


@pytest.mark.parametrize(
    "url",
    ["http://shop.example", "https://admin.shopify.com/store/a", "https://a:b@shop.example", ""],
)
def test_an_address_that_could_leak_the_token_is_refused_before_any_call(url):
    with pytest.raises(InputError, match="SHOPIFY_STORE_URL"):
        connected(url, "token")


def test_an_apps_token_is_asked_for_once_and_again_when_it_is_revoked_or_nearly_over(shopify):
    shop = connected(shopify.url, "", shopify.client_id, shopify.secret)
    shop.check()
    assert shopify.requests == ["Grant", "Access", "Locales"]
    shopify.token, shopify.token_seconds, shopify.requests = "another-token", 0, []
    shop.check()
    assert shopify.requests == ["Access", "Grant", "Access", "Grant", "Locales"]


def test_a_refused_secret_is_named_and_not_repeated(shopify):
    with pytest.raises(BadCredentials, match=r"invalid_client.*SHOPIFY_CLIENT_SECRET") as failure:
        connected(shopify.url, "", shopify.client_id, "mistyped").check()
    assert "mistyped" not in str(failure.value)


@pytest.mark.parametrize(
    ("status", "error"), [(307, NeedsPerson), (503, Unavailable), (200, Unavailable)]
)
def test_a_token_that_could_not_be_had_is_asked_for_again(shopify, status, error):
    shop, shopify.status = connected(shopify.url, "", shopify.client_id, shopify.secret), status
    with pytest.raises(error):
        shop.check()
    shopify.status = None
    shop.check()
    assert shopify.requests == ["Grant", "Grant", "Access", "Locales"]


@pytest.mark.parametrize("access", [("", "", ""), ("", "id", ""), ("", "", "s"), ("t", "id", "s")])
def test_there_is_one_way_in(shopify, access):
    with pytest.raises(InputError, match="either SHOPIFY_CLIENT_ID"):
        connected(shopify.url, *access)


def test_a_prefix_is_read_and_named(shopify):
    assert connected(shopify.url, shopify.token, prefix="EU_").check()
    with pytest.raises(BadCredentials, match="EU_SHOPIFY_ACCESS_TOKEN"):
        connected(shopify.url, "wrong", prefix="EU_").check()


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_translation_that_equals_its_source_is_written_or_else_the_source_shows(
    shopify, shop, is_refused
):
    node, shopify.refuses_copies = shopify.add("Product", 1, title="Jeans"), is_refused
    shopify.translate(node.id, "de", "title", "Hose")
    (product,) = shop.read(Kind.PRODUCT, ["PRODUCT/1"], ["de"])
    (written,) = shop.write(
        [Write(Kind.PRODUCT, product.key, "de", product.texts[0], "Hose", "Jeans")]
    )
    held = [value for value, _ in node.held.values()]
    assert (written.stored, held) == ("Jeans", [] if is_refused else ["Jeans"])
