"""Whether two numbers may have changed places in a translation.

"20 cm wide, 30 cm high" and "30 cm hoch, 20 cm breit" agree, but only a dictionary could show it.
So a number may move only where its unit, or a word that both texts have, moved with it.
"""

import re
from collections import defaultdict

from msgspec import Struct

from domain.languages import Pair
from domain.text.dates import without_dates
from domain.text.numbers import written_numbers
from domain.text.units import Meanings, units_at

_TWO_NUMBERS = re.compile(r"\d\D++\d")
_DATE = re.compile(r"\d(?<![\d./-].)(?:\d?([./-])\d\d?\1(?:\d\d){1,2}|\d{3}[./-]\d\d?[./-]\d\d?)\b")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERCENT = re.compile(r"\s?[%\uff05]")
_CLAUSE_END = re.compile(r"[,;/|()、\uff0c]|\s[-–—&+]\s")
_WORD = re.compile(r"[^\W\d_]{4,}")
_PART_OF_WHOLE = re.compile(r"\b\d+ (?:out of|of|in|von|sur|de|di|su|van|av|af|z|из) (?=\d)")
# These say "of 5, 3" for "3 of 5".
_WHOLE_FIRST = frozenset({"bn", "et", "fi", "hi", "hu", "ja", "ko", "ta", "tr", "ur", "zh"})

Number = tuple[str, int]  # its value, and how many of that value come before it


class _Beside(Struct):
    unit: Meanings
    words: set[str]  # the nearest on each side within its clause


def changed_places(source: str, answer: str, pair: Pair) -> bool:
    if not _TWO_NUMBERS.search(source):
        return False
    if not _WHOLE_FIRST.isdisjoint(code.partition("-")[0] for code in pair):
        source, answer = _PART_OF_WHOLE.sub("", source), _PART_OF_WHOLE.sub("", answer)
    before, after = _numbers(source, pair.source), _numbers(answer, pair.target)
    units = {each: (before[each].unit, after[each].unit) for each in before.keys() & after.keys()}
    if sum(bool(old and new and old.isdisjoint(new)) for old, new in units.values()) > 1:
        return True  # they exchanged their units
    was, now = _owners(before), _owners(after)
    named = {(was[word], now[word]) for word in was.keys() & now.keys()}
    known = {old for old, new in named if old == new}
    in_doubt = {each: old & new for each, (old, new) in units.items() if each not in known}
    if any(in_doubt.get(old) and in_doubt[old] == in_doubt.get(new) for old, new in named):
        return True  # a word went over to another number of the same unit
    return _in_order(before, in_doubt) != _in_order(after, in_doubt)


def _in_order(
    numbers: dict[Number, _Beside], units: dict[Number, Meanings]
) -> dict[Meanings, list[Number]]:
    """Group the numbers that have the same unit, or none, in the order of the text."""
    groups = defaultdict(list)
    for number in filter(units.__contains__, numbers):
        groups[units[number]].append(number)
    return groups


def _owners(numbers: dict[Number, _Beside]) -> dict[str, Number]:
    """Map each word that stands beside only one number to that number."""
    owners: dict[str, Number | None] = {}
    for number, beside in numbers.items():
        for word in beside.words:
            owners[word] = None if word in owners else number
    return {word: number for word, number in owners.items() if number}


def _numbers(text: str, language: str) -> dict[Number, _Beside]:
    """Return the numbers in their order. Dates are left out, since each language has its own."""
    text = _DATE.sub(" ", without_dates(text, language)).casefold()
    found, seen = {}, defaultdict[str, int](int)
    for before, value, after in written_numbers(text):
        unit, rest = units_at(before, after, language)
        if _PERCENT.match(after) or (before.endswith("%") and language == "tr"):
            unit = frozenset({("share", "%")})
        elif not unit and _YEAR.fullmatch(value):
            unit = frozenset({("time", "date")})
        words = _WORD.findall(_CLAUSE_END.split(before)[-1])[-1:]
        words += _WORD.findall(_CLAUSE_END.split(rest)[0])[:1]
        found[value, seen[value]] = _Beside(unit, set(words))
        seen[value] += 1
    return found
