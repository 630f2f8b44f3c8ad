"""Any table with a key column: one product a row."""

from collections.abc import Iterator

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.csv_rows import LETTER_OR_DIGIT
from trueup.providers.files.layout import Layout, ProductColumns
from trueup.providers.files.products import Found

_KEY = ("id", "product id", "sku", "product sku", "handle", "key")
_TEXTS = {
    "title": ("title", "name", "product name", "product title"),
    "description": ("description", "product description", "body html", "body", "long description"),
    "short_description": ("short description", "summary"),
    "seo_title": ("seo title", "meta title"),
    "seo_description": ("seo description", "meta description"),
}


def _read(columns: ProductColumns) -> Iterator[Found]:
    table = columns.table
    status = table.column("status", "published", role="status")
    vendor = table.column("vendor", "brand", role="vendor")
    category = table.column("category", "categories", "product type", role="categories")
    picture = table.column("picture", "image", "image url", "images")
    tags = table.column("tags", "tag")
    keys, key_and_texts = products.UniqueKeys(table), [columns.key, *columns.fields.values()]
    for row in columns.rows():
        if not any(LETTER_OR_DIGIT.search(row.cells[column]) for column in key_and_texts):
            continue  # such as a variant's price, below its product
        with table.problems:
            yield from products.with_categories(
                row,
                keys.add(products.key_in(table, row, columns.key), row),
                columns.texts(row),
                row[category].split(">"),
                status=products.status_named(row[status]),
                vendor=row[vendor],
                picture=row[picture],
                tags=products.tags_in(row, tags),
                translations=columns.translated.texts(row),
            )


LAYOUT = Layout(
    Origin.PLAIN_CSV,
    "Table of products",
    lambda table: True,
    _read,
    _KEY,
    _TEXTS,
    ("status", "category"),
)
