"""Magento 2's product export. A product has a row of defaults, and one for each store view."""

import re
from collections.abc import Callable, Iterator

from domain.catalog.resources import Origin, ShopText, SourceText
from trueup.providers.files import products
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import FileRow

_TEXTS = {
    "title": ("name",),
    "description": ("description",),
    "short_description": ("short_description",),
    "seo_title": ("meta_title",),
    "seo_description": ("meta_description",),
}
_IMAGES = ("base_image", "small_image", "thumbnail_image", "swatch_image")
_DEFAULT_VIEWS = ("", "admin", "default")  # the first that a product has is its source
# Codes that leave no doubt. `be`, `ca` and `uk` are more often countries than languages.
_LANGUAGES = frozenset(
    "bg cs da de el en es fi fr hr hu it ja ko lt lv nb nl pl pt ro ru sk sv tr zh".split()  # noqa: SIM905
)
_STATUSES = dict.fromkeys(["2", "0", "disabled"], "disabled")


class MagentoReader(ProductReader):
    ORIGIN, TITLE, KEY, TEXTS = Origin.MAGENTO, "Magento product export", ("sku",), _TEXTS
    STATUS, CATEGORIES, PICTURE = ("product_online",), ("categories",), _IMAGES[:1]
    OWN = ("store_view_code", "attribute_set_code", "product_online", "product_websites")
    SETTINGS = (
        "attribute_set_code",
        "tax_class_name",
        "visibility",
        "display_product_options_in",
        "msrp_display_actual_price_type",
        "gift_message_available",
        "page_layout",
        "bundle_price_view",
        "country_of_manufacture",
    )

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.view = column("store_view_code", role="store view")
        self.variations = column("configurable_variations", role="options")
        self.option_names = column("configurable_variation_labels", role="options")
        pairs = [(image, f"{image}_label") for image in _IMAGES]
        self.images = [
            (column(image), labels)
            for image, label in [*pairs, ("additional_images", "additional_image_labels")]
            if (labels := column(label, role="image text")) is not None
        ]
        self.views_left_out: set[str] = set()
        return self.variations is not None, bool(self.images)

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        return (rows for _, rows in grouped(self.table, self.rows(), self.key_of))

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        sku, views = self.key_of(rows[0]), dict[str, FileRow]()
        for row in rows:
            # A later row of the same view may carry more images or prices, but no other text.
            first = views.setdefault(row[self.view].lower(), row)
            if self.has_other_text(row, first):
                raise self.duplicate("sku", sku, row, first.number)
        source = next((views.pop(view) for view in _DEFAULT_VIEWS if view in views), None)
        if source is None:
            problem = "skipped: it has only a store view's text. Export the default values too"
            self.table.notice(rows[0].number, problem)
            return
        images = (
            pair
            for files, labels in self.images
            for pair in products.paired(source[files], source[labels])
        )
        yield from self.product(
            source,
            sku,
            [*self.texts(source), *self._options(source), *products.alt_texts(images)],
            _category_names(source[self.categories]),
            status=_STATUSES.get(source[self.status].lower().removesuffix(".0"))
            or self.flag(source, self.status),
            translations=(*self.translations(source), *self._views(source, views)),
        )

    def _options(self, row: FileRow) -> Iterator[SourceText]:
        names, values = dict(_pairs(row[self.option_names])), _pairs(row[self.variations])
        return products.options(
            (names.get(code) or code.replace("_", " ").capitalize(), value)
            for code, value in values
            if code not in ("sku", "default", "price")
        )

    def _views(self, source: FileRow, views: dict[str, FileRow]) -> Iterator[ShopText]:
        """Take a view's own text as the shop's translation, if its code names a language."""
        for view, row in views.items():
            own = [(f, row[at]) for f, at in self.fields.items() if row[at] != source[at]]
            texts = [ShopText(field, view, text) for field, text in own if text]
            if view in _LANGUAGES:
                yield from texts
            elif texts and view not in self.views_left_out:
                self.views_left_out.add(view)
                problem = f"the store view {view!r} is left out, since its language is not known"
                self.table.notice(row.number, problem)


def _category_names(cell: str) -> Iterator[str]:
    """Each path starts at a root, which no buyer sees. A comma in a name has a space after it."""
    root = cell.partition("/")[0]
    for path in re.split(rf",(?! )|, (?={re.escape(root)}/)", cell):
        yield from products.split(path, "/")[1:]


def _pairs(cell: str) -> list[tuple[str, str]]:
    return re.findall(r"(\w+)=(.*?)(?:[,|](?=\w+=)|$)", cell)
