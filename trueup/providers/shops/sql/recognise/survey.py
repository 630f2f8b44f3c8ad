"""Looks at a shop's tables and at some of their rows, for the recognisers. It only reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import JSON, Connection, Enum, String, func, inspect, select

from domain.errors import InputError
from trueup.providers.shops.sql.cells import text_of
from trueup.providers.shops.sql.config import Locale, Translations
from trueup.providers.shops.sql.recognise.frameworks import SHOPWARE_LIVE_VERSION, Framework
from trueup.providers.shops.sql.table import ShopTable

SAMPLE = 200  # rows
# Words in the names of text columns that a visitor does not read.
_TECHNICAL = re.compile(
    r"(^|_)(ids?|uuid|slug|urls?|link|rewrite|permalink|handle|path|sku|code|image|photo|file"
    r"|email|template|layout|css|json|config|metadata|fields|plaintext|search|type|status)(_|$)",
    re.IGNORECASE,
)


class SurveyedTable(ShopTable):
    def __init__(self, connection: Connection, name: str) -> None:
        super().__init__(connection, name)
        self.connection, self._inspector = connection, inspect(connection)
        self.primary_key = self._inspector.get_pk_constraint(*self.location)["constrained_columns"]

    def beside(self) -> list[str]:
        """List the other tables in the same schema."""
        schema = self.location[1]
        names = set(self._inspector.get_table_names(schema)) - {self.location[0]}
        return sorted(f"{schema}.{name}" if schema else name for name in names)

    def first_of(self, *names: str | None) -> str | None:
        return next((name for name in names if name and name in self.columns), None)

    def referring_to(self, other: "Subject") -> str | None:
        """Return the column that has a foreign key to the other's key."""
        for key in self._inspector.get_foreign_keys(*self.location):
            if (
                key["referred_table"] == other.location[0]
                and other.key_column in key["referred_columns"]
            ):
                return key["constrained_columns"][key["referred_columns"].index(other.key_column)]
        return None

    def is_indexed(self, column: str) -> bool:
        indexes = self._inspector.get_indexes(*self.location)
        return any(each["column_names"][0] == column for each in indexes)

    def may_be_prose(self, column: str, name: str = "") -> bool:
        """Say whether a column's type, and its name or `name`, suit text for visitors."""
        is_text = self.is_a(column, String, JSON) and not self.is_a(column, Enum)
        return is_text and is_prose_name(name or column)

    def sample(self, column: str) -> list[str]:
        """Return some of a column's values, none of them blank."""
        query = select(self.cell(column)).where(self.c[column].is_not(None)).limit(SAMPLE)
        return [text for each in self.connection.scalars(query) if (text := text_of(each).strip())]

    def counts(self, column: str, where: Mapping[str, object] | None = None) -> dict[Any, int]:
        """Count the rows that have each value, of a column with few values."""
        rows = self.matching(self.values(where or {}))
        query = select(self.c[column], func.count()).where(*rows).group_by(self.c[column])
        return dict(self.connection.execute(query.limit(SAMPLE)).all())

    def count(self, column: str | None = None) -> int:
        """Count the rows, or those in which `column` is not NULL."""
        counted = func.count(self.c[column]) if column else func.count()
        return self.connection.execute(select(counted).select_from(self.table)).scalar_one()

    def pairs(self, key: str, value: str) -> dict[Any, Any]:
        self.require([key, value])
        return dict(self.connection.execute(select(self.c[key], self.c[value])).all())


class Subject(SurveyedTable):
    """A table that the user named. `languages` are trueup's, the source first."""

    def __init__(self, connection: Connection, name: str, languages: Sequence[str]) -> None:
        super().__init__(connection, name)
        self.languages, self.source_language = languages, languages[0]
        primary = self.primary_key or list(filter(None, [self.first_of("id")]))
        self.where = {"version_id": SHOPWARE_LIVE_VERSION} if "version_id" in primary else {}
        if len(keys := [each for each in primary if each not in self.where]) != 1:
            raise InputError(
                f"{name} has no key of one column. Name the table that has one row for each "
                "product, even if its text is in another"
            )
        self.key_column, own = keys[0], self.location[0]
        endings = (("s$", ""), ("es$", ""), ("ies$", "y"))
        self.singulars = [own, *(re.sub(*each, own) for each in endings)]  # what it may be


class TranslationLayout(NamedTuple):
    framework: Framework
    shape: str  # for people
    translations: Translations
    spoken: Mapping[str, Locale]  # the shop's languages, by trueup's name for each
    fields: Mapping[str, str] = {}  # those whose source is in the subject
    editorjs: tuple[str, ...] = ()


def is_prose_name(name: str) -> bool:
    return not _TECHNICAL.search(name)


def fields_named(columns: Iterable[str]) -> dict[str, str]:
    """Give each column or attribute the name that trueup has for that field, the title first."""
    names = list(columns)
    usual = {"description_short": "short_description"}
    usual |= {} if "title" in names else {"name": "title"}
    fields = {usual.get(name, name): name for name in names}
    return dict(sorted(fields.items(), key=lambda each: each[0] != "title"))
