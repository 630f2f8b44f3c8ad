"""Reads a product file: finds its key and its text, by its platform's headings or the user's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from domain.catalog.resources import (
    Format,
    Kind,
    Origin,
    Resource,
    ShopText,
    SourceText,
    with_line_feeds,
)
from domain.errors import InputError
from trueup.providers.files import products
from trueup.providers.files.csv_rows import RowError
from trueup.providers.files.table import PROSE, FileRow, FileTable, column_name

Numbered = tuple[int, Resource]  # a resource, after the number of the row that it starts on
Headings = Sequence[str]  # the names that one column goes by

OTHER_KEY = "If another column tells products apart, such as the title, name it with --key"
NAME_THE_COLUMNS = "name the columns with --key and --text"

_SPREADSHEET_ERRORS = ("#NAME?", "#N/A", "#REF!", "#VALUE!", "#DIV/0!")
_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:total[es]?|sum|summe|gesamt|totaal|somme|suma|razem|итого|合計|合计)"
    r"(?:\W[^\n]*)?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_]")
_TRANSLATED = re.compile(
    r"(?P<field>.+?)[\s_.:(\[-]+(?P<language>[a-z]{2}(?:[-_ ](?:[a-z]{2}|han[st]|\d{3}))?)[)\]]?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class ColumnChoice:
    """Columns that the user has named: the key, and text beyond what the format has."""

    key: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)  # heading -> field; "" names it alike

    @classmethod
    def typed(cls, key: str, texts: Iterable[str]) -> Self:
        """Each of `texts` is a heading, or a field and a heading, as in `title=Bezeichnung`."""
        parsed = (re.fullmatch(r"(?:([a-z_]{1,50})=)?(.+)", text, re.DOTALL) for text in texts)
        return cls(key, {found[2]: found[1] or "" for found in parsed if found})

    @property
    def headings(self) -> list[str]:
        return list(filter(None, (self.key, *self.texts)))


class ProductReader(ABC):
    """One platform's product export."""

    ORIGIN: ClassVar[Origin]
    TITLE: ClassVar[str]  # as the user is told
    KEY: ClassVar[Headings]
    TEXTS: ClassVar[Mapping[str, Headings]]  # by field
    OWN: ClassVar[Headings] = ()  # by which the platform is recognised, and its header found
    SETTINGS: ClassVar[Headings] = ()  # columns whose words are for the platform, not for buyers
    STATUS: ClassVar[Headings] = ()
    VENDOR: ClassVar[Headings] = ()
    CATEGORIES: ClassVar[Headings] = ()
    PICTURE: ClassVar[Headings] = ()
    TAGS: ClassVar[Headings] = ("Tags",)

    @classmethod
    def recognises(cls, table: FileTable) -> bool:
        return table.has(*cls.OWN)

    @classmethod
    def fits(cls, table: FileTable, choice: ColumnChoice) -> bool:
        texts = choice.texts or [name for names in cls.TEXTS.values() for name in names]
        return table.has(*([choice.key] if choice.key else cls.KEY)) and table.has(*texts)

    def __init__(self, table: FileTable, choice: ColumnChoice) -> None:
        self.table, self.fields = table, _text_columns(table, self.TEXTS, choice)
        keys = [choice.key] if choice.key else self.KEY
        key = table.column(*keys, role="key")
        if key is None or not self.fields:
            no_text = _any_of([self.TEXTS["title"][0], self.TEXTS["description"][0]])
            wanted = [_any_of(keys)] * (key is None) + [no_text] * (not self.fields)
            remedy = f". To read it as it is, {NAME_THE_COLUMNS}"
            raise table.missing(" column and no ".join(wanted), remedy)
        self.key = key
        chosen = {name: [table.headings[column]] for name, column in self.fields.items()}
        self.translated = _translated_columns(table, chosen | dict(self.TEXTS))
        self.status = table.column(*self.STATUS, role="status")
        self.vendor = table.column(*self.VENDOR, role="vendor")
        self.categories = table.column(*self.CATEGORIES, role="categories")
        self.picture, self.tags = table.column(*self.PICTURE), table.column(*self.TAGS)
        self.first_rows: dict[str, int] = {}  # by key
        self.named_categories: set[str] = set()
        has_options, has_images = self.find_columns(table.column)
        self.replaces = (products.OPTION,) * has_options + (products.IMAGE_ALT,) * has_images

    @abstractmethod
    def find_columns(self, column: Callable[..., int | None]) -> tuple[bool, bool]:
        """Find the platform's other columns. Say whether they hold all options, and all images."""

    @abstractmethod
    def resources(self, rows: list[FileRow]) -> Iterator[Numbered]:
        """Yield what one product's rows hold."""

    def read(self) -> Iterator[Numbered]:
        for rows in self.rows_by_product():
            with self.table.problems:
                yield from self.resources(rows)

    def rows_by_product(self) -> Iterator[list[FileRow]]:
        return ([row] for row in self.rows())

    def rows(self, *, allow_surplus: bool = False) -> Iterator[FileRow]:
        for row in self.table.rows(allow_surplus=allow_surplus):
            if self._is_footer(row):
                self.table.notice(row.number, "skipped: it is a total or a remark, not a product")
            else:
                yield row

    def key_of(self, row: FileRow, column: int | None = None) -> str:
        column = self.key if column is None else column
        key = row[column]
        if not key:
            heading = self.table.headings[column].strip()
            raise self.table.error(row.number, f"{heading!r} is empty. {OTHER_KEY}")
        if products.is_rounded(key):
            problem = f"a spreadsheet has rounded the id to {key}: export it again"
            raise self.table.error(row.number, problem)
        if key.endswith(".0") and key[:-2].isdigit() and self.table.names[column].endswith("id"):
            return key[:-2]  # as pandas writes whole numbers in a column that has empty cells
        # An apostrophe keeps a spreadsheet from reading digits as a number.
        return key[1:] if key.startswith("'") and key[1:].isdigit() else key

    def duplicate(self, what: str, key: str, row: FileRow, first: int) -> RowError:
        return self.table.error(row.number, f"duplicate {what} {key[:80]!r}, first on row {first}")

    def has_other_text(self, row: FileRow, first: FileRow) -> bool:
        return any(row[column] not in ("", first[column]) for column in self.fields.values())

    def flag(self, row: FileRow, column: int | None) -> str | None:
        """Read true or false. Any other word would become a status that no sweep takes."""
        status = products.status_named(row[column])
        if column is not None and status not in (None, "active", "draft"):
            problem = f"{self.table.headings[column].strip()!r} is {row[column][:30]!r}"
            raise self.table.error(row.number, f"{problem}, not true or false")
        return status

    def texts(self, row: FileRow) -> Iterator[SourceText]:
        for name, column in self.fields.items():
            if (cell := row.raw(column).strip()) in _SPREADSHEET_ERRORS:
                self.table.notice(row.number, f"its {name} is skipped: the cell holds {cell}")
            else:
                yield self.text(name, cell)

    def text(self, name: str, cell: str) -> SourceText:
        format = Format.HTML if products.has_markup(cell) else Format.PLAIN
        return SourceText(name, with_line_feeds(cell), format)

    def items(self, cell: str) -> list[str]:
        return products.split(cell, ",")

    def translations(self, row: FileRow) -> tuple[ShopText, ...]:
        return tuple(ShopText(*place, row[at]) for place, at in self.translated.items() if row[at])

    def product(
        self,
        row: FileRow,
        key: str,
        texts: Iterable[SourceText],
        categories: Iterable[str],
        **more: Any,
    ) -> Iterator[Numbered]:
        """Yield a product's categories, then the product. `more` are other fields of Resource."""
        if (first := self.first_rows.setdefault(key, row.number)) != row.number:
            raise self.duplicate("id", key, row, first)
        names = list(dict.fromkeys(filter(None, map(str.strip, categories))))
        for name in names:
            if name not in self.named_categories:
                self.named_categories.add(name)
                title = SourceText("title", name, context=products.CATEGORY_CONTEXT)
                yield row.number, Resource(Kind.CATEGORY, name, (title,))
        usual: dict[str, Any] = {
            "category": ", ".join(names[:3]),
            "categories": tuple(names),
            "tags": None if self.tags is None else tuple(filter(None, self.items(row[self.tags]))),
            "vendor": row[self.vendor],
            "picture": row[self.picture],
            "translations": self.translations(row),
            "replaces": self.replaces,
        }
        once_each = tuple({text.field: text for text in texts}.values())
        yield row.number, Resource(Kind.PRODUCT, key, once_each, **usual | more)

    def _is_footer(self, row: FileRow) -> bool:
        """Whether the row's only words are a label such as "Total", or a remark in its key."""
        key = row[self.key]
        if key and " " not in key and not _TOTAL.fullmatch(key):
            return False
        worded = [cell.strip() for cell in row.cells if _LETTER.search(cell)]
        if len(worded) != 1 or key not in ("", worded[0]):
            return False
        is_alone = sum(bool(cell.strip()) for cell in row.cells) == 1
        is_remark = is_alone and worded[0] == row[0] == key and PROSE.search(key)
        return bool(_TOTAL.fullmatch(worded[0]) or is_remark)


def _text_columns(
    table: FileTable, texts: Mapping[str, Headings], choice: ColumnChoice
) -> dict[str, int]:
    named = {table.require(heading): name for heading, name in choice.texts.items()}
    fields = {
        name: column
        for name, headings in texts.items()
        if name not in named.values()
        and (column := table.column(*headings)) is not None
        and not named.get(column)
    }
    for column, name in named.items():
        if column not in fields.values():
            name = name or re.sub(r"\W+", "_", table.headings[column].lower()).strip("_")
            fields[f"{name}_{column + 1}" if not name or name in fields else name] = column
    table.roles |= {column: name for name, column in fields.items()}
    return fields


def _translated_columns(
    table: FileTable, texts: Mapping[str, Headings]
) -> dict[tuple[str, str], int]:
    """Find columns such as `title_de` or `Name (fr)`, by their field and language."""
    fields = {column_name(heading): name for name in texts for heading in texts[name]}
    columns: dict[tuple[str, str], int] = {}
    for column, heading in enumerate(table.headings):
        found = _TRANSLATED.fullmatch(heading.strip()[:100])
        name = found and fields.get(column_name(found["field"]))
        if found and name and column not in table.roles:
            language = table.column_language(heading, found["language"].replace(" ", "-"))
            table.roles[column] = f"{name} in {language}"
            if columns.setdefault((name, language), column) != column:
                raise InputError(f"{table.name} has two columns for {name} in {language}")
    return columns


def _any_of(headings: Sequence[str]) -> str:
    *first, last = map(repr, headings[:3])
    return f"{', '.join(first)} or {last}" if first else last
