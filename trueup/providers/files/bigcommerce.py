"""BigCommerce's product exports: the current one, and the older Bulk Edit and Default ones.

A product's variants and images are on the rows below it, and do not name it.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.table import FileRow, FileTable

_TEXTS = {
    "title": ("Product Name", "Name"),
    "description": ("Product Description", "Description"),
    "seo_title": ("Page Title",),
    "seo_description": ("Meta Description",),
    "warranty": ("Product Warranty", "Warranty"),
    "availability": ("Product Availability",),
}
_OWN = ("Product Code/SKU", "Product Visible?", "Category Details", "Internal Image URL (Export)")
_PARTS = ("sku", "variant", "rule", "image", "video")
# `Type=Swatch|Name=Color|Value=Red[#f00]`, one straight after another, or `[CS]Color=Red:#f00,…`.
_OPTION = re.compile(r"\|Name=([^|]*)\|Value=([^|]*?)(?:\[[^\[\]|]*\])?\s*(?:Type=\w+(?=\|)|$)")
_OLDER_OPTION = re.compile(r"\[\w\w?\]([^=\[]*)=(.*?)(?::(?:#|https?:).*?)?(?:,(?=\[\w\w?\])|$)")


class BigCommerceReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.BIGCOMMERCE, "BigCommerce product export", _TEXTS
    KEY, OWN = ("Product ID", "ID", "Product Code/SKU", "SKU", "Code"), ("Item", "Item Type", *_OWN)
    SETTINGS = ("Track Inventory", "Product Tax Class", "Tax Class", "Option Set", "Channels")
    STATUS, VENDOR = ("Product Visible?", "Is Visible"), ("Brand Name", "Brand")
    CATEGORIES = ("Category Details", "Category", "Categories")

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        return table.has(*_OWN) or (table.has("Item") and table.has("Is Visible"))

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.item, self.sku = column("Item Type", "Item"), column("Product Code/SKU", "SKU", "Code")
        self.options = column("Options", role="options")
        numbered = re.findall(r"productimagedescription(\d+)", " ".join(self.table.names))
        headings = [
            (f"Product Image Description - {n}", f"Product Image File - {n}") for n in numbered
        ]
        self.images = [
            (column(*files), alt)
            for label, *files in [
                *headings,
                ("Image Description", "Internal Image URL (Export)", "Image URL (Import)"),
            ]
            if (alt := column(label, role="image text")) is not None
        ]
        return self.item is not None, bool(self.images)

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        rows: list[FileRow] = []
        for row in self.rows():
            if rows and row[self.item].lower() not in _PARTS:
                yield rows
                rows = []
            rows.append(row)
        yield from filter(None, [rows])

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        row, *parts = rows
        if row[self.item].lower() in _PARTS:
            raise self.table.error(row.number, "no product is above it: do not sort this file")
        is_new = row[self.sku] and not row[self.key]  # the shop has yet to give it an id
        key = f"sku:{row[self.sku]}" if is_new else self.key_of(row)
        self._refuse_others_variants(parts)
        name = self.fields.get("title")
        options = [
            option
            for part in parts
            for option in _OPTION.findall(part[self.options]) or _OLDER_OPTION.findall(part[name])
        ]
        images = [(each[file], each[alt]) for each in rows for file, alt in self.images]
        paths = re.findall(r"Category Path: ([^|]*)", row[self.categories])
        paths = paths or products.split(row[self.categories], ";")
        return self.product(
            row,
            key,
            [*self.texts(row), *products.options(options), *products.alt_texts(images)],
            products.without_ids(name for path in paths for name in products.split(path, "/")),
            status=self.flag(row, self.status),
            picture=next((file for file, _ in images if file), ""),
        )

    def _refuse_others_variants(self, parts: Sequence[FileRow]) -> None:
        """One product's variants have the same options, and no two have the same values."""
        seen: set[frozenset[tuple[str, str]]] = set()
        for part in filter(lambda part: part[self.item].lower() == "variant", parts):
            values = frozenset(_OPTION.findall(part[self.options]))
            names = dict(next(iter(seen), values)).keys()
            if values and (values in seen or dict(values).keys() != names):
                problem = "this variant is not of the product above it: do not sort this file"
                raise self.table.error(part.number, problem)
            seen |= {values} if values else set()
