"""The types of resource that are read from Shopify, and the keys that name them."""

from datetime import timedelta

from domain.catalog.resources import Kind
from domain.catalog.shops import bare, in_shop
from domain.shop.interface import ShopList
from trueup.providers.files.shopify_values import THEME, kind_of

GID = "gid://shopify/"
THEME_STRINGS = f"{THEME}_LOCALE_CONTENT"
# The connections of those types that can be sorted by their updated-at.
CONNECTIONS = {
    "COLLECTION": "collections",
    "PRODUCT": "products",
    "PAGE": "pages",
    "ARTICLE": "articles",
}


def _listing(name: str, points: int, seconds: int = 0, kind: Kind | None = None) -> ShopList:
    poll_every = timedelta(seconds=seconds) if seconds else None
    # A bulk operation shows neither whether a metaobject is published nor a theme's files.
    is_scanned = name not in ("METAOBJECT", THEME_STRINGS)
    return ShopList(name, kind or kind_of(name), f"{name}/", poll_every, points, False, is_scanned)


# With each one's points a minute, and the seconds between its polls. Together they stay under a
# tenth of the 6,000 points a minute of Shopify's smallest plan. A list that has no poll, and does
# not grow with the catalog, has enough to go round in about five minutes in a usual shop.
LISTINGS = (
    _listing("COLLECTION", 10, seconds=15),
    _listing("MENU", 8),
    _listing("LINK", 55),
    # ONLINE_STORE_THEME repeats these six. A language has room for only so many of their keys,
    # so the merchant's own text goes before the theme's strings.
    _listing(f"{THEME}_JSON_TEMPLATE", 35),
    _listing(f"{THEME}_SECTION_GROUP", 8),
    _listing(f"{THEME}_SETTINGS_DATA_SECTIONS", 5),
    _listing(f"{THEME}_SETTINGS_CATEGORY", 10),
    _listing(f"{THEME}_APP_EMBED", 4),
    _listing(THEME_STRINGS, 6),
    _listing("PRODUCT", 120, seconds=5),
    _listing("PAGE", 8, seconds=30),
    _listing("BLOG", 4),
    _listing("ARTICLE", 8, seconds=30),
    _listing("SHOP_POLICY", 10),
    _listing("SHOP", 4),
    _listing("FILTER", 8),
    _listing("DELIVERY_METHOD_DEFINITION", 6),
    _listing("PAYMENT_GATEWAY", 4),
    _listing("SELLING_PLAN_GROUP", 4),
    _listing("SELLING_PLAN", 4),
    _listing("COLLECTION_IMAGE", 8),
    _listing("ARTICLE_IMAGE", 4),
    _listing("METAOBJECT", 45),
    _listing("METAFIELD", 25),
    _listing("MEDIA_IMAGE", 10, kind=Kind.SHOP),  # a product's images are read with the product
    _listing("EMAIL_TEMPLATE", 2),
    _listing("PACKING_SLIP_TEMPLATE", 2),
)


def key_of(shop: str, resource_type: str, gid: str) -> str:
    """Return a key such as PAGE/7, as in the translation CSV, or TYPE/gid where that is not it."""
    return in_shop(shop, f"{resource_type}/{gid.removeprefix(_usual_start(resource_type))}")


def type_of(key: str) -> str:
    """It also takes a list's name."""
    return bare(key).partition("/")[0]


def gid_of(key: str) -> str:
    rest = key.partition("/")[2]
    return rest if rest.startswith(GID) else _usual_start(type_of(key)) + rest


def number_of(gid: str) -> str:
    return gid.rpartition("/")[2]


def _usual_start(resource_type: str) -> str:
    return f"{GID}{resource_type.title().replace('_', '')}/"
