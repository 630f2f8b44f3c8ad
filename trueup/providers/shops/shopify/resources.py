"""Makes our resources of Shopify's. A product takes in its options and its images."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from domain.catalog.resources import Kind, Resource
from domain.errors import Refused
from domain.shop.interface import EVERY_FIELD, Denied
from trueup.providers.files import products
from trueup.providers.files.shopify_values import format_of
from trueup.providers.shops.shopify import queries, texts
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import (
    THEME_STRINGS,
    gid_of,
    key_of,
    number_of,
    type_of,
)
from trueup.providers.shops.shopify.queries import Details, Nodes, ProductOutline
from trueup.providers.shops.shopify.texts import Translatable

# A customer's or an order's metafields are private, and no visitor reads them.
PUBLIC_OWNERS = (
    *("Product", "ProductVariant", "Collection", "Page", "Blog", "Article"),
    *("Shop", "Market", "Location", "SellingPlan", "MediaImage"),
)
MAY_BE_A_PAGES = "it may be a page's or an article's: give the app the access scope read_content"


def read_others(
    client: ShopifyClient,
    kind: Kind,
    keys: Sequence[str],
    languages: Sequence[str],
    namespaces: Collection[str],
) -> Iterator[Resource]:
    """What is not the merchant's text comes with no field, in case it was stored before."""
    details = _details(client, keys)
    parts = {key: _part(key, details.get(gid_of(key)), namespaces) for key in keys}
    found = texts.fetch(client, [part.id for part in parts.values() if part], languages)
    for key, part in parts.items():
        its = details.get(gid_of(key))
        if part and part.id in found:
            if part.type == THEME_STRINGS:
                texts.add_shipped_translations(client, part.id, found[part.id])
            sources, held = texts.gather([part], found)
            yield Resource(kind, key, sources, _status(its), "", held, EVERY_FIELD)
        elif its and not part:
            yield Resource(kind, key, (), replaces=EVERY_FIELD)


def _details(client: ShopifyClient, keys: Sequence[str]) -> dict[str, Details]:
    """Ask whose each resource is, and whether it is published, as far as the scopes allow."""
    found: list[Details | None] = []
    for resource_type in queries.DETAILS:
        if ids := [gid_of(key) for key in keys if type_of(key) == resource_type]:
            found += _details_of_type(client, resource_type, ids)
    return {each.id: each for each in found if each}


def _details_of_type(
    client: ShopifyClient, resource_type: str, ids: list[str]
) -> list[Details | None]:
    query, shape = queries.DETAILS[resource_type], Nodes[Details | None]
    if resource_type in ("PAGE", "ARTICLE"):
        with suppress(Denied, Refused):
            return client.ask(query, shape, Denied, ids=ids).nodes
        return []  # it is worth translating even if we may not know whether it is published
    # Without this scope, a metafield that is denied need not be a private one.
    if resource_type == "METAFIELD" and client.lacks("read_content"):
        try:
            return client.ask(query, shape, ids=ids).nodes
        except Denied:
            raise Refused(MAY_BE_A_PAGES) from None
    found = client.ask(query, shape, Denied, ids=ids).nodes
    if resource_type == "METAOBJECT" and None in found:
        client.require("read_metaobjects")
    return found


def _part(key: str, details: Details | None, namespaces: Collection[str]) -> Translatable | None:
    """Return None for an app's data, a private owner's, and whatever might be either."""
    part = Translatable(gid_of(key), type_of(key))
    if part.type == "METAOBJECT":
        return part if details and not details.type.startswith("app--") else None
    if part.type != "METAFIELD":
        return part
    if not (details and details.owner and details.owner.type in PUBLIC_OWNERS):
        return None
    if details.namespace not in namespaces:
        return None
    name = details.definition["name"] if details.definition else details.key.replace("_", " ")
    return part._replace(field=f"{details.namespace}.{details.key}", context=name.casefold())


def _status(details: Details | None) -> str:
    if details is None:
        return "active"
    if details.owner:
        return (details.owner.product or details.owner).status.lower()
    if publishable := details.capabilities.get("publishable"):
        return publishable.status.lower()
    return "active" if details.is_published else "draft"


def read_products(
    client: ShopifyClient, keys: Sequence[str], languages: Sequence[str]
) -> Iterator[Resource]:
    outlines = list(_outlines(client, list(map(gid_of, keys)), queries.MEDIA_AT_FIRST))
    parts = {outline.id: list(_product_parts(outline)) for outline in outlines}
    ids = list(dict.fromkeys(part.id for each in parts.values() for part in each))
    found, shop = texts.fetch(client, ids, languages), client.shop.name
    for outline in filter(lambda outline: outline.id in found, outlines):
        its = parts[outline.id]
        sources, held = texts.gather(its, found)
        is_whole = sources and all(part.id in found for part in its)
        yield Resource(
            Kind.PRODUCT,
            key_of(shop, "PRODUCT", outline.id),
            sources,
            outline.status.lower(),
            outline.vendor,
            held,
            replaces=EVERY_FIELD if is_whole else (),
            picture=outline.featured_media.address if outline.featured_media else "",
            tags=outline.tags,
            parts=tuple(key_of(shop, it.type, it.id) for it in its if it.type == "MEDIA_IMAGE"),
        )


def _outlines(client: ShopifyClient, ids: Sequence[str], media: int) -> Iterator[ProductOutline]:
    for start in range(0, len(ids), queries.AT_ONCE):
        some = ids[start : start + queries.AT_ONCE]
        answer = client.ask(queries.OUTLINES, Nodes[ProductOutline | None], ids=some, media=media)
        for outline in filter(None, answer.nodes):
            if len(outline.media.nodes) == media < queries.MOST_MEDIA:
                yield from _outlines(client, [outline.id], queries.MOST_MEDIA)
            else:
                yield outline


def _product_parts(outline: ProductOutline) -> Iterator[Translatable]:
    """Fields are named by id, so that a renamed option is a changed source and not a new one."""
    yield Translatable(outline.id, "PRODUCT")
    for option in outline.options:
        if [value.name for value in option.option_values] == [products.PLACEHOLDER_VALUE]:
            continue
        field = f"{products.OPTION}{number_of(option.id)}"
        yield Translatable(option.id, "PRODUCT_OPTION", field)
        for value in option.option_values:
            if format_of("PRODUCT_OPTION_VALUE", "name", value.name):
                name = f"{field}:{number_of(value.id)}"
                yield Translatable(value.id, "PRODUCT_OPTION_VALUE", name, option.name.casefold())
    for media in outline.media.nodes:
        if media.media_content_type == "IMAGE":
            yield Translatable(
                media.id, "MEDIA_IMAGE", f"{products.IMAGE_ALT}{number_of(media.id)}"
            )
