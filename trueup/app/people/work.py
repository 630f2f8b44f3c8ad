"""The words that each person wrote and approved in a period, for invoices."""

from datetime import UTC, date, datetime, time

from domain.errors import InputError
from domain.people.work import WordCount, word_counts
from trueup.app.services import Services
from trueup.ledger.people import work


def report(
    services: Services, first: date | None, last: date | None, user: str | None = None
) -> list[WordCount]:
    """Days are in UTC, and both count. With no `user`, it has everyone."""
    since = datetime.combine(first or date.min, time.min, UTC)
    until = datetime.combine(last or date.max, time.max, UTC)
    if until < since:
        raise InputError("the period ends before it starts")
    with services.database.snapshot() as connection:
        return word_counts(work.contributions(connection, since, until, user))
