"""A WordPress site's tables: their names, TranslatePress's languages, and the lists of ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    String,
    TableClause,
    cast,
    column,
    inspect,
    literal,
    select,
    table,
    true,
    tuple_,
)

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.shop.interface import Listed, ShopList
from trueup.providers.registry import Variables

VARIABLE = "TRANSLATEPRESS_DATABASE_URL"
_ORIGINALS = "trp_original_strings"
_COLUMNS = {
    "options": "option_name option_value",
    "posts": "ID post_type post_status post_modified_gmt post_title post_excerpt post_content",
    "term_taxonomy": "term_id taxonomy description",
    "terms": "name",
    _ORIGINALS: "id original",
    "trp_original_meta": "original_id meta_key meta_value",
}
_DICTIONARY = "id original translated status block_type original_id"
_SPELLINGS = {"zh_hans": "zh_cn", "zh_hant": "zh_tw", "no": "nb"}
STATUSES = ("publish", "future", "draft", "pending", "private")
POLL_EVERY = timedelta(seconds=4)
PRODUCTS = ShopList("products", Kind.PRODUCT, "product/", POLL_EVERY, pace=60)
STRINGS = ShopList("strings that visitors have met", Kind.SHOP, "string/", POLL_EVERY)
# Each list with its taxonomy or its type of post, and its REST route.
TERMS = {
    ShopList("categories", Kind.CATEGORY, "category/"): ("product_cat", "categories"),
    ShopList("tags", Kind.CATEGORY, "tag/"): ("product_tag", "tags"),
}
POSTS = {
    PRODUCTS: ("product", "product"),
    ShopList("pages", Kind.PAGE, "page/", POLL_EVERY * 4, pace=5): ("page", "pages"),
    ShopList("posts", Kind.ARTICLE, "post/", POLL_EVERY * 4, pace=5): ("post", "posts"),
}


@dataclass(frozen=True)
class Site:
    prefix: str
    default_locale: str = ""
    locales: tuple[str, ...] = ()  # the others

    def table(self, name: str) -> TableClause:
        return table(self.prefix + name, *map(column, _COLUMNS.get(name, _DICTIONARY).split()))

    def dictionary(self, language: str) -> TableClause:
        return self.table(f"trp_dictionary_{self.default_locale}_{self.locale(language)}".lower())

    def locale(self, language: str) -> str:
        """Return the site's locale for one of our languages, such as de_DE for de."""
        found = [each for each in self.locales if is_locale_of(each, language)]
        plainest = (_spelled(language), f"{language}_{language}")
        found = [each for each in found if each.lower() in plainest] or found
        if not found:
            raise InputError(
                f"TranslatePress does not translate into {language}: "
                "add it in WordPress under Settings > TranslatePress"
            )
        if len(found) > 1:
            raise InputError(
                f"TranslatePress has {' and '.join(found)}: "
                f"in `languages`, give the region in place of {language}"
            )
        return found[0]


def is_locale_of(locale: str, language: str) -> bool:
    return f"{locale.lower()}_".startswith(f"{_spelled(language)}_")


def find_site(connection: Connection, variables: Variables) -> Site:
    """Where the database holds several sites, take the one whose address is the shop's."""
    url, database = variables["WOOCOMMERCE_URL"], variables.spelled(VARIABLE)
    names = inspect(connection).get_table_names()
    sites = [Site(name.removesuffix(_ORIGINALS)) for name in names if name.endswith(_ORIGINALS)]
    sites = [site for site in sites if f"{site.prefix}options" in names]
    if len(sites) > 1:
        sites = [each for each in sites if _bare(_option(connection, each, "home")) == _bare(url)]
        if len(sites) != 1:
            raise InputError(
                f"{database} holds several sites: "
                f"{variables.prefix}WOOCOMMERCE_URL must be the address of just one"
            )
    settings = _option(connection, sites[0], "trp_settings") if sites else ""
    # The option is an array as PHP serializes it.
    default = re.search(r'"default-language";s:\d+:"(\w+)"', settings)
    languages = re.search(r'"translation-languages";a:\d+:\{([^}]*)\}', settings)
    if not (default and languages):
        raise InputError(
            f"{database} shows no TranslatePress: add a language under Settings > TranslatePress, "
            "and let this user read its tables and WordPress's options"
        )
    others = (each for each in re.findall(r'"(\w+)"', languages[1]) if each != default[1])
    return Site(sites[0].prefix, default[1], tuple(others))


def _option(connection: Connection, site: Site, name: str) -> str:
    options = site.table("options").c
    return connection.scalar(select(options.option_value).where(options.option_name == name)) or ""


def _spelled(language: str) -> str:
    spelled = language.lower().replace("-", "_")
    return _SPELLINGS.get(spelled, spelled)


def _bare(url: str) -> str:
    return url.partition("://")[2].rstrip("/").lower()


def id_of(key: str) -> int:
    return int(key.rpartition("/")[2])


class Ids:
    """The REST API pages by offset, so a deletion would skip an id. The tables do not."""

    def __init__(self, connection: Connection, site: Site, listing: ShopList) -> None:
        self._execute, self._prefix = connection.execute, listing.prefix
        self._time: ColumnElement[Any] | None = None  # a string never changes, so it needs none
        self._listed: ColumnElement[bool] = true()
        if listing in POSTS:
            posts = site.table("posts").c
            self._id, self._time = posts.ID, cast(posts.post_modified_gmt, String)
            self._listed = (posts.post_type == POSTS[listing][0]) & posts.post_status.in_(STATUSES)
        elif listing in TERMS:
            terms = site.table("term_taxonomy").c
            self._id, self._listed = terms.term_id, terms.taxonomy == TERMS[listing][0]
        else:
            self._id = site.table("trp_original_strings").c.id

    def page(self, after: str | None, most: int, *, by_time: bool, last: bool) -> list[Listed]:
        order = [self._time, self._id] if by_time and self._time is not None else [self._id]
        query = select(*order).where(self._listed).limit(most)
        if after:
            *time, id_ = after.split("|")
            query = query.where(tuple_(*order) > tuple_(*map(literal, [*time, int(id_)])))
        rows = self._execute(query.order_by(*(each.desc() if last else each for each in order)))
        return [
            Listed(f"{self._prefix}{id_}", "|".join([*time, str(id_)]), "".join(time))
            for *time, id_ in rows
        ]

    def absent(self, keys: Sequence[str]) -> set[str]:
        query = select(self._id).where(self._listed, self._id.in_(list(map(id_of, keys))))
        return set(keys) - {f"{self._prefix}{id_}" for id_ in self._execute(query).scalars()}
