"""How much marking is still owed, and so how far the stored counts can be trusted."""

from dataclasses import dataclass
from math import ceil

from sqlalchemy import Connection, select

from trueup.ledger.translation.tables import markings

c = markings.c
_OWED = select(c.languages, c.most_fields, c.after_id, c.last_id)


@dataclass(frozen=True)
class Owed:
    languages: list[str] | None  # None for all
    most_fields: int | None
    after_id: int
    last_id: int

    @property
    def resources(self) -> int:
        """Return at most how many are still to be looked at."""
        return self.last_id - self.after_id

    def in_doubt(self, language: str, fresh: int) -> int:
        """Estimate how many of a language's fresh fields have not been looked at."""
        if language not in (self.languages or [language]):
            return 0
        return ceil(min(self.most_fields or fresh, fresh) * self.resources / max(self.last_id, 1))


def read(connection: Connection) -> list[Owed]:
    return [Owed(*row) for row in connection.execute(_OWED)]
