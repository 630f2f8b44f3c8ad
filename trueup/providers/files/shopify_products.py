"""Shopify's product export, in its older and newer headers. A product spans many rows."""

from collections.abc import Iterator

from domain.catalog.resources import Format, Origin, SourceText, with_line_feeds
from trueup.providers.files import products
from trueup.providers.files.layout import Layout, ProductColumns, text_or_html
from trueup.providers.files.products import Found
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import Row, Table

_HANDLE = ("Handle", "URL handle")
_TEXTS = {
    "title": ("Title",),
    "description": ("Body (HTML)", "Description"),
    "seo_title": ("SEO Title",),
    "seo_description": ("SEO Description",),
}
_IMAGE = ("Image Src", "Product image URL")
_PUBLISHED = ("Published", "Published on online store")
_OWN = ("URL handle", "Option1 Name", "Option1 Value", "Variant SKU", "Variant Price", "Image Src")
_SETTINGS = ("Product Category", "Google Shopping / Google Product Category", "Variant SKU", "SKU")


def _recognises(table: Table) -> bool:
    if table.has(*_HANDLE):
        return table.has(*_OWN, "Body (HTML)")
    return table.has(*_OWN) and not table.has("id")  # to be told that the handle is missing


class _Export:
    def __init__(self, columns: ProductColumns) -> None:
        self.columns, self.table = columns, columns.table
        column = self.table.column
        self.vendor = column("Vendor", role="vendor")
        self.type = column("Type", role="categories")
        self.tags = column("Tags")
        self.status = column("Status", role="status")
        self.published = column(*_PUBLISHED, role="status")
        self.image, self.alt = column(*_IMAGE), column("Image Alt Text", role="image text")
        self.options = [
            [column(f"Option{n} {part}", role="options") for part in ("Name", "Value", "Linked To")]
            for n in (1, 2, 3)
            if self.table.has(f"Option{n} Name") and self.table.has(f"Option{n} Value")
        ]
        self.replaces = products.replaced(bool(self.options), None not in (self.image, self.alt))
        self.linked_options: set[str] = set()

    def read(self) -> Iterator[Found]:
        for handle, rows in grouped(products.keyed(self.table, self._rows(), self.columns.key)):
            with self.table.problems:
                yield from self._resources(handle, rows)

    def _rows(self) -> Iterator[Row]:
        for row in self.columns.rows(allow_surplus=True):
            with self.table.problems:
                if len(row.cells) > len(self.table.headings):
                    self._realign(row)
                yield row

    def _realign(self, row: Row) -> None:
        """Drop the extra empty cells of a row typed by hand. The image's address shows how many."""
        width = len(self.table.headings)
        if self.image is not None:
            near = row.cells[self.image : self.image + len(row.cells) - width + 1]
            if shift := next((n for n, cell in enumerate(near) if cell.startswith("http")), 0):
                del row.cells[self.image : self.image + shift]
                self.table.notice(row.number, "has extra cells; read as if they were not there")
        flag = products.status_named(row[self.published])
        if any(map(str.strip, row.cells[width:])) or flag not in (None, "active", "draft"):
            raise self.table.too_wide(row.number)

    def _resources(self, handle: str, rows: list[Row]) -> Iterator[Found]:
        titled = [row for row in rows if row[self.columns.fields.get("title")]]
        self._refuse_duplicate(handle, titled)
        first = (titled or rows)[0]
        texts = [
            _text(field, with_line_feeds(cell))
            for field, cell in self.columns.cells(first)
            if titled or cell  # variant rows alone say nothing of the rest
        ]
        images = ((row[self.image], row[self.alt]) for row in rows if row[self.image])
        yield from products.with_categories(
            first,
            handle,
            [*texts, *self._options(first, rows), *products.alt_texts(images)],
            [first[self.type]],
            status=products.status_named(first[self.status])
            or products.published_status(self.table, first, self.published),
            vendor=first[self.vendor],
            picture=next(filter(None, (row[self.image] for row in rows)), ""),
            tags=products.tags_in(first, self.tags) if titled else None,
            translations=self.columns.translated.texts(first),
            replaces=self.replaces if titled else (),
        )

    def _options(self, first: Row, rows: list[Row]) -> Iterator[SourceText]:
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

    def _refuse_duplicate(self, handle: str, titled: list[Row]) -> None:
        """Some tools repeat the product's text on each variant's row, which is no duplicate."""
        for row in titled[1:]:
            first = titled[0]
            if row.cells == first.cells or any(
                row[column] not in ("", first[column]) for column in self.columns.fields.values()
            ):
                raise products.duplicate(self.table, "handle", handle, row, first.number)


def _text(field: str, cell: str) -> SourceText:
    if field not in _TEXTS:
        return text_or_html(field, cell)
    return SourceText(field, cell, Format.HTML if field == "description" else Format.PLAIN)


LAYOUT = Layout(
    Origin.SHOPIFY_PRODUCTS,
    "Shopify product export",
    _recognises,
    lambda columns: _Export(columns).read(),
    _HANDLE,
    _TEXTS,
    _OWN,
    _SETTINGS,
)
