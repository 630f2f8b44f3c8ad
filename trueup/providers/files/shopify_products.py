"""Shopify's product export, in its older and newer headers. A product spans many rows."""

from collections.abc import Callable, Iterator

from domain.catalog.resources import Format, Origin, SourceText, with_line_feeds
from trueup.providers.files import products
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import FileRow, FileTable

_TEXTS = {
    "title": ("Title",),
    "description": ("Body (HTML)", "Description"),
    "seo_title": ("SEO Title",),
    "seo_description": ("SEO Description",),
}


class ShopifyReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.SHOPIFY_PRODUCTS, "Shopify product export", _TEXTS
    KEY, PICTURE = ("Handle", "URL handle"), ("Image Src", "Product image URL")
    STATUS, VENDOR, CATEGORIES = ("Status",), ("Vendor",), ("Type",)
    OWN = (
        "URL handle",
        "Option1 Name",
        "Option1 Value",
        "Variant SKU",
        "Variant Price",
        "Image Src",
    )
    SETTINGS = (
        "Product Category",
        "Google Shopping / Google Product Category",
        "Variant SKU",
        "SKU",
    )

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        if table.has(*cls.KEY):
            return table.has(*cls.OWN, "Body (HTML)")
        return table.has(*cls.OWN) and not table.has("id")  # to be told that the handle is missing

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.published = column("Published", "Published on online store", role="status")
        self.alt = column("Image Alt Text", role="image text")
        self.options = [
            [column(f"Option{n} {part}", role="options") for part in ("Name", "Value", "Linked To")]
            for n in (1, 2, 3)
            if self.table.has(f"Option{n} Name") and self.table.has(f"Option{n} Value")
        ]
        self.linked_options: set[str] = set()
        return bool(self.options), None not in (self.picture, self.alt)

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        rows = self.rows(allow_surplus=True)
        return (its for _, its in grouped(self.table, rows, self._handle_once_aligned))

    def _handle_once_aligned(self, row: FileRow) -> str:
        if len(row.cells) > len(self.table.headings):
            self._realign(row)
        return self.key_of(row)

    def _realign(self, row: FileRow) -> None:
        """Drop the extra empty cells of a row typed by hand. The image's address shows how many."""
        width = len(self.table.headings)
        if self.picture is not None:
            near = row.cells[self.picture : self.picture + len(row.cells) - width + 1]
            if shift := next((n for n, cell in enumerate(near) if cell.startswith("http")), 0):
                del row.cells[self.picture : self.picture + shift]
                self.table.notice(row.number, "has extra cells; read as if they were not there")
        flag = products.status_named(row[self.published])
        if any(map(str.strip, row.cells[width:])) or flag not in (None, "active", "draft"):
            raise self.table.too_wide(row.number)

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        titled = [row for row in rows if row[self.fields.get("title")]]
        first = (titled or rows)[0]
        handle = self.key_of(first)
        for row in titled[1:]:  # some tools repeat the product's text on each variant's row
            if row.cells == first.cells or self.has_other_text(row, first):
                raise self.duplicate("handle", handle, row, first.number)
        # Variant rows alone say nothing of the rest.
        texts = [each for each in self.texts(first) if titled or each.text]
        unknown = {"replaces": (), "tags": None}
        images = [(row[self.picture], row[self.alt]) for row in rows if row[self.picture]]
        return self.product(
            first,
            handle,
            [*texts, *self._options(first, rows), *products.alt_texts(images)],
            [first[self.categories]],
            status=products.status_named(first[self.status]) or self.flag(first, self.published),
            picture=images[0][0] if images else "",
            **({} if titled else unknown),
        )

    def text(self, name: str, cell: str) -> SourceText:
        if name not in _TEXTS:
            return super().text(name, cell)
        format = Format.HTML if name == "description" else Format.PLAIN
        return SourceText(name, with_line_feeds(cell), format)

    def _options(self, first: FileRow, rows: list[FileRow]) -> Iterator[SourceText]:
        for name, value, link in self.options:
            values = [] if first[link] else [row[value] for row in rows]
            yield from products.option_texts(first[name], values)
            if first[link] and first[name] not in self.linked_options:
                self.linked_options.add(first[name])
                self.table.notice(
                    first.number,
                    f"the values of the linked option {first[name]!r} are skipped, here and below: "
                    "they are handles. Their labels are metaobjects, in Shopify's translation CSV",
                )
