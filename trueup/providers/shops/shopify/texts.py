"""Reads the sources and translations of anything that Shopify can translate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from domain.catalog.resources import Format, ShopText, SourceText
from domain.errors import Refused
from domain.shop.interface import Denied
from trueup.providers.files.shopify_values import CONTEXTS, field_name, format_of, is_shopifys
from trueup.providers.shops.shopify import queries
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import GID, number_of
from trueup.providers.shops.shopify.queries import KeyedText, Nodes, Theme, ThemeFile

_HEADER = re.compile(r"\A\s*/\*.*?\*/", re.DOTALL)  # the comment above a locale file's JSON
MARKUP = ("HTML", "INLINE_RICH_TEXT")
# Any other type of value, such as an address, a file or JSON, is left alone.
PROSE = (
    *MARKUP,
    *("STRING", "SINGLE_LINE_TEXT_FIELD", "MULTI_LINE_TEXT_FIELD", "RICH_TEXT_FIELD", "LINK"),
    *("LIST_SINGLE_LINE_TEXT_FIELD", "LIST_MULTI_LINE_TEXT_FIELD", "LIST_LINK"),
)


class Translatable(NamedTuple):
    """Something that Shopify translates on its own: all of a resource, or a piece of one."""

    id: str
    type: str
    field: str = ""  # in place of the name of its only key
    context: str = ""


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


def gather(
    parts: Sequence[Translatable], texts: Mapping[str, NodeTexts]
) -> tuple[tuple[SourceText, ...], tuple[ShopText, ...]]:
    """Return the sources of these parts, and the translations that the shop holds of them."""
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
    return tuple(sources), tuple(held)


def address(source: SourceText) -> list[str]:
    """Return the id, key and digest that a translation of `source` is registered with."""
    return source.reference.split("\t")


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


def add_shipped_translations(client: ShopifyClient, gid: str, texts: NodeTexts) -> None:
    """Add to `texts` what the theme's locale files hold, so that none is paid for or replaced."""
    languages = {f"locales/{language}.json": language for language in texts.held}
    theme_id = f"{GID}OnlineStoreTheme/{number_of(gid).partition('?')[0]}"
    for file in _files(client, theme_id, list(languages)):
        held = texts.held.get(languages.get(file.filename, ""), [])
        listed = {content.key for content in held if content.value}
        text = _HEADER.sub("", file.body.get("content", ""))
        with suppress(msgspec.DecodeError, RecursionError):
            strings = dict(_strings(msgspec.json.decode(text)))
            held += [KeyedText(key, strings[key]) for key in sorted(strings.keys() - listed)]


def _files(client: ShopifyClient, theme_id: str, names: list[str]) -> list[ThemeFile]:
    try:
        answer = client.ask(queries.LOCALE_FILES, dict[str, Theme | None], id=theme_id, names=names)
    except Denied:
        client.require("read_themes")  # or the theme's own translations would be written over
        return []
    except Refused:
        return []
    theme = answer["theme"]
    return theme.files.nodes if theme and theme.files else []


def _strings(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield ".".join(path), value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _strings(inner, (*path, key))
