"""Reads the glossary, and compiles it once for each version of its terms."""

from functools import lru_cache

from sqlalchemy import Connection, select

from domain.glossary.terms import Glossary, Term
from trueup.ledger.translation import sweep_record
from trueup.ledger.translation.tables import glossary


def terms(connection: Connection) -> list[Term]:
    columns = (glossary.c.term, glossary.c.language, glossary.c.translation, glossary.c.vendor)
    kept = select(*columns).where(~glossary.c.removed).order_by(*glossary.primary_key)
    return [Term(*row) for row in connection.execute(kept)]


class Glossaries(dict[str, Glossary]):
    """One version of the terms, by language."""

    def __init__(self, terms: list[Term], source: str) -> None:
        self.terms, self.source = terms, source

    def __missing__(self, language: str) -> Glossary:
        return self.setdefault(language, Glossary(self.terms, language, self.source))


def glossaries(connection: Connection) -> Glossaries:
    record = sweep_record.read(connection)
    kept = _kept(connection.engine, record.glossary_version, record.source_language)
    if not kept:
        kept.append(Glossaries(terms(connection), record.source_language or "en"))
    return kept[0]


def current(connection: Connection, language: str) -> Glossary:
    return glossaries(connection)[language]


@lru_cache(maxsize=1)
def _kept(_database: object, _version: int, _source: str | None) -> list[Glossaries]:
    return []
