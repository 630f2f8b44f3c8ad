"""Reads what people wrote and approved from the changes that still stand."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection, select

from domain.field.wordings import Said
from domain.people.work import COUNTED, Contribution
from trueup.ledger.translation.tables import changes, wordings


def contributions(
    connection: Connection, since: datetime, until: datetime, user: str | None
) -> Iterator[Contribution]:
    said, change = wordings.c, changes.c
    is_rewritten = (said.said == Said.WRITTEN) & said.text.is_distinct_from(said.replaced)
    found = (
        select(change.by, said.language, said.source, said.fingerprint != "", is_rewritten)
        .join_from(changes, wordings)
        .where(change.at.between(since, until), change.via.in_(COUNTED), change.undone_by.is_(None))
        .where(change.by == user if user else change.by != "", said.text.is_not(None))
        .where(said.said.in_((Said.WRITTEN, Said.APPROVED, Said.READ)))
    )
    return map(Contribution._make, connection.execute(found.execution_options(yield_per=1_000)))
