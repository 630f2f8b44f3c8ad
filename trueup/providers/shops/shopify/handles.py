"""Makes a resource's translated handle from the translated title that the shop shows.

A handle is the part of a resource's address that names it, such as `wollmantel`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import structlog

from domain.catalog.resources import Kind, SourceText
from domain.shop.interface import Write
from trueup.providers.shops.shopify import resources, writer
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import gid_of, number_of

log = structlog.get_logger()

LONGEST_HANDLE = 100  # characters, which leaves room under Shopify's 255 for an id


def handles_for(title: str, id_: str, language: str) -> list[str]:
    """Return the handles to try in turn, as a plainer one may be taken. None, without words."""
    letters = unicodedata.normalize("NFKD", re.sub("['’™®]", "", title)).casefold()
    # Latin letters lose their accents. In other scripts such a mark makes another letter.
    letters = unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))
    words = "".join(it if unicodedata.category(it)[0] in "LMN" else " " for it in letters).split()
    handle = "-".join(words)[:LONGEST_HANDLE].strip("-")
    return [handle, f"{handle}-{id_}", f"{handle}-{id_}-{language.lower()}"] if handle else []


def give(
    client: ShopifyClient,
    kind: Kind,
    keys: Sequence[str],
    language: str,
    is_taken: Callable[[str], bool],
) -> Iterator[tuple[str, str]]:
    found = resources.fetch(client, list(map(gid_of, keys)), [language])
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
            handles = handles_for(title.value or "", number_of(id_), language)
            source = SourceText("handle", own.value, reference=f"{id_}\thandle\t{own.digest}")
            if handles[:1] in ([], [own.value]):  # its own handle serves, and a copy is refused
                yield key, own.value
            else:
                choices[key] = [Write(kind, key, language, source, None, it) for it in handles]
    tried: set[str] = set()
    while choices:
        writes = []
        for its in choices.values():
            if (write := its.pop(0)).new not in tried and not is_taken(write.new):
                tried.add(write.new)
                writes.append(write)
        for written in writer.write(client, writes):
            if written.stored:
                del choices[written.write.key]
                yield written.write.key, written.stored
            elif not choices[written.write.key]:
                log.warning("shop.handle_refused", key=written.write.key, error=written.error)
        choices = {key: its for key, its in choices.items() if its}
