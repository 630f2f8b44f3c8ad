"""The kinds of live shop. To add one, write a `Shop` and declare it in `SHOPS`."""

from domain.catalog.shops import MAIN, variable_prefix
from domain.errors import InputError
from domain.shop.interface import Shop
from trueup.config import Environment
from trueup.providers.registry import Provider, by_name

SQL = Provider[Shop](
    name="a shop's own database",
    code=f"{__name__}.sql.shop:SqlShop",
    needs=("TRUEUP_CATALOG_URL",),
    takes={"TRUEUP_CATALOG_CONFIG": "catalog.toml"},
)
SHOPIFY = Provider[Shop](
    name="Shopify",
    code=f"{__name__}.shopify.shop:Shopify",
    needs=("SHOPIFY_STORE_URL",),
    takes={
        "SHOPIFY_CLIENT_ID": "",
        "SHOPIFY_CLIENT_SECRET": "",
        "SHOPIFY_ACCESS_TOKEN": "",
        "SHOPIFY_METAFIELD_NAMESPACES": "custom",
    },
)
WOOCOMMERCE = Provider[Shop](
    name="WooCommerce",
    code=f"{__name__}.woocommerce.shop:WooCommerce",
    needs=(
        *("WOOCOMMERCE_URL", "WOOCOMMERCE_USER", "WOOCOMMERCE_APP_PASSWORD"),
        "TRANSLATEPRESS_DATABASE_URL",
    ),
)
SHOPS = by_name(SQL, SHOPIFY, WOOCOMMERCE)


def configured(environment: Environment, name: str = MAIN) -> list[Provider[Shop]]:
    """Return the kinds of shop with any variable set, apart from those that have a default."""
    prefix = variable_prefix(name)
    return [
        shop
        for shop in SHOPS.values()
        if any(
            prefix + each in environment.variables and not shop.takes.get(each)
            for each in shop.variable_names
        )
    ]


def live_names(environment: Environment) -> list[str]:
    return [name for name in environment.shops if configured(environment, name)]


def shop_from(environment: Environment, name: str = MAIN) -> Shop | None:
    """Return the live shop of this name, if there is one, without calling it."""
    shops, prefix = configured(environment, name), variable_prefix(name)
    if len(shops) > 1:
        either = " or ".join(f"{each.name} ({prefix}{each.needs[0]})" for each in shops)
        raise InputError(
            f"two shops are configured: set the variables of either {either}, "
            "or give each a name in TRUEUP_SHOPS"
        )
    return shops[0].connect(environment, name, prefix=prefix) if shops else None
