"""What the places that keep translations have in common, above all the conditional write."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, func

from domain.errors import Refused
from domain.shop.capacity import Capacity
from trueup.providers.shops.sql.checksums import Watched
from trueup.providers.shops.sql.config import Config, Source, Translations
from trueup.providers.shops.sql.table import ShopTable, bound, holds


class CellKey(NamedTuple):
    key: str
    language: str
    field: str


Cells = dict[CellKey, Any]  # as the database has them. A place with no row is left out.


class Store(ABC):
    def __init__(self, table: ShopTable, config: Translations, source: Source, shop: Config):
        self.table, self.config, self.fields = table, config, source.fields_in(config)
        self._source, self._shop = source, shop

    @abstractmethod
    def read(self, connection: Connection, keys: Sequence[str], languages: Sequence[str]) -> Cells:
        """Read the cells that hold these resources' text in these languages."""

    @abstractmethod
    def trials(self, languages: Sequence[str]) -> Iterator[tuple[str, Executable]]:
        """Yield, for each right that writing needs, a statement that uses it and touches no row."""

    @abstractmethod
    def watched(self, language: str) -> Watched:
        """Return the rows and columns that hold the text in one language."""

    @abstractmethod
    def capacity(self, field: str) -> Capacity: ...

    @abstractmethod
    def _address(self, place: CellKey) -> dict[str, object]:
        """Return the values that select a place's row."""

    @abstractmethod
    def _column(self, language: str, field: str) -> str: ...

    def stored(self, cell: Any, language: str) -> Any:
        """Return the part of a cell that holds this language's text."""
        return cell

    def can_be_empty(self, language: str, field: str) -> bool:
        return self.config.json or self.table.columns[self._column(language, field)]["nullable"]

    def _cell_with(self, cell: Any, place: CellKey, text: str) -> str | None:
        return text or (None if self.can_be_empty(place.language, place.field) else "")

    def write(
        self,
        connection: Connection,
        row: Mapping[CellKey, str],
        held: Cells,
        originals: Mapping[str, Any],
    ) -> bool:
        """Write the texts of one row, unless someone has changed it since it was read as `held`.

        `originals` has each field's source, as it is stored.
        """
        table, first = self.table, next(iter(row))
        columns = {place: self._column(place.language, place.field) for place in row}
        values = {columns[at]: self._cell_with(held.get(at), at, text) for at, text in row.items()}
        if first in held:
            changes = {name: bound(value) for name, value in values.items()}
            statement: Executable = (
                table.table.update()
                .where(*table.matching(self._address(first)))
                .where(*(holds(connection, table.c[columns[at]], held[at]) for at in row))
                .values({**changes, **now(self.config.updated_at)})
            )
        else:
            statement = self._insertion(connection, first, values, originals)
        return connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount > 0

    def _insertion(
        self,
        connection: Connection,
        place: CellKey,
        values: Mapping[str, object],
        originals: Mapping[str, Any],
    ) -> Executable:
        raise Refused(f"{self.table.name} no longer has that row")


def now(*names: str | None) -> dict[str, ColumnElement[Any]]:
    return {name: func.current_timestamp() for name in names if name}
