"""Reads fields' sentences as they are stored, so that no field is cut or worked out again."""

from collections.abc import Collection
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, func, select

from domain.field.states import Line, State
from trueup.ledger.chunks import among
from trueup.ledger.translation import sentence_index
from trueup.ledger.translation.tables import sentences, translations

c, s = translations.c, sentences.c
_LINES = msgspec.json.Decoder(tuple[Line, ...])
_STORED = select(
    *c["resource_id", "language", "field", "lines", "context", "engine"],
    (c.state == State.FRESH) & c.whole.is_(None),
).where(among(c.resource_id, "ids"), among(c.language, "languages"), c.fingerprint != "")
_SOURCES = select(func.coalesce(s.key, s.id), s.text).where(
    among(s.id, "keys") | among(s.key, "keys")
)


class StoredLines(msgspec.Struct, frozen=True, gc=False):
    lines: tuple[Line, ...]
    context: str
    engine: str
    is_fresh: bool  # and not as a whole text

    def suffice(self, indexed: Collection[int]) -> bool:
        """Whether they and the index say all that there is to say of the field's sentences."""
        return self.is_fresh and all(it.key in indexed for it in self.lines)


NO_LINES = StoredLines((), "", "", False)


def of(
    connection: Connection, ids: Collection[int], languages: Collection[str]
) -> dict[tuple[int, str, str], StoredLines]:
    """Return the lines by resource, language and field. Give it one chunk at a time."""
    rows: Any = connection.execute(_STORED, {"ids": ids, "languages": languages}).all()
    read = cache(lambda lines, *facts: StoredLines(_LINES.decode(lines), *facts))  # options repeat
    return {row[:3]: read(*row[3:]) for row in rows}


def sources(connection: Connection, keys: Collection[int]) -> dict[int, str]:
    """Return the words that each line's key stands for."""
    return dict(connection.execute(_SOURCES, {"keys": keys}).all())


def texts(
    connection: Connection, language: str, ids: Collection[int]
) -> set[tuple[int, str, str | None]]:
    """Return the key, context and text of each line in the first resources with these sentences."""
    holders = set(sentence_index.first_holders(connection, ids).values())
    found = of(connection, holders, [language]).values()
    return {(line.key, each.context, line.text) for each in found for line in each.lines}
