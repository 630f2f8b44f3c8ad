"""Gathers a product's text, which Shopify spreads over the product, its options and its images."""

from collections.abc import Iterator, Sequence

from domain.catalog.resources import Kind, Resource
from domain.shop.interface import EVERY_FIELD
from trueup.providers.files import products
from trueup.providers.files.shopify_values import format_of
from trueup.providers.shops.shopify import queries, texts
from trueup.providers.shops.shopify.client import Client
from trueup.providers.shops.shopify.listings import gid_of, key_of
from trueup.providers.shops.shopify.queries import Nodes, Outline
from trueup.providers.shops.shopify.texts import Part


def read(client: Client, keys: Sequence[str], languages: Sequence[str]) -> Iterator[Resource]:
    outlines = list(_outlines(client, list(map(gid_of, keys)), queries.MEDIA_AT_FIRST))
    parts = {outline.id: list(_parts(outline)) for outline in outlines}
    ids = list(dict.fromkeys(part.id for each in parts.values() for part in each))
    found = texts.fetch(client, ids, languages)
    for outline in filter(lambda outline: outline.id in found, outlines):
        its = parts[outline.id]
        sources, held = texts.gather(its, found)
        is_whole = sources and all(part.id in found for part in its)
        yield Resource(
            Kind.PRODUCT,
            key_of("PRODUCT", outline.id),
            sources,
            outline.status.lower(),
            outline.vendor,
            held,
            replaces=EVERY_FIELD if is_whole else (),
            picture=outline.picture,
            tags=outline.tags,
            parts=tuple(key_of(part.type, part.id) for part in its if part.type == "MEDIA_IMAGE"),
        )


def _outlines(client: Client, ids: Sequence[str], media: int) -> Iterator[Outline]:
    for start in range(0, len(ids), queries.AT_ONCE):
        some = ids[start : start + queries.AT_ONCE]
        answer = client.ask(queries.OUTLINES, Nodes[Outline | None], ids=some, media=media)
        for outline in filter(None, answer.nodes):
            if len(outline.media.nodes) == media < queries.MOST_MEDIA:
                yield from _outlines(client, [outline.id], queries.MOST_MEDIA)
            else:
                yield outline


def _parts(outline: Outline) -> Iterator[Part]:
    """Fields are named by id, so that a renamed option is a changed source and not a new one."""
    yield Part(outline.id, "PRODUCT")
    for option in outline.options:
        if [value.name for value in option.option_values] == [products.PLACEHOLDER_VALUE]:
            continue
        field = f"{products.OPTION}{_number(option.id)}"
        yield Part(option.id, "PRODUCT_OPTION", field)
        for value in option.option_values:
            if format_of("PRODUCT_OPTION_VALUE", "name", value.name):
                name = f"{field}:{_number(value.id)}"
                yield Part(value.id, "PRODUCT_OPTION_VALUE", name, option.name.casefold())
    for media in outline.media.nodes:
        if media.media_content_type == "IMAGE":
            yield Part(media.id, "MEDIA_IMAGE", f"{products.IMAGE_ALT}{_number(media.id)}")


def _number(gid: str) -> str:
    return gid.rpartition("/")[2]
