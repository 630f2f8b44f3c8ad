"""Any table with a key column: one product a row."""

from collections.abc import Callable, Iterator

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.csv_rows import LETTER_OR_DIGIT
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.table import FileRow, FileTable

_TEXTS = {
    "title": ("title", "name", "product name", "product title"),
    "description": ("description", "product description", "body html", "body", "long description"),
    "short_description": ("short description", "summary"),
    "seo_title": ("seo title", "meta title"),
    "seo_description": ("seo description", "meta description"),
}


class PlainReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.PLAIN_CSV, "Table of products", _TEXTS
    KEY = ("id", "product id", "sku", "product sku", "handle", "key")
    OWN, TAGS = ("status", "category"), ("tags", "tag")
    STATUS, VENDOR = ("status", "published"), ("vendor", "brand")
    CATEGORIES = ("category", "categories", "product type")
    PICTURE = ("picture", "image", "image url", "images")

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        return True

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        return False, False

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        (row,) = rows
        # A row with neither key nor text is, say, a variant's price below its product.
        if any(LETTER_OR_DIGIT.search(row.cells[at]) for at in (self.key, *self.fields.values())):
            path, status = row[self.categories].split(">"), products.status_named(row[self.status])
            yield from self.product(row, self.key_of(row), self.texts(row), path, status=status)
