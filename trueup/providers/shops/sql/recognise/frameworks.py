"""What each framework needs that its tables do not show."""

from typing import NamedTuple

from trueup.providers.shops.sql.config import LocaleStyle


class Framework(NamedTuple):
    name: str
    advice: str  # what it takes for a visitor to see what trueup wrote
    locale_style: LocaleStyle = "pt-BR"
    # If it fills a new language with copies of the default one: its table of settings, that
    # table's column of names, and the names under which it may keep that language.
    copies_from: tuple[str, ...] = ()
    escaped: bool = False
    forbidden: str = ""  # in a title or a meta text


_PAGE_CACHE = "Only a page cache, if you have one, needs clearing."
_RAILS = "Fragment caches keyed on the record's updated_at keep the old text until they expire."

MODELTRANSLATION = Framework("django-modeltranslation or the like", _PAGE_CACHE, "pt-br")
PARLER = Framework(
    "django-parler",
    "Parler caches translations, and that one is missing, for the cache's TIMEOUT (300 s by "
    "default). Set PARLER_ENABLE_CACHING = False to show new text at once.",
    "pt-br",
)
MOBILITY = Framework("Mobility", _RAILS)
GLOBALIZE = Framework("Globalize, Astrotomic or the like", f"{_PAGE_CACHE} In Rails: {_RAILS}")
SPATIE = Framework("spatie/laravel-translatable or the like", _PAGE_CACHE)
ODOO = Framework(
    "Odoo",
    "Odoo's website caches some pages and blocks until it restarts or they expire. A product "
    "created in another language has that text as its en_US too, so correct those first.",
    "listed",
)
PRESTASHOP = Framework(
    "PrestaShop",
    "Clear its cache under Advanced Parameters > Performance, and rebuild the search index under "
    "Shop Parameters > Search.",
    "listed",
    copies_from=("configuration", "name", "PS_LANG_DEFAULT"),
    forbidden="<>;=#{}",
)
OPENCART = Framework(
    "OpenCart",
    "OpenCart caches product and category lists for an hour. To show new text at once, empty "
    "storage/cache.",
    "listed",
    copies_from=("setting", "key", "config_language_catalog", "config_language"),
    escaped=True,
)
SHOPWARE = Framework(
    "Shopware",
    "Run `bin/console dal:refresh:index` and `bin/console cache:clear` on a schedule, since a "
    "write by SQL reaches neither Shopware's indexes nor its cache.",
    "listed",
)
SALEOR = Framework(
    "Saleor",
    "A write by SQL sends none of Saleor's webhooks, so let the storefront's cache expire by time.",
    "pt-br",
)
UNKNOWN = Framework("a table of your own", _PAGE_CACHE)

SHOPWARE_LIVE_VERSION = "0fa91ce3e96a4bc2be4bd9ce752c3425"
SHOPWARE_SYSTEM_LANGUAGE = "2fbb5fe2e29a4d70aa5854ce7ce3e20b"
