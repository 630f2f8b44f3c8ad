"""Finds the text that a broken engine may have left. It needs no lock."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, case, exists, func, select, text

from domain.field.states import Author, Hold
from trueup.ledger.translation.tables import sources, translation_status, translations

SHORTEST_WORD = 3  # characters
UNCHANGED = func.trim(translations.c.text) == func.trim(sources.c.text)
TITLE = translations.c.field == "title"


def most_titles_are_unchanged(connection: Connection, language: str) -> bool:
    balance = _machine_text(language, func.sum(case((UNCHANGED, 1), else_=-1))).where(TITLE)
    return (connection.scalar(balance) or 0) > 0


def with_unchanged_text(connection: Connection, language: str) -> Sequence[int]:
    long = func.length(sources.c.text) >= SHORTEST_WORD
    found = _machine_text(language, translations.c.resource_id).distinct()
    return connection.scalars(found.where(UNCHANGED, long | TITLE)).all()


def with_failed_checks(connection: Connection, language: str) -> Sequence[int]:
    """Only the resources that wait in review are read."""
    status, c = translation_status.c, translations.c
    failed = exists().where(
        c.resource_id == status.resource_id, c.language == language, c.hold == Hold.FAILED_CHECK
    )
    waiting = select(status.resource_id).where(status.language == language, text("review > 0"))
    return connection.scalars(waiting.where(failed)).all()


def _machine_text(language: str, column: Any) -> Select[Any]:
    same_field = (sources.c.resource_id == translations.c.resource_id) & (
        sources.c.field == translations.c.field
    )
    ours = (translations.c.author == Author.MACHINE, ~translations.c.draft)
    return (
        select(column)
        .select_from(translations.join(sources, same_field))
        .where(translations.c.language == language, *ours)
    )
