"""A catalog as trueup sees it, whichever file or shop it came from."""

from dataclasses import dataclass, replace
from enum import StrEnum
from hashlib import blake2b

from msgspec import Struct

from domain.catalog.kinds import Kind as Kind
from domain.catalog.shops import in_shop

MAX_FIELD_CHARACTERS = 2_000_000
MAX_KEY_CHARACTERS = 500  # keys and field names are indexed, and PostgreSQL bounds an index entry


class Format(StrEnum):
    PLAIN = "plain"
    HTML = "html"
    JSON = "json"  # a list of strings, or Shopify's rich text


class Origin(StrEnum):
    """Where a resource was last read from."""

    SHOPIFY_PRODUCTS = "shopify_products"
    SHOPIFY_TRANSLATIONS = "shopify_translations"
    WOOCOMMERCE = "woocommerce"
    MAGENTO = "magento"
    PRESTASHOP = "prestashop"
    BIGCOMMERCE = "bigcommerce"
    PLAIN_CSV = "plain_csv"
    SHOPIFY = "shopify"
    SQL = "sql"
    TRANSLATEPRESS = "translatepress"  # a live WooCommerce shop

    @property
    def live(self) -> bool:
        """Whether trueup can write translations back by itself."""
        return self in (Origin.SHOPIFY, Origin.SQL, Origin.TRANSLATEPRESS)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def fingerprint(text: str) -> str:
    """Hash a trimmed text. Use no other hash for this: a mismatch is translated and paid again."""
    return blake2b(text.strip().encode(), digest_size=12).hexdigest()


class SourceText(Struct, frozen=True, gc=False):
    """One field in the source language. Blank text says that the field was cleared."""

    field: str
    text: str
    format: Format = Format.PLAIN
    # What the words mean here, such as an option's name: "Cream" is a colour or a cosmetic.
    context: str = ""
    # Whatever the origin needs to address this field again. Opaque to everything else.
    reference: str = ""


@dataclass(frozen=True, slots=True)
class ShopText:
    """A translation that the shop holds."""

    field: str
    language: str
    text: str
    outdated: bool = False  # its source has changed since, or may have
    after_restore: bool = False  # it may be one of the writes that a restore lost
    by_machine: bool = False  # the shop says that no person wrote it, so it may be replaced
    may_be_copy: bool = False  # of an earlier source, and so no translation at all


@dataclass(frozen=True, slots=True)
class Resource:
    """A product or other content, as just read. Fields that it leaves out stay as they are."""

    kind: Kind
    key: str
    texts: tuple[SourceText, ...]
    status: str | None = None  # lower case; None keeps the stored one, or "active" when new
    vendor: str = ""
    translations: tuple[ShopText, ...] = ()
    # Stored fields whose names start with one of these are gone unless `texts` has them.
    replaces: tuple[str, ...] = ()
    category: str = ""  # a product's own, as context for the engine; empty keeps the stored one
    # Keys that the shop also lists on their own, and whose text is among `texts`.
    parts: tuple[str, ...] = ()
    picture: str = ""  # a cell or column that starts with its address; empty keeps the stored one
    categories: tuple[str, ...] = ()  # all that it is in, if there is more than `category`
    tags: tuple[str, ...] | None = None  # None keeps the stored ones

    def of_shop(self, shop: str) -> "Resource":
        parts = tuple(in_shop(shop, key) for key in self.parts)
        return replace(self, key=in_shop(shop, self.key), parts=parts)
