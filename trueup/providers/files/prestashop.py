"""PrestaShop's product file, as its importer and its export modules write it."""

import re
from collections.abc import Callable, Iterator

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.table import FileRow

_TEXTS = {
    "title": ("Name *",),
    "description": ("Description",),
    "short_description": ("Summary", "Short description"),
    "seo_title": ("Meta title",),
    "seo_description": ("Meta description",),
    "in_stock_text": ("Text when in stock", "Label when in stock"),
    "backorder_text": ("Text when backorder allowed", "Label when backorder allowed"),
    "delivery_time": ("Delivery time of in-stock products",),
    "backorder_delivery_time": ("Delivery time of out-of-stock products with allowed orders",),
}
_FEATURES = ("Feature(Name:Value:Position)", "Feature (Name:Value:Position:Customized)")
_FEATURE = re.compile(r"(?:^|(?<=,))([^:,]+):(.*?)(?:(?::\d+){1,2}(?:,|$)|$|,(?=[^,:]+:\D))")


class PrestaShopReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.PRESTASHOP, "PrestaShop product file", _TEXTS
    KEY, SETTINGS = ("Product ID", "ID", "Reference #"), ("Supplier",)
    OWN = ("Active (0/1)", "Categories (x,y,z...)", "Price (tax excl.)", "Image URLs (x,y,z...)")
    TAGS = ("Tags (x,y,z...)", "Tags")
    STATUS, VENDOR = ("Active (0/1)", "Status"), ("Manufacturer", "Brand")
    CATEGORIES, PICTURE = ("Categories (x,y,z...)", "Category"), ("Image URLs (x,y,z...)",)

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.reference = column("Reference #")
        self.alts = column("Image alt texts (x,y,z...)", role="image text")
        self.features = column(*_FEATURES, role="options")
        return self.features is not None, self.alts is not None

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        (row,) = rows
        is_new = row[self.reference] and not row[self.key]  # the shop has yet to give it an id
        options = products.options(_FEATURE.findall(row[self.features]))
        alts = products.alt_texts(products.paired(row[self.picture], row[self.alts]))
        return self.product(
            row,
            f"reference:{row[self.reference]}" if is_new else self.key_of(row),
            [*self.texts(row), *options, *alts],
            products.without_ids(row[self.categories].split(",")),
            status=self.flag(row, self.status),
            vendor="" if row[self.vendor].isdigit() else row[self.vendor],
        )
