"""Makes our resources of Shopify's texts. A product takes in its options and its images."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec

from domain.catalog.resources import Format, Kind, Resource, ShopText, SourceText
from domain.catalog.shops import bare
from domain.errors import Refused
from domain.shop.interface import EVERY_FIELD, Denied, ShopList
from trueup.providers.files import products
from trueup.providers.files.shopify_values import CONTEXTS, field_name, format_of, is_shopifys
from trueup.providers.shops.shopify import queries
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import GID, THEME_STRINGS, gid_of, key_of, number_of
from trueup.providers.shops.shopify.queries import Details, KeyedText, Nodes, ProductOutline, Theme

_HEADER = re.compile(r"\A\s*/\*.*?\*/", re.DOTALL)  # the comment above a locale file's JSON
MARKUP = ("HTML", "INLINE_RICH_TEXT")
# Any other type of value, such as an address, a file or JSON, is left alone.
PROSE = (
    *MARKUP,
    *("STRING", "SINGLE_LINE_TEXT_FIELD", "MULTI_LINE_TEXT_FIELD", "RICH_TEXT_FIELD", "LINK"),
    *("LIST_SINGLE_LINE_TEXT_FIELD", "LIST_MULTI_LINE_TEXT_FIELD", "LIST_LINK"),
)
# A customer's or an order's metafields are private, and no visitor reads them.
PUBLIC_OWNERS = (
    *("Product", "ProductVariant", "Collection", "Page", "Blog", "Article"),
    *("Shop", "Market", "Location", "SellingPlan", "MediaImage"),
)
MAY_BE_A_PAGES = "it may be a page's or an article's: give the app the access scope read_content"


class Translatable(NamedTuple):
    """Something that Shopify translates on its own: all of a resource, or a piece of one."""

    id: str
    type: str
    field: str = ""  # in place of the name of its only key
    context: str = ""


Outline = tuple[Resource, list[Translatable]]  # it has no text yet. The first part is its own


class NodeTexts(NamedTuple):
    sources: dict[str, KeyedText]  # by key
    held: dict[str, list[KeyedText]]  # by language


def fetch(
    client: ShopifyClient, ids: Sequence[str], languages: Sequence[str]
) -> dict[str, NodeTexts]:
    """Return the texts by id. Shopify may leave some out."""
    query, shape = queries.texts(len(languages)), dict[str, Nodes[dict[str, str | list[KeyedText]]]]
    locales = {f"locale{n}": language for n, language in enumerate(languages)}
    size = min(queries.MOST_IDS, queries.MOST_POINTS // (2 + len(languages)))
    found = {}
    for start in range(0, len(ids), size):
        some = ids[start : start + size]
        for node in client.ask(query, shape, ids=some, first=len(some), **locales)["list"].nodes:
            lists = {alias: value for alias, value in node.items() if isinstance(value, list)}
            found[str(node["resourceId"])] = NodeTexts(
                {content.key: content for content in lists["translatableContent"]},
                {language: lists[f"held{n}"] for n, language in enumerate(languages)},
            )
    return found


def read(
    client: ShopifyClient,
    listing: ShopList,
    keys: Sequence[str],
    languages: Sequence[str],
    namespaces: Collection[str],
) -> list[Resource]:
    """What is not the merchant's text comes with no field, in case it was stored before."""
    if listing.kind is Kind.PRODUCT:
        outlines = list(_products(client, list(map(gid_of, keys)), queries.MEDIA_AT_FIRST))
    else:
        outlines = list(_others(client, listing, keys, namespaces))
    found = fetch(client, list({it.id: it for _, parts in outlines for it in parts}), languages)
    for gid in found if bare(listing.name) == THEME_STRINGS else ():
        _add_shipped_translations(client, gid, found[gid])
    return [
        _filled(it, parts, found) for it, parts in outlines if not parts or parts[0].id in found
    ]


def _filled(
    resource: Resource, parts: Sequence[Translatable], texts: Mapping[str, NodeTexts]
) -> Resource:
    """Add the sources of these parts, and the translations that the shop holds of them."""
    sources: list[SourceText] = []
    held: list[ShopText] = []
    for part in filter(lambda part: part.id in texts, parts):
        its = dict(_sources(part, texts[part.id]))
        sources += its.values()
        held += [
            ShopText(its[content.key].field, language, content.value or "", content.outdated)
            for language, contents in texts[part.id].held.items()
            for content in contents
            if content.key in its
        ]
    is_answered = all(part.id in texts for part in parts)
    replaces = EVERY_FIELD if is_answered and (sources or resource.kind is not Kind.PRODUCT) else ()
    return replace(resource, texts=tuple(sources), translations=tuple(held), replaces=replaces)


def _sources(part: Translatable, texts: NodeTexts) -> Iterator[tuple[str, SourceText]]:
    """A key that has a translation but no longer any prose is read as cleared."""
    translated = {content.key for contents in texts.held.values() for content in contents}
    for key in dict.fromkeys([*texts.sources, *sorted(translated)]):
        field, content = part.field or field_name(key, texts.sources), texts.sources.get(key)
        reference = f"{part.id}\t{key}\t{content.digest if content else ''}"
        if content and content.value and (text_format := _format(part, content)):
            context = part.context or CONTEXTS.get((part.type, key), "")
            yield key, SourceText(field, content.value, text_format, context, reference)
        elif key in translated and not is_shopifys(part.type, key):
            yield key, SourceText(field, "", reference=reference)


def _format(part: Translatable, content: KeyedText) -> Format | None:
    if not content.digest or content.type not in PROSE:
        return None
    found = format_of(part.type, content.key, content.value or "")
    return Format.HTML if found and content.type in MARKUP else found


def _add_shipped_translations(client: ShopifyClient, gid: str, texts: NodeTexts) -> None:
    """Add to `texts` what the theme's locale files hold, so that none is paid for or replaced."""
    languages = {f"locales/{language}.json": language for language in texts.held}
    theme_id = f"{GID}OnlineStoreTheme/{number_of(gid).partition('?')[0]}"
    theme, shape = None, dict[str, Theme | None]
    try:
        theme = client.ask(queries.LOCALE_FILES, shape, id=theme_id, names=[*languages])["theme"]
    except Denied:
        client.require("read_themes")  # or the theme's own translations would be written over
    except Refused:
        return
    for file in theme.files.nodes if theme and theme.files else ():
        held = texts.held.get(languages.get(file.filename, ""), [])
        listed = {content.key for content in held if content.value}
        text = _HEADER.sub("", file.body.get("content", ""))
        with suppress(msgspec.DecodeError, RecursionError):
            strings = dict(_strings(msgspec.json.decode(text)))
            held += [KeyedText(key, strings[key]) for key in sorted(strings.keys() - listed)]


def _strings(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield ".".join(path), value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _strings(inner, (*path, key))


def _others(
    client: ShopifyClient, listing: ShopList, keys: Sequence[str], namespaces: Collection[str]
) -> Iterator[Outline]:
    name, ids = bare(listing.name), list(map(gid_of, keys))
    found = _details(client, name, ids) if name in queries.DETAILS else []
    details = {each.id: each for each in found if each}
    for key, id_ in zip(keys, ids, strict=True):
        if part := _part(Translatable(id_, name), details.get(id_), namespaces):
            yield Resource(listing.kind, key, (), _status(details.get(id_))), [part]
        elif id_ in details:
            yield Resource(listing.kind, key, ()), []


def _details(client: ShopifyClient, resource_type: str, ids: list[str]) -> list[Details | None]:
    """Ask whose each resource is, and whether it is published, as far as the scopes allow."""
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


def _part(
    part: Translatable, details: Details | None, namespaces: Collection[str]
) -> Translatable | None:
    """Return None for an app's data, a private owner's, and whatever might be either."""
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


def _products(client: ShopifyClient, ids: Sequence[str], media: int) -> Iterator[Outline]:
    shop = client.shop.name
    for start in range(0, len(ids), queries.AT_ONCE):
        some = ids[start : start + queries.AT_ONCE]
        answer = client.ask(queries.OUTLINES, Nodes[ProductOutline | None], ids=some, media=media)
        for product in filter(None, answer.nodes):
            if len(product.media.nodes) == media < queries.MOST_MEDIA:
                yield from _products(client, [product.id], queries.MOST_MEDIA)
                continue
            its = list(_product_parts(product))
            resource = Resource(
                Kind.PRODUCT,
                key_of(shop, "PRODUCT", product.id),
                (),
                product.status.lower(),
                product.vendor,
                picture=product.featured_media.address if product.featured_media else "",
                tags=product.tags,
                parts=tuple(key_of(shop, it.type, it.id) for it in its if it.type == "MEDIA_IMAGE"),
            )
            yield resource, its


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
