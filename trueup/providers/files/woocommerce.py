"""WooCommerce's product export, and those of its export plugins."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from domain.catalog.resources import Format, Origin, SourceText, with_line_feeds
from trueup.providers.files import products, woocommerce_headings
from trueup.providers.files.formulas import unescaped
from trueup.providers.files.layout import Layout, ProductColumns, text_or_html
from trueup.providers.files.products import Found
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import Row, Table

_SKU = ("SKU", "Product SKU")
_ID = ("ID", "Product ID", "post_id")
_TEXTS = {
    "title": ("Name", "Product Name", "post_title", "Title"),
    "description": ("Description", "Product Description", "post_content", "Content"),
    "short_description": (
        "Short description",
        "Product Short Description",
        "post_excerpt",
        "Excerpt",
    ),
    "seo_title": ("Meta: _yoast_wpseo_title", "Meta: rank_math_title", "SEO Title"),
    "seo_description": (
        "Meta: _yoast_wpseo_metadesc",
        "Meta: rank_math_description",
        "SEO Description",
    ),
}
_CATEGORIES = ("Categories", "Product categories", "tax:product_cat", "Category")
_TAGS = ("Tags", "Product tags", "tax:product_tag", "Schlagwörter", "Étiquettes", "Etiquetas")
_STATUS = ("post_status", "Product Status", "Status")
_OWN = (
    "Is featured?",
    "Visibility in catalog",
    "Regular price",
    "Attribute 1 value(s)",
    "post_title",
    "post_content",
    "tax:product_cat",
    "Product categories",
    "Product Short Description",
)

_PUBLISHED = {"0": "private", "-1": "draft", "2": "pending"}
_LINE_BREAK = re.compile(r"\\\\n|\\n")


def _recognises(table: Table) -> bool:
    if english := woocommerce_headings.translator(table.headings):
        table.translate_headings(english)
    return bool(english) or table.has(*_OWN) or all(map(table.has, ("Name", "Type", "Published")))


class _Export:
    def __init__(self, columns: ProductColumns) -> None:
        self.columns, self.table = columns, columns.table
        column = self.table.column
        self.id, self.parent, self.type = column(*_ID), column("Parent"), column("Type")
        self.category = column(*_CATEGORIES, role="categories")
        self.brand = column("Brands", "Brand", "Vendor", role="vendor")
        self.tags = column(*_TAGS)
        self.images = column("Images")
        self.published = column("Published", role="status")
        self.status = column(*_STATUS, role="status")
        self.attributes = [
            (column(f"Attribute {n} name", role="options"), values)
            for n in re.findall(r"\battribute(\d+)name\b", " ".join(self.table.names))
            if (values := column(f"Attribute {n} value(s)", role="options")) is not None
        ]
        self.keys = products.UniqueKeys(self.table)

    def read(self) -> Iterator[Found]:
        for sku, rows in grouped(self._rows_by_sku()):
            # Of the rows that share a SKU, the oldest product keeps it, however they are sorted.
            owners = [row for row in rows if not self._inherits(sku, row)]
            owner = min(owners, key=self._seniority, default=None)
            for row in rows:
                with self.table.problems:
                    key = sku if row is owner else self._other_key(sku, row)
                    yield from self._resources(self.keys.add(key, row), row)

    def _rows_by_sku(self) -> Iterator[tuple[str, Row]]:
        ids, key = products.UniqueKeys(self.table), self.columns.key
        for row in self.columns.rows():
            with self.table.problems:
                if row[self.id]:
                    ids.add(row[self.id], row)
                sku = "" if row[key] else self._other_key("", row)
                yield sku or unescaped(products.key_in(self.table, row, key)), row

    def _is_variation(self, row: Row) -> bool:
        return "variation" in row[self.type].lower()

    def _inherits(self, sku: str, row: Row) -> bool:
        return self._is_variation(row) and unescaped(row[self.parent]) == sku

    def _seniority(self, row: Row) -> tuple[bool, int, str]:
        return self._is_variation(row), len(row[self.id]), row[self.id]

    def _other_key(self, sku: str, row: Row) -> str:
        """Make a key for a row with no SKU of its own. It is `sku` if nothing else serves."""
        if self.id is not None and row[self.id]:
            # WooCommerce's own spelling, which no numeric SKU can collide with.
            return f"id:{products.key_in(self.table, row, self.id)}"
        if self._is_variation(row) and (parent := sku or row[self.parent]):
            return ":".join([parent, *filter(None, (row[at] for _, at in self.attributes))])
        return sku

    def _resources(self, key: str, row: Row) -> Iterator[Found]:
        texts = [_text(field, cell) for field, cell in self.columns.cells(row)]
        # An export for WPML needs the product's type.
        type_ = "variation" if self._is_variation(row) else row[self.type]
        texts = [
            replace(each, reference=type_) if each.field == "title" else each for each in texts
        ]
        if not self._is_variation(row):  # its parent lists all the values
            for name, values in self.attributes:
                texts += products.option_texts(unescaped(row[name]), _items(row[values], ","))
        cells = (row[self.category], row[self.tags])
        paths, tags = (_items(cell, "|" if "|" in cell else ",") for cell in cells)
        return products.with_categories(
            row,
            key,
            texts,
            (name for path in paths for name in path.split(">")),
            status=_PUBLISHED.get(unescaped(row[self.published]).removesuffix(".0"))
            or products.published_status(self.table, row, self.published)
            or products.status_named(row[self.status]),
            vendor=_items(row[self.brand], ",")[0],
            picture=row[self.images],
            tags=None if self.tags is None else tuple(filter(None, tags)),
            translations=self.columns.translated.texts(row),
            replaces=products.replaced(bool(self.attributes), has_images=False),
        )


def _text(field: str, cell: str) -> SourceText:
    text = unescaped(cell)
    if field in ("title", "seo_title", "seo_description"):
        return SourceText(field, with_line_feeds(text).replace("&amp;", "&"))
    # The exporter writes a line break as \n, and those two characters as \\n.
    text = _LINE_BREAK.sub(lambda found: r"\n" if found[0] == r"\\n" else "\n", text)
    text = with_line_feeds(text).strip()
    return SourceText(field, text, Format.HTML) if field in _TEXTS else text_or_html(field, text)


def _items(cell: str, separator: str) -> list[str]:
    """WordPress stores a term's `&` as `&amp;`, and the exporter writes its comma as `\\,`."""
    items = products.split(unescaped(cell), separator)
    return [item.replace("\\,", ",").replace("&amp;", "&") for item in items]


LAYOUT = Layout(
    Origin.WOOCOMMERCE,
    "WooCommerce product export",
    _recognises,
    lambda columns: _Export(columns).read(),
    (*_SKU, *_ID),
    _TEXTS,
    (*_OWN, *woocommerce_headings.HEADINGS),
)
