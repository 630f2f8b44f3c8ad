"""Recognises one date or time of day in two languages' spellings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from domain.languages import Pair, locale_of
from domain.text.passages import UNSPACED

_HOUR, _MINUTES = r"(?:1[0-2]|0?[1-9])", r"[0-5]\d"
_START = r"(?<![\d.,:])"
_TWELVE_HOURS = re.compile(
    rf"(?=\d){_START}(?:(?P<first>{_HOUR})(?P<to>(?:[:.]{_MINUTES})?\s?(?:[-–—]|to|and|until)\s?))?"
    rf"(?P<hour>{_HOUR})(?P<minutes>[:.]{_MINUTES})?\s?(?P<half>[ap])\.?\s?m\b",
    re.IGNORECASE,
)
_AFTERNOON_FIRST = re.compile(r"(?:午後|下午|晚上|오후)\s?(1[01]|[1-9])(?!\d)")
_CLOCK = re.compile(rf"{_START}([01]?\d|2[0-4])(?:[:.]|\s?h\s?)({_MINUTES})(?![.,:]?\d)")
_MIDNIGHTS = ("0", "24")

_DAY = r"(?<![\d.,])(?:3[01]|[12]\d|0?[1-9])(?![.,]?\d)"
_YEAR = r"(?:19|20)\d\d(?!\d)"
_SUFFIX = r"(?:\.|st|nd|rd|th|er|º|°)?"
_OF = r"(?:(?:of|de|del)\s)?"


class _Date(NamedTuple):
    written: str
    month: int
    day: int | None
    year: str | None


def with_plain_times(text: str) -> Iterator[str]:
    """Yield the text with each time as its hour out of 24, and its minutes unless they are 00."""
    text = _AFTERNOON_FIRST.sub(lambda found: f" {int(found[1]) + 12}", text)
    for midnight in _MIDNIGHTS:
        plain = _TWELVE_HOURS.sub(lambda found: _out_of_24(found, midnight), text)  # noqa: B023
        yield _CLOCK.sub(lambda found: f"{found[1]} {found[2].replace('00', '')} ", plain)


def without_shared_dates(source: str, answer: str, pair: Pair) -> tuple[str, str]:
    """Leave out each date that one text writes with the month's name, and the other in digits."""
    source, answer = _without(source, pair.source, answer, pair.target)
    answer, source = _without(answer, pair.target, source, pair.source)
    return source, answer


def without_dates(text: str, language: str) -> str:
    for date in _dates(text, language):
        text = text.replace(date.written, " ", 1)
    return text


def same_months(source: str, answer: str, pair: Pair) -> bool:
    """Whether each day that both texts give with a month's name is in the same month."""
    before = {(date.day, date.month) for date in _dates(source, pair.source) if date.day}
    after = {(date.day, date.month) for date in _dates(answer, pair.target)} if before else set()
    return {day for day, _ in before - after}.isdisjoint(day for day, _ in after - before)


def _out_of_24(time: re.Match[str], midnight: str) -> str:
    hour = int(time["hour"]) % 12 + (12 if time["half"] in "pP" else 0)
    start = ""
    if time["first"]:  # `2-5 pm` starts at 14, and `9-5 pm` at 9
        first = int(time["first"])
        start = f"{first + 12 if first + 12 <= hour else first}{time['to']}"
    return f"{start}{hour or midnight}{time['minutes'] or ''} "


def _without(named: str, language: str, other: str, other_language: str) -> tuple[str, str]:
    for date in _dates(named, language):
        other, found = re.subn(_in_digits(date, other_language), " ", other, count=1)
        if found:
            named = named.replace(date.written, " ", 1)
    return named, other


@lru_cache(maxsize=1_024)  # several checks read each text, and a source for each language
def _dates(text: str, language: str) -> Sequence[_Date]:
    pattern, any_name, months = _month_names(language)
    dates = []
    for found in pattern.finditer(text) if any_name.search(text.lower()) else ():
        day, year = found["before"] or found["after"], found["year"] or found["year_first"]
        if (day or year) and (month := months.get(found["month"].lower())):
            dates.append(_Date(found[0], month, int(day) if day else None, year))
    return dates


def _in_digits(date: _Date, language: str) -> str:
    """Return a pattern for the date in the orders that the language's readers expect."""
    month, day = f"0?{date.month}", f"0?{date.day}" if date.day else None
    year = date.year and f"(?:{date.year[:2]})?{date.year[2:]}"
    short = locale_of(language).date_formats["short"].pattern
    orders: list[tuple[str | None, ...]] = [(date.year, month, day)] if date.year else []
    if short.index("d") < short.index("M") or language == "en":  # `en` may be British
        orders.append((day, month, year))
    if short.index("M") < short.index("d"):
        orders.append((month, day, year))
    spellings = (r"\s?[./年月년월-]\s?".join(filter(None, order)) for order in orders)
    return rf"(?<![\d./-])(?:{'|'.join(spellings)})(?![./-]?\d)"


@cache
def _month_names(language: str) -> tuple[re.Pattern[str], re.Pattern[str], dict[str, int]]:
    """Return a pattern for a date, a far quicker one for a month, and each name's month."""
    months = {
        name.lower().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale_of(language).months[context][width].items()
        if not any(map(str.isdigit, name))
    }
    names = "|".join(map(re.escape, months)) or "(?!)"
    pattern = (
        rf"(?<![^\W{UNSPACED}])(?:(?P<year_first>{_YEAR})\.\s|(?P<before>{_DAY}){_SUFFIX}\s?{_OF})?"
        rf"(?<![^\W\d])(?P<month>{names})(?![^\W\d])\.?"
        rf"(?(before)|(?:\s(?P<after>{_DAY}){_SUFFIX})?)(?:,?\s{_OF}(?P<year>{_YEAR}))?"
    )
    return re.compile(pattern, re.IGNORECASE), re.compile(rf"(?:{names})(?![^\W\d])"), months
