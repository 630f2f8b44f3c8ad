"""Calendar months and weeks, and the names of periods."""

from calendar import monthrange
from datetime import date

from domain.errors import InputError
from domain.spend.values import DAY, Span

YEARS = range(2000, 2200)
LONGEST_YEARS = 20


def month_of(day: date) -> Span:
    return Span(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))


def months(span: Span) -> list[Span]:
    """Cut `span` at the end of each month."""
    starts = (day for day in span if day.day == 1 or day == span.first)
    return [Span(start, min(month_of(start).last, span.last)) for start in starts]


def weeks(span: Span) -> list[Span]:
    """Cut `span` after each Sunday, as ISO weeks end."""
    starts = (day for day in span if day.weekday() == 0 or day == span.first)
    return [Span(day, min(day + (6 - day.weekday()) * DAY, span.last)) for day in starts]


def month_before(span: Span) -> Span:
    """Return the same days of the month before. A month's last day stands for that one's last."""
    before = month_of(span.first.replace(day=1) - DAY)
    first, last = (
        min(before.first + (it.day - 1) * DAY, before.last) for it in (span.first, span.last)
    )
    return Span(first, before.last if span.last == month_of(span.last).last else last)


def is_month(span: Span) -> bool:
    return span == month_of(span.first)


def typed_month(text: str) -> Span:
    try:
        first = date.fromisoformat(f"{text.strip()}-01")
    except ValueError:
        first = date.min
    if first.year not in YEARS:
        raise InputError(f"{text!r:.40} is not a month: write it like 2026-12")
    return month_of(first)


def checked(span: Span) -> Span:
    if len(span.checked()) > LONGEST_YEARS * 366:
        raise InputError(f"{span} is over {LONGEST_YEARS} years: choose a shorter period")
    return span


def period_name(span: Span) -> str:
    first, last = span.first, span.last
    if is_month(span):
        return f"{first:%B %Y}"
    end = f"{last.day} {last:%b %Y}"
    return end if first == last else f"{first.day} {first:%b %Y} to {end}"
