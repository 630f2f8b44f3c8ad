"""The period and the currency that a spend page's address asks for."""

from dataclasses import replace
from datetime import date
from typing import Any

from flask import request

from domain.errors import InputError
from domain.spend import periods
from domain.spend.periods import YEARS, is_month, month_of, typed_month
from domain.spend.statement import Breakdown
from domain.spend.values import DAY, Span
from trueup.app.spend import rates
from trueup.app.spend.statements import Question
from trueup.web.context import services

USUAL_DAYS = 30
LAST_MONTH = "last"


def chosen(today: date) -> Span:
    """Read `month`, or `from` and `to`. Without them it is the days up to yesterday."""
    month, *ends = (request.args.get(name, "") for name in ("month", "from", "to"))
    if month:
        return month_of(today.replace(day=1) - DAY) if month == LAST_MONTH else typed_month(month)
    if not all(typed_day(end) for end in ends if end):
        raise InputError("give the period's days as YYYY-MM-DD, in this century")
    last = typed_day(ends[1]) or today - DAY
    return periods.checked(Span(typed_day(ends[0]) or last - (USUAL_DAYS - 1) * DAY, last))


def question(span: Span, by: Breakdown = Breakdown.TOTAL) -> Question:
    asked = Question(span, by, "", "compare" in request.args, request.args.get("q", "")[:200])
    typed = request.args.get("currency")
    return replace(
        asked, currency=rates.prepare(services(), asked.all_days, typed, rates.PAGE_PATIENCE)
    )


def parameters() -> dict[str, Any]:
    """Return what keeps the user's place."""
    names = ("month", "from", "to", "currency", "by", "compare", "q", "page", "chart")
    return {name: request.args.get(name) or None for name in names}


def neighbours(span: Span, today: date) -> dict[str, Any]:
    """Return the periods that the page links to."""
    before, after = span.first - DAY, span.last + DAY
    if is_month(span):
        earlier, later = month_of(before), month_of(after)
    else:
        earlier = Span(span.first - len(span) * DAY, before)
        later = Span(after, span.last + len(span) * DAY)
    yesterday, first = today - DAY, today.replace(day=1)
    return {
        "earlier": earlier if earlier.first.year in YEARS else None,
        "later": later if after < today else None,
        "presets": {
            f"Last {USUAL_DAYS} days": Span(today - USUAL_DAYS * DAY, yesterday),
            "This month": Span(first, yesterday),
            "Last month": month_of(first - DAY),
            "This year": Span(first.replace(month=1), yesterday),
            "Last year": Span(date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
        },
    }


def typed_day(text: str) -> date | None:
    try:
        parsed = date.fromisoformat(text.strip())
    except ValueError:
        return None
    return parsed if parsed.year in YEARS else None
