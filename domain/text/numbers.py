"""Whether two texts state the same numbers, each in its own language's spelling."""

import re
import unicodedata
from collections import Counter

from domain.languages import Pair
from domain.text.dates import with_plain_times, without_dates, without_shared_dates
from domain.text.number_forms import in_other_forms
from domain.text.number_words import spelled_numbers, with_digits
from domain.text.passages import is_unspaced

# A search skips ahead only if its pattern starts with one set of characters, as these do.
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_NUMBER = re.compile(r"\d\d*+(?:[.,'’٫٬]\d++)*+")
_WRITTEN = re.compile(r"[\d¼-¾⅐-⅞](?:(?<=\d)\d*+(?:[.,'’٫٬]\d++)*+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:,\d\d)*(?:([.,'’٬])\d{3})(?:\2\d{3})*)(?:(?!\2)\D(\d+))?")
_SPACED = re.compile(r"[1-9](?<![\d.,].)\d{0,2}(?:\s\d{3}(?!\d))++")
_SEPARATOR = re.compile(r"\D")
# Chinese, Japanese and Korean write months and small counts in digits where others use words.
_SMALL = frozenset(map(str, range(1, 13)))


def same_numbers(source: str, answer: str, pair: Pair) -> bool:
    """Whether the numbers agree, allowing for `5 pm` as `17 Uhr`, `3` as `drei`, and dates."""
    if _WRITTEN.findall(source) == _WRITTEN.findall(answer):
        return True
    source, answer = without_shared_dates(_in_ascii(source), _in_ascii(answer), pair)
    may_lose = _SMALL if is_unspaced(source) and not is_unspaced(answer) else frozenset()
    may_gain = _SMALL if is_unspaced(answer) and not is_unspaced(source) else frozenset()
    differences = [
        (before - after, after - before)
        for before in _interpretations(source, pair.source)
        for after in _interpretations(answer, pair.target)
    ]
    if any(may_lose >= set(lost) and may_gain >= set(gained) for lost, gained in differences):
        return True
    before, after = spelled_numbers(source, pair.source), spelled_numbers(answer, pair.target)
    became_words, were_words = _beyond(after, before), _beyond(before, after)
    return any(
        may_lose >= set(lost - became_words) and may_gain >= set(gained - were_words)
        for lost, gained in differences
    )


def in_digits(text: str, language: str) -> str:
    """Return the text without the words that only spell a date, a time or a number."""
    return with_digits(next(with_plain_times(without_dates(text, language))), language)


def numbers_in(text: str) -> Counter[str]:
    return Counter(
        value for number in _NUMBER.findall(_in_ascii(text)) for value in _values(number)
    )


def written_numbers(text: str) -> list[tuple[str, str, str]]:
    """Return each number's value, between the text since the last one and up to the next."""
    text = _SPACED.sub(lambda found: _SEPARATOR.sub("", found[0]), _in_ascii(text))
    gaps, values = _NUMBER.split(text), (" ".join(_values(n)) for n in _NUMBER.findall(text))
    return list(zip(gaps, values, gaps[1:], strict=False))


def _in_ascii(text: str) -> str:
    if text.isascii():
        return text
    text = _FRACTION.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
    return _OTHER_DIGIT.sub(lambda found: str(int(found[0])), text)


def _interpretations(text: str, language: str) -> list[Counter[str]]:
    """Return each way to read the text's numbers: `2 100` is one or two, and `5 pm` is 5 or 17."""
    joined = _SPACED.sub(lambda found: _SEPARATOR.sub("", found[0]), text)
    return [
        numbers_in(each)
        for each in {text, joined, *with_plain_times(joined), *in_other_forms(joined, language)}
    ]


def _beyond(words: Counter[str], other: Counter[str]) -> Counter[str]:
    """Return the number words that the other text lacks. It may hold "one" as an article."""
    return words - (other - Counter({"1": other["1"]}))


def _values(number: str) -> list[str]:
    if number.isdecimal():
        return [number.lstrip("0")]
    groups = _SEPARATOR.split(number)
    if grouped := _GROUPED.fullmatch(number):
        groups = [_SEPARATOR.sub("", grouped[1]), grouped[3] or ""]
    if len(groups) == 2:
        return [f"{groups[0].lstrip('0')}.{groups[1]}".rstrip("0").rstrip(".")]
    return [group.lstrip("0") for group in groups]  # a whole number, a date or a list
