"""Looks at a shop's tables and at some of their rows, for the recognisers. It only reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlalchemy import JSON, Connection, Enum, String, func, inspect, select

from trueup.providers.shops.sql.cells import text_of
from trueup.providers.shops.sql.config import Locale, Translations
from trueup.providers.shops.sql.recognise.frameworks import Framework
from trueup.providers.shops.sql.table import ShopTable

SAMPLE = 200  # rows
# Words in the names of text columns that a visitor does not read.
_TECHNICAL = re.compile(
    r"(^|_)(ids?|uuid|slug|urls?|link|rewrite|permalink|handle|path|sku|code|image|photo|file"
    r"|email|template|layout|css|json|config|metadata|fields|plaintext|search|type|status)(_|$)",
    re.IGNORECASE,
)


class Survey:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.inspector = connection, inspect(connection)
        self.table = cache(lambda name: ShopTable(connection, name))

    def beside(self, table: ShopTable) -> list[str]:
        """List the tables in the same schema."""
        schema = table.location[1]
        names = self.inspector.get_table_names(schema)
        return sorted(f"{schema}.{name}" if schema else name for name in names)

    def primary_key(self, table: ShopTable) -> list[str]:
        return self.inspector.get_pk_constraint(*table.location)["constrained_columns"]

    def references(self, table: ShopTable, other: ShopTable) -> dict[str, str]:
        """Map each column of `other` that `table` has a foreign key to, to the one that refers."""
        keys = self.inspector.get_foreign_keys(*table.location)
        return {
            theirs: ours
            for key in keys
            if key["referred_table"] == other.location[0]
            for ours, theirs in zip(
                key["constrained_columns"], key["referred_columns"], strict=False
            )
        }

    def is_indexed(self, table: ShopTable, column: str) -> bool:
        indexes = self.inspector.get_indexes(*table.location)
        return any(each["column_names"][0] == column for each in indexes)

    def sample(self, table: ShopTable, column: str) -> list[str]:
        """Return some of a column's values, none of them blank."""
        query = select(table.cell(column)).where(table.c[column].is_not(None)).limit(SAMPLE)
        return [text for each in self.connection.scalars(query) if (text := text_of(each).strip())]

    def counts(
        self, table: ShopTable, column: str, where: Mapping[str, object] | None = None
    ) -> dict[Any, int]:
        """Count the rows that have each value, of a column with few values."""
        rows = table.matching(table.values(where or {}))
        query = select(table.c[column], func.count()).where(*rows).group_by(table.c[column])
        return dict(self.connection.execute(query.limit(SAMPLE)).all())

    def count(self, table: ShopTable, column: str | None = None) -> int:
        """Count the rows, or those in which `column` is not NULL."""
        counted = func.count(table.c[column]) if column else func.count()
        return self.connection.execute(select(counted).select_from(table.table)).scalar_one()


def first_of(table: ShopTable, names: Iterable[str | None]) -> str | None:
    return next((name for name in names if name and name in table.columns), None)


def may_be_prose(table: ShopTable, column: str, name: str = "") -> bool:
    """Say whether a column's type, and its name or `name`, suit text for visitors."""
    is_text = table.is_a(column, String, JSON) and not table.is_a(column, Enum)
    return is_text and is_prose_name(name or column)


def is_prose_name(name: str) -> bool:
    return not _TECHNICAL.search(name)


def singulars(table: ShopTable) -> list[str]:
    """Return the table's name, and what its singular may be."""
    name = table.location[0]
    return [name, *(re.sub(*each, name) for each in (("s$", ""), ("es$", ""), ("ies$", "y")))]


def fields_named(columns: Iterable[str]) -> dict[str, str]:
    """Give each column or attribute the name that trueup has for that field, the title first."""
    names = list(columns)
    usual = {"description_short": "short_description"} | (
        {} if "title" in names else {"name": "title"}
    )
    fields = {usual.get(name, name): name for name in names}
    return dict(sorted(fields.items(), key=lambda each: each[0] != "title"))


@dataclass(frozen=True)
class Subject:
    """A table that the user named."""

    survey: Survey
    table: ShopTable
    key: str
    where: Mapping[str, str]
    languages: Sequence[str]  # trueup's, the source first

    @property
    def source_language(self) -> str:
        return self.languages[0]


@dataclass(frozen=True)
class TranslationLayout:
    framework: Framework
    shape: str  # for people
    translations: Translations
    spoken: Mapping[str, Locale]  # the shop's languages, by trueup's name for each
    fields: dict[str, str] = field(default_factory=dict)  # those whose source is in the subject
    editorjs: tuple[str, ...] = ()
