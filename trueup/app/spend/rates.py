"""Fetches the ECB's rates, but only when a conversion is asked for that the stored ones lack."""

from datetime import timedelta

from sqlalchemy import Connection

from domain.clock import is_recent
from domain.errors import InputError, ProviderError
from domain.settings import SpendSettings
from domain.spend.rates import NO_CURRENCY, needs_ecb, typed_currency
from domain.spend.values import DAY, Span
from trueup.app.services import Services
from trueup.ledger import settings
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, rates, totals

# How long a page goes without asking the ECB again. A command always asks.
PAGE_PATIENCE = timedelta(minutes=10)


def prepare(
    services: Services, span: Span, asked: str | None, patience: timedelta = timedelta()
) -> str:
    """Return the currency to convert to, once the rates for `span` are stored or cannot be had.

    With none `asked` for, that is `spend_currency`. It is empty for no conversion.
    """
    with services.database.read() as connection:
        chosen = settings.read_for_display(connection, SpendSettings)[0]
        asked = asked or chosen.spend_currency or NO_CURRENCY
        if asked.lower() == NO_CURRENCY:
            return ""
        currency, now = typed_currency(asked), services.now()
        last = rates.last_fetch(connection)
        just_tried = patience and last and is_recent(last.tried_at, now, patience)
        ended = Span(span.first, min(span.last, now.date() - DAY))
        due = not just_tried and _lacks_rates(connection, ended, currency, chosen)
    if due:
        _fetch(services)
    return currency


def _lacks_rates(connection: Connection, span: Span, currency: str, chosen: SpendSettings) -> bool:
    spent_in = {it.currency for it in accounts.read(connection)} | totals.currencies(
        connection, span
    )
    if not any(needs_ecb(each, currency, chosen.spend_rates) for each in spent_in):
        return False
    return not all(map(rates.read(connection, span).date_for, span))


def _fetch(services: Services) -> None:
    now = services.now()
    try:
        fetched = services.fetch_rates(now.date())
    except (ProviderError, InputError) as error:
        with services.database.write(Topic.SPEND) as connection:
            rates.note_try(connection, now, problem=str(error))
    else:
        with services.database.write(Topic.SPEND) as connection:
            rates.add(connection, fetched, now)
