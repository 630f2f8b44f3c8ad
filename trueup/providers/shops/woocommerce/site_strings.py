"""The strings that visitors have met outside the text of products and pages, as in menus.

TranslatePress also notes what account and order pages show: names, streets, order notes, reviews.
No list of those can be whole, so only words that stand in published content may reach an engine.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Select, func, or_, select

from domain.catalog.resources import Resource
from domain.shop.interface import EVERY_FIELD, ShopList
from trueup.providers.shops.woocommerce.rest import source_text
from trueup.providers.shops.woocommerce.site import Site
from trueup.providers.shops.woocommerce.strings import bare_words, words
from trueup.providers.shops.woocommerce.tables import SiteTables

# Plugins keep forms' entries and reviews as published posts too, so the types are named.
_POST_TYPES = (
    *("page", "post", "nav_menu_item", "elementor_library"),
    *("wp_navigation", "wp_template", "wp_template_part", "wp_block"),
)
_OPTIONS = ("blogname", "blogdescription", "woocommerce_demo_store_notice")
_OPTION_PREFIXES = ("widget_", "theme_mods_")
KEPT_SECONDS = 3_600
# An address, a file's name, or a code such as a SKU.
_NOT_A_WORD = re.compile(r"[@_\d]|\w[./]\w|://")
_CODE = re.compile(r"[{}]|=>|\(\)|#!trp")
_MARGIN = 15.0  # of log-probability, for a string to count as translated already


class SiteStrings:
    def __init__(self) -> None:
        self._checksums: dict[str, int] = {}  # of each part of what is published
        self._words: dict[str, str] = {}  # likewise
        self._newest, self._expires = 0, 0.0  # the last string that was met before they were read

    def read(self, tables: SiteTables, listing: ShopList, ids: Sequence[int]) -> Iterator[Resource]:
        """One that is not to be translated is read as blank."""
        strings = tables.originals("id", ids)
        read_elsewhere = tables.of_products(ids) | tables.of_pages(strings)
        prose = {
            id_: words(markup)
            for id_, markup in strings.items()
            if id_ not in read_elsewhere and "<" not in markup
            if is_prose(words(markup), tables.site)
        }
        wanted = self._public(tables, prose)
        for id_, markup in strings.items():
            text = source_text("text", markup if id_ in wanted else "")
            yield Resource(listing.kind, f"{listing.prefix}{id_}", (text,), replaces=EVERY_FIELD)

    def _public(self, tables: SiteTables, texts: Mapping[int, str]) -> set[int]:
        """Return the ids of the strings that are public, or list public ones between commas."""
        lacking = {id_: text for id_, text in texts.items() if not self._has(text)}
        if lacking and (max(lacking) > self._newest or time.monotonic() > self._expires):
            self._newest = tables.connection.scalar(func.max(tables.strings.c.id)) or 0
            self._read_changes(tables)
            self._expires = time.monotonic() + KEPT_SECONDS
        parts = {
            id_: {part.strip() for part in text.split(",") if not self._has(part)}
            for id_, text in lacking.items()
        }
        # A part may also be a whole string of some product, as an attribute's value is.
        found = tables.originals("original", set().union(*parts.values())) if parts else {}
        values = {found[id_] for id_ in tables.of_products(found)} if found else set()
        return {id_ for id_ in texts if parts.get(id_, set()) <= values}

    def _read_changes(self, tables: SiteTables) -> None:
        """Read only the parts whose checksum has changed, since each order brings new strings."""
        for name, query in _published(tables.site).items():
            total = query.with_only_columns(func.sum(func.crc32(*query.selected_columns)))
            checksum = int(tables.connection.scalar(total) or 0)
            if self._checksums.get(name) != checksum:
                texts = filter(None, tables.connection.scalars(query))
                self._words[name] = "\n".join(map(bare_words, texts))
                self._checksums[name] = checksum

    def _has(self, text: str) -> bool:
        words = bare_words(text)
        return not words or any(words in part for part in self._words.values())


def _published(site: Site) -> dict[str, Select[Any]]:
    posts, options = site.table("posts").c, site.table("options").c
    published, name = posts.post_status == "publish", options.option_name
    content = func.concat_ws(" ", posts.post_title, posts.post_excerpt, posts.post_content)
    prefixed = (name.startswith(each, autoescape=True) for each in _OPTION_PREFIXES)
    return {
        "pages": select(content).where(published, posts.post_type.in_(_POST_TYPES)),
        "products": select(posts.post_title).where(published, posts.post_type == "product"),
        "terms": select(site.table("terms").c.name),
        "terms' descriptions": select(site.table("term_taxonomy").c.description),
        "options": select(options.option_value).where(or_(name.in_(_OPTIONS), *prefixed)),
    }


def is_prose(text: str, site: Site) -> bool:
    """Say whether it has words, and is not plainly in one of the site's other languages."""
    real = " ".join(word for word in text.split() if not _NOT_A_WORD.search(word))
    if _CODE.search(text) or not re.search(r"[^\W\d_]{2}", real):
        return False
    import py3langid  # only now, since it is slow to load

    scores = dict(py3langid.rank(real))
    own, *others = (scores.get(each.split("_")[0]) for each in (site.default_locale, *site.locales))
    return own is None or all(other is None or other - own <= _MARGIN for other in others)
