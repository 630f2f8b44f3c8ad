"""The strings that visitors have met outside the text of products and pages, as in menus.

TranslatePress also notes what account and order pages show: names, streets, order notes, reviews.
No list of those can be whole, so only words that stand in published content may reach an engine.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, or_, select

from domain.catalog.resources import Kind, Resource
from domain.shop.interface import EVERY_FIELD
from trueup.providers.shops.woocommerce.originals import Originals
from trueup.providers.shops.woocommerce.rest import source_text
from trueup.providers.shops.woocommerce.site import Site
from trueup.providers.shops.woocommerce.strings import bare_words, words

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


class _Published(NamedTuple):
    checksum: int
    words: str


class PublicText:
    def __init__(self) -> None:
        self._parts: dict[str, _Published] = {}
        self._newest, self._expires = 0, 0.0  # the last string that was met before they were read

    def among(self, connection: Connection, site: Site, texts: Mapping[int, str]) -> set[int]:
        """Return the ids of the strings that are public, or list public ones between commas."""
        lacking = {id_: text for id_, text in texts.items() if not self._has(text)}
        if lacking and (max(lacking) > self._newest or time.monotonic() > self._expires):
            self._newest = connection.scalar(func.max(site.table("trp_original_strings").c.id)) or 0
            self._read_changes(connection, site)
            self._expires = time.monotonic() + KEPT_SECONDS
        parts = {
            id_: {part.strip() for part in text.split(",") if not self._has(part)}
            for id_, text in lacking.items()
        }
        values = Originals(connection, site).in_products(set().union(*parts.values()))
        return {id_ for id_ in texts if parts.get(id_, set()) <= values}

    def _read_changes(self, connection: Connection, site: Site) -> None:
        """Read only the parts whose checksum has changed, since each order brings new strings."""
        for name, query in _published(site).items():
            total = query.with_only_columns(func.sum(func.crc32(*query.selected_columns)))
            checksum = int(connection.scalar(total) or 0)
            if name not in self._parts or self._parts[name].checksum != checksum:
                texts = filter(None, connection.scalars(query))
                self._parts[name] = _Published(checksum, "\n".join(map(bare_words, texts)))

    def _has(self, text: str) -> bool:
        words = bare_words(text)
        return not words or any(words in part.words for part in self._parts.values())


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


def site_strings(
    connection: Connection, site: Site, public: PublicText, ids: Sequence[int]
) -> Iterator[Resource]:
    """Read these strings. One that is not to be translated is read as blank."""
    originals = Originals(connection, site)
    strings = originals.texts(ids)
    read_elsewhere = originals.of_products(ids) | originals.of_pages(strings)
    prose = {
        id_: words(markup)
        for id_, markup in strings.items()
        if id_ not in read_elsewhere and "<" not in markup and is_prose(words(markup), site)
    }
    wanted = public.among(connection, site, prose)
    for id_, markup in strings.items():
        text = source_text("text", markup if id_ in wanted else "")
        yield Resource(Kind.SHOP, f"string/{id_}", (text,), replaces=EVERY_FIELD)


def is_prose(text: str, site: Site) -> bool:
    """Say whether it has words, and is not plainly in one of the site's other languages."""
    real = " ".join(word for word in text.split() if not _NOT_A_WORD.search(word))
    if _CODE.search(text) or not re.search(r"[^\W\d_]{2}", real):
        return False
    import py3langid  # only now, since it is slow to load

    scores = dict(py3langid.rank(real))
    own, *others = (scores.get(each.split("_")[0]) for each in (site.default_locale, *site.locales))
    return own is None or all(other is None or other - own <= _MARGIN for other in others)
