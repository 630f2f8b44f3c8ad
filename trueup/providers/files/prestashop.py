"""PrestaShop's product file, as its importer and its export modules write it."""

import re
from collections.abc import Iterator

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.layout import Layout, ProductColumns
from trueup.providers.files.products import Found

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
_OWN = ("Active (0/1)", "Categories (x,y,z...)", "Price (tax excl.)", "Image URLs (x,y,z...)")
_FEATURES = ("Feature(Name:Value:Position)", "Feature (Name:Value:Position:Customized)")
_FEATURE = re.compile(r"(?:^|(?<=,))([^:,]+):(.*?)(?:(?::\d+){1,2}(?:,|$)|$|,(?=[^,:]+:\D))")


def _read(columns: ProductColumns) -> Iterator[Found]:
    table = columns.table
    reference = table.column("Reference #")
    active = table.column("Active (0/1)", "Status", role="status")
    category = table.column("Categories (x,y,z...)", "Category", role="categories")
    vendor = table.column("Manufacturer", "Brand", role="vendor")
    images = table.column("Image URLs (x,y,z...)")
    alts = table.column("Image alt texts (x,y,z...)", role="image text")
    features = table.column(*_FEATURES, role="options")
    tags = table.column("Tags (x,y,z...)", "Tags")
    keys = products.UniqueKeys(table)
    for row in columns.rows():
        with table.problems:
            if row[reference] and not row[columns.key]:  # the shop has yet to give it an id
                key = f"reference:{row[reference]}"
            else:
                key = products.key_in(table, row, columns.key)
            yield from products.with_categories(
                row,
                keys.add(key, row),
                [
                    *columns.texts(row),
                    *products.options(_FEATURE.findall(row[features])),
                    *products.alt_texts(products.paired(row[images], row[alts])),
                ],
                products.without_ids(row[category].split(",")),
                status=products.published_status(table, row, active),
                vendor="" if row[vendor].isdigit() else row[vendor],
                picture=row[images],
                tags=products.tags_in(row, tags),
                translations=columns.translated.texts(row),
                replaces=products.replaced(features is not None, alts is not None),
            )


LAYOUT = Layout(
    Origin.PRESTASHOP,
    "PrestaShop product file",
    lambda table: table.has(*_OWN),
    _read,
    ("Product ID", "ID", "Reference #"),
    _TEXTS,
    _OWN,
    ("Supplier",),
)
