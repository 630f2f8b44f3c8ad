"""A WordPress site: its lists, the names of its tables, and TranslatePress's languages."""

import re
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, TableClause, column, inspect, select, table

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.shop.interface import ShopList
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
LISTINGS = (
    ShopList("categories", Kind.CATEGORY, "category/"),
    ShopList("tags", Kind.CATEGORY, "tag/"),
    ShopList("products", Kind.PRODUCT, "product/", POLL_EVERY, pace=60),
    ShopList("pages", Kind.PAGE, "page/", POLL_EVERY * 4, pace=5),
    ShopList("posts", Kind.ARTICLE, "post/", POLL_EVERY * 4, pace=5),
    ShopList("strings that visitors have met", Kind.SHOP, "string/", POLL_EVERY),
)
TAXONOMIES = {"categories": "product_cat", "tags": "product_tag"}
POST_TYPES = {Kind.PRODUCT: "product", Kind.PAGE: "page", Kind.ARTICLE: "post"}


@dataclass(frozen=True)
class Site:
    prefix: str
    default_locale: str = ""
    locales: tuple[str, ...] = ()  # the others

    @staticmethod
    def find(connection: Connection, variables: Variables) -> "Site":
        """Where the database holds several sites, take the one whose address is the shop's."""
        url, database = variables["WOOCOMMERCE_URL"], variables.spelled(VARIABLE)
        names = inspect(connection).get_table_names()
        prefixes = (name.removesuffix(_ORIGINALS) for name in names if name.endswith(_ORIGINALS))
        sites = [Site(prefix) for prefix in prefixes if f"{prefix}options" in names]
        if len(sites) > 1:
            sites = [it for it in sites if _bare(it._option(connection, "home")) == _bare(url)]
            if len(sites) != 1:
                raise InputError(
                    f"{database} holds several sites: "
                    f"{variables.prefix}WOOCOMMERCE_URL must be the address of just one"
                )
        settings = sites[0]._option(connection, "trp_settings") if sites else ""
        # The option is an array as PHP serializes it.
        default = re.search(r'"default-language";s:\d+:"(\w+)"', settings)
        languages = re.search(r'"translation-languages";a:\d+:\{([^}]*)\}', settings)
        if not (default and languages):
            raise InputError(
                f"{database} shows no TranslatePress: add a language under Settings > "
                "TranslatePress, and let this user read its tables and WordPress's options"
            )
        others = (each for each in re.findall(r'"(\w+)"', languages[1]) if each != default[1])
        return Site(sites[0].prefix, default[1], tuple(others))

    def table(self, name: str) -> TableClause:
        return table(self.prefix + name, *map(column, _COLUMNS.get(name, _DICTIONARY).split()))

    def dictionary(self, language: str) -> TableClause:
        return self.table(f"trp_dictionary_{self.default_locale}_{self.locale(language)}".lower())

    def locale(self, language: str) -> str:
        """Return the site's locale for one of our languages, such as de_DE for de."""
        found = [each for each in self.locales if _is_locale_of(each, language)]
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

    def require_source(self, language: str) -> None:
        if not _is_locale_of(self.default_locale, language):
            raise InputError(
                f"TranslatePress translates from {self.default_locale}, "
                f"but source_language is {language}"
            )

    def _option(self, connection: Connection, name: str) -> str:
        values = select(self.table("options").c.option_value).filter_by(option_name=name)
        return connection.scalar(values) or ""


def _is_locale_of(locale: str, language: str) -> bool:
    return f"{locale.lower()}_".startswith(f"{_spelled(language)}_")


def _spelled(language: str) -> str:
    spelled = language.lower().replace("-", "_")
    return _SPELLINGS.get(spelled, spelled)


def _bare(url: str) -> str:
    return url.partition("://")[2].rstrip("/").lower()


def id_of(key: str) -> int:
    return int(key.rpartition("/")[2])
