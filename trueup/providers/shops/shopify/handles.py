"""Makes a resource's translated handle from the translated title that the shop shows."""

from collections.abc import Callable, Iterator, Sequence

import structlog

from domain.catalog.resources import Kind, SourceText
from domain.shop.handles import handles_for
from domain.shop.interface import Write
from trueup.providers.shops.shopify import texts, writer
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import gid_of

log = structlog.get_logger()


def give(
    client: ShopifyClient,
    kind: Kind,
    keys: Sequence[str],
    language: str,
    is_taken: Callable[[str], bool],
) -> Iterator[tuple[str, str]]:
    found = texts.fetch(client, list(map(gid_of, keys)), [language])
    choices: dict[str, list[Write]] = {}
    for key in (key for key in keys if gid_of(key) in found):
        id_ = gid_of(key)
        own = found[id_].sources.get("handle")
        held = {each.key: each for each in found[id_].held[language] if each.value}
        if "handle" in held:
            yield key, str(held["handle"].value)
        elif not (own and own.value):
            yield key, ""
        elif (title := held.get("title")) and not title.outdated:
            handles = handles_for(title.value or "", id_.rpartition("/")[2], language)
            source = SourceText("handle", own.value, reference=f"{id_}\thandle\t{own.digest}")
            if handles[:1] in ([], [own.value]):  # its own handle serves, and a copy is refused
                yield key, own.value
            else:
                choices[key] = [Write(kind, key, language, source, None, it) for it in handles]
    tried: set[str] = set()
    while writes := list(_next_choices(choices, tried, is_taken)):
        for written in writer.write(client, writes):
            if written.stored:
                del choices[written.write.key]
                yield written.write.key, written.stored
            elif not choices[written.write.key]:
                log.warning("shop.handle_refused", key=written.write.key, error=written.error)


def _next_choices(
    choices: dict[str, list[Write]], tried: set[str], is_taken: Callable[[str], bool]
) -> Iterator[Write]:
    for its in choices.values():
        while its and (its[0].new in tried or is_taken(its[0].new)):
            del its[0]
        if its:
            tried.add(its[0].new)
            yield its.pop(0)
