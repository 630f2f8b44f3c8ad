"""WooCommerce's product export, and those of its export plugins.

It writes its headings in the admin's language. `woocommerce_headings.tsv` has them as its language
packs spell them. A `|` parts the spellings of different releases, and `1` stands for an attribute's
number.
"""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from domain.catalog.resources import Format, Origin, SourceText, with_line_feeds
from trueup.providers.files import products
from trueup.providers.files.formulas import unescaped
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import FileRow, FileTable, column_name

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
_ONLY_WOOCOMMERCE_HAS = {"Published", "Parent", "Attribute 1 value(s)"}


def _load() -> list[dict[str, str]]:
    with Path(__file__).with_name("woocommerce_headings.tsv").open(encoding="utf-8") as file:
        return [
            {
                column_name(spelling): english
                for english, spellings in language.items()
                for spelling in spellings.split("|")
                if english != "language" and spelling != english
            }
            for language in csv.DictReader(file, delimiter="\t")
        ]


_LANGUAGES = _load()  # for each, the English heading by its own `column_name`


class WooCommerceReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.WOOCOMMERCE, "WooCommerce product export", _TEXTS
    KEY = ("SKU", "Product SKU", *_ID)
    OWN = (*_OWN, *(name for language in _LANGUAGES for name in language))
    VENDOR, PICTURE = ("Brands", "Brand", "Vendor"), ("Images",)
    CATEGORIES = ("Categories", "Product categories", "tax:product_cat", "Category")
    TAGS = ("Tags", "Product tags", "tax:product_tag", "Schlagwörter", "Étiquettes", "Etiquetas")
    STATUS = ("post_status", "Product Status", "Status")

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        is_plain_export = all(map(table.has, ("Name", "Type", "Published")))
        return _translate_headings(table) or table.has(*_OWN) or is_plain_export

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.id, self.parent, self.type = column(*_ID), column("Parent"), column("Type")
        self.published = column("Published", role="status")
        self.attributes = [
            (column(f"Attribute {n} name", role="options"), values)
            for n in re.findall(r"\battribute(\d+)name\b", " ".join(self.table.names))
            if (values := column(f"Attribute {n} value(s)", role="options")) is not None
        ]
        self.rows_of_ids: dict[str, int] = {}
        return bool(self.attributes), False

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        return (rows for _, rows in grouped(self.table, self.rows(), self._sku))

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        """Of the rows that share a SKU, the oldest product keeps it, however they are sorted."""
        sku = self._sku(rows[0])
        owners = [row for row in rows if not self._inherits(sku, row)]
        owner = min(owners, key=self._seniority, default=None)
        for row in rows:
            with self.table.problems:
                yield from self._product(sku if row is owner else self._other_key(sku, row), row)

    def _sku(self, row: FileRow) -> str:
        first = self.rows_of_ids.setdefault(row[self.id], row.number)
        if row[self.id] and first != row.number:
            raise self.duplicate("id", row[self.id], row, first)
        return (not row[self.key] and self._other_key("", row)) or unescaped(self.key_of(row))

    def _is_variation(self, row: FileRow) -> bool:
        return "variation" in row[self.type].lower()

    def _inherits(self, sku: str, row: FileRow) -> bool:
        return self._is_variation(row) and unescaped(row[self.parent]) == sku

    def _seniority(self, row: FileRow) -> tuple[bool, int, str]:
        return self._is_variation(row), len(row[self.id]), row[self.id]

    def _other_key(self, sku: str, row: FileRow) -> str:
        """Make a key for a row with no SKU of its own. It is `sku` if nothing else serves."""
        if self.id is not None and row[self.id]:
            # WooCommerce's own spelling, which no numeric SKU can collide with.
            return f"id:{self.key_of(row, self.id)}"
        if self._is_variation(row) and (parent := sku or row[self.parent]):
            return ":".join([parent, *filter(None, (row[at] for _, at in self.attributes))])
        return sku

    def _product(self, key: str, row: FileRow) -> Iterator[Numbered]:
        # An export for WPML needs the product's type.
        type_ = "variation" if self._is_variation(row) else row[self.type]
        texts = [
            replace(it, reference=type_) if it.field == "title" else it for it in self.texts(row)
        ]
        if not self._is_variation(row):  # its parent lists all the values
            for name, values in self.attributes:
                texts += products.option_texts(unescaped(row[name]), _items(row[values], ","))
        return self.product(
            row,
            key,
            texts,
            (name for path in self.items(row[self.categories]) for name in path.split(">")),
            status=_PUBLISHED.get(unescaped(row[self.published]).removesuffix(".0"))
            or self.flag(row, self.published)
            or products.status_named(row[self.status]),
            vendor=_items(row[self.vendor], ",")[0],
        )

    def items(self, cell: str) -> list[str]:
        return _items(cell, "|" if "|" in cell else ",")

    def text(self, name: str, cell: str) -> SourceText:
        text = unescaped(cell)
        if name in ("title", "seo_title", "seo_description"):
            return SourceText(name, with_line_feeds(text).replace("&amp;", "&"))
        # The exporter writes a line break as \n, and those two characters as \\n.
        text = _LINE_BREAK.sub(lambda found: r"\n" if found[0] == r"\\n" else "\n", text)
        text = with_line_feeds(text).strip()
        return SourceText(name, text, Format.HTML) if name in _TEXTS else super().text(name, text)


def _items(cell: str, separator: str) -> list[str]:
    """WordPress stores a term's `&` as `&amp;`, and the exporter writes its comma as `\\,`."""
    items = products.split(unescaped(cell), separator)
    return [item.replace("\\,", ",").replace("&amp;", "&") for item in items]


def _translate_headings(table: FileTable) -> bool:
    """If the headings are another language's, let each column also be found by its English one."""
    names = set(map(column_name, table.headings))
    language = max(_LANGUAGES, key=lambda language: len(names & language.keys()))
    found = {language[name] for name in names & language.keys()}
    if len(found) < (2 if found & _ONLY_WOOCOMMERCE_HAS else 4):
        return False

    def english(heading: str) -> str:
        prefix, *meta_key = re.split(r"[:：]", heading, maxsplit=1)
        number = "".join(filter(str.isdigit, prefix)) or "1"
        known = language.get(column_name(prefix.replace(number, "1")))
        return ":".join([known.replace("1", number), *meta_key]) if known else heading

    table.names = [column_name(english(heading)) for heading in table.headings]
    return True
