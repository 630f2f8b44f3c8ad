"""Any table with a key column. A product has one row, or also one for each variant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import inf
from unicodedata import normalize

from domain.catalog.resources import Origin
from trueup.providers.files import products
from trueup.providers.files.csv_rows import LETTER_OR_DIGIT
from trueup.providers.files.layout import Numbered, ProductReader
from trueup.providers.files.spool import grouped
from trueup.providers.files.table import FileRow, FileTable, column_name

_TEXTS = {
    "title": ("title", "name", "product name", "product title"),
    "description": ("description", "product description", "body html", "body", "long description"),
    "short_description": ("short description", "summary"),
    "seo_title": ("seo title", "meta title"),
    "seo_description": ("seo description", "meta description"),
}
_PRODUCT_IDS = dict.fromkeys(("productidnoneditable", "handleid"), "productid")
_OPTION_NAME = re.compile(r"((?:product)?(?:option|variation)\d*)name(\d*)")
# What stands in place of "name" in the heading of an option's values, and what parts them.
_SEPARATORS = {"value": "", "values": ",", "description": ";", "choices": ";"}
_SWATCH = re.compile(r"^#[0-9a-f]{3,8}:", re.IGNORECASE)
_BETWEEN_CATEGORIES = re.compile(r">|(?<!&amp);")

_DO_NOT_SORT = "do not sort this file, or give each variant's row the key of its product"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class _ColumnOrder:
    """Watches whether a column's cells rise or fall throughout, with the empty ones last."""

    def __init__(self) -> None:
        self._last: tuple[float, str] | None = None
        self._directions: set[bool] = set()
        self._products = 0  # that have a value
        self._has_ended = self._has_gap = self._variant_differs = False

    def add(self, cell: str, *, is_variant: bool) -> None:
        if not cell:
            self._has_ended = True
            return
        number = _NUMBER.fullmatch(cell)
        value = (float(cell.replace(",", ".")), "") if number else (inf, cell.casefold())
        if self._last and value != self._last:
            self._directions.add(value > self._last)
            self._variant_differs |= is_variant
        self._last, self._has_gap = value, self._has_ended
        self._products += not is_variant

    @property
    def may_have_moved_variants(self) -> bool:
        is_sorted = len(self._directions) == 1 and not self._has_gap
        return is_sorted and self._products > 1 and self._variant_differs


class PlainReader(ProductReader):
    ORIGIN, TITLE, TEXTS = Origin.PLAIN_CSV, "Table of products", _TEXTS
    KEY = ("id", "product id", "sku", "product sku", "handle", "key")
    OWN, TAGS = ("status", "category"), ("tags", "tag")
    STATUS, VENDOR = ("status", "published"), ("vendor", "brand")
    CATEGORIES = ("category", "categories", "product type", "collection")
    PICTURE = ("picture", "image", "image url", "images", "image 1", "hosted image urls")

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        # Squarespace's and Wix's names for a product's id. Their SKU is a variant's.
        if not table.has("id", "product id"):
            table.names = [_PRODUCT_IDS.get(name, name) for name in table.names]
        return True

    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        self.visible = column("visible", "is visible", "visibility", role="status")
        self.hidden = column("hidden", "is hidden", role="status")
        chosen = {self.table.names[at] for at in self.fields.values()}
        self.options = [
            (column(name[0], role="options"), column(values, role="options"), separator)
            for name in filter(None, map(_OPTION_NAME.fullmatch, self.table.names))
            for word, separator in _SEPARATORS.items()
            if (values := name[1] + word + name[2]) in self.table.names
            and chosen.isdisjoint((name[0], values))
        ]
        self.key_above = ""
        return bool(self.options), False

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        # A row with nothing that we read is, say, a variant's price below its product.
        read = (self.key, *self.fields.values(), *(values for _, values, _ in self.options))
        rows = (row for row in self.rows() if any(LETTER_OR_DIGIT.search(row[at]) for at in read))
        if not self.options:
            return ([row] for row in rows)
        return (its for _, its in grouped(self.table, self._unsorted(rows), self._products_key))

    def _is_keyless_variant(self, row: FileRow) -> bool:
        """A variant with no text repeats its product's key, or has none, or has its own SKU."""
        if row[self.key] and "sku" not in self.table.names[self.key]:
            return False
        return not self._has_text(row) and any(self._values(row))

    def _products_key(self, row: FileRow) -> str:
        if not self._is_keyless_variant(row):
            self.key_above = self.key_of(row)
        elif not self.key_above:
            raise self.table.error(row.number, f"no product is above it: {_DO_NOT_SORT}")
        return self.key_above

    def _unsorted(self, rows: Iterator[FileRow]) -> Iterator[FileRow]:
        """Pass the rows on, and then refuse an order in which a sort may have moved variants."""
        prices = [at for at, name in enumerate(self.table.names) if "price" in name]
        orders = {at: _ColumnOrder() for at in (*prices, *(at for _, at, _ in self.options))}
        products_with = Counter[tuple[str, ...]]()  # by the names of their options
        # The first variant's row, by its product's names, and by whether it gives them itself.
        variants: dict[tuple[tuple[str, ...], bool], int] = {}
        above, variants_are_last = tuple[str, ...](), True
        for row in rows:
            names = tuple(_folded(row[at]) for at, _, _ in self.options if row[at])
            if is_variant := self._is_keyless_variant(row):
                variants.setdefault((above, bool(names)), row.number)
            elif self._has_text(row):
                products_with[above := names] += bool(names)
                variants_are_last = not variants  # as a sort by title or key leaves them
            for at, order in orders.items():
                order.add(row[at], is_variant=is_variant)
            yield row
        if variants_are_last or any(order.may_have_moved_variants for order in orders.values()):
            for (above, is_named), number in variants.items():
                if (products_with[above] if is_named else products_with.total()) > bool(above):
                    problem = "the rows seem sorted, so this variant may be another product's"
                    raise self.table.error(number, f"{problem}: {_DO_NOT_SORT}")

    def _values(self, row: FileRow) -> tuple[str, ...]:
        return tuple(row[at] for _, at, _ in self.options)

    def _has_text(self, row: FileRow) -> bool:
        return any(row[at] for at in self.fields.values())

    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        first = next(filter(self._has_text, rows), rows[0])
        key = self.key_of(first)
        numbers: dict[tuple[str, ...], int] = {}  # of the first row with these values
        for row in rows:
            if row is not first and self.has_other_text(row, first):
                raise self.duplicate("id", key, row, first.number)
            named = ((row[name], first[name]) for name, _, _ in self.options)
            if any(its and its != ours and _folded(its) != _folded(ours) for its, ours in named):
                problem = f"its options are not those of row {first.number}: {_DO_NOT_SORT}"
                raise self.table.error(row.number, problem)
            twin = numbers.setdefault(self._values(row), row.number)
            if twin != row.number and row[self.key] != key and self._is_keyless_variant(row):
                problem = f"it repeats the variant on row {twin}, so it may be another product's"
                raise self.table.error(row.number, f"{problem}: {_DO_NOT_SORT}")
        options = products.options(
            (first[name], _SWATCH.sub("", value.strip()))
            for name, values, separator in self.options
            for row in rows
            for value in (row[values].split(separator) if separator else [row[values]])
        )
        if not self._has_text(first) and any(self._values(first)):
            self.table.notice(first.number, "skipped: it is a variant, and its product is missing")
            return iter(())
        # One that starts with a slash is the address of a page, and not a name.
        names = _BETWEEN_CATEGORIES.split(first[self.categories])
        names = [name for name in names if not name.lstrip().startswith("/")]
        texts = [*self.texts(first), *options]
        return self.product(first, key, texts, names, status=self._status(first))

    def _status(self, row: FileRow) -> str | None:
        visible, hidden = (products.status_named(row[at]) for at in (self.visible, self.hidden))
        if visible in ("draft", "hidden", "invisible") or hidden == "active":
            return "draft"
        is_shown = visible in ("active", "visible") or hidden == "draft"
        return products.status_named(row[self.status]) or ("active" if is_shown else None)


@lru_cache
def _folded(name: str) -> str:
    return column_name(normalize("NFKC", name))
