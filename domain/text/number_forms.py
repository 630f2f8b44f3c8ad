"""Numbers that languages write with other digits: 5万 for 50,000, and 8折 for 20% off."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, partial

from babel.numbers import get_decimal_symbol

from domain.languages import locale_of
from domain.text.passages import UNSPACED

_DECIMAL = (
    r"(?<![\d.,])\d{1,3}(?:,\d{3})++(?![.,]?\d)|(?<![\d.,])\d{1,12}+(?:[.,]\d{1,2})?(?![.,]?\d)"
)
_NUMERALS = str.maketrans("一二三四五六七八九", "123456789")
_SHARE_PAID = re.compile(r"(?<![\d.])([1-9一二三四五六七八九])\.?([\d一二三四五六七八九]?) ?折")
_TENTHS = re.compile(r"(?<![\d.])(10|[1-9])割(?:([1-9])分)?")
# Other counts of years, with the year before each began: Buddhist, Reiwa, Heisei and Minguo.
_ERAS = {
    "th": {r"(?<![\d.,])(2[4-6]\d\d)(?![.,]?\d)": -543},
    "ja": {r"令和 ?(\d\d?)": 2018, r"平成 ?(\d\d?)": 1988},
    "zh": {r"民[國国] ?(\d{1,3})": 1911},
}
_THREE_PLACES = re.compile(r"([1-9](?<![\d.,].)\d{0,2})([.,])(\d{3})(?![.,]?\d)")
# Not a range, a discount, or the dash before a list's item.
_NEGATIVE = re.compile(
    rf"(?<![^\s(\[:~{UNSPACED}])(?<![\d%] )(?:[-−]|(?<=.)–)(\d++)(?![\d.,]*+ ?[%$€£])"
)
_MINUS = re.compile(r"[-−–]\d")
_BELOW_ZERO = re.compile(
    r"(?i:m[ií]n[uo]s|moins|meno|miinus|eksi|below|negati|unter null|bajo cero|sotto ?zero|мин[уі]с"
    r"|мінус|мороз|零下|[负負]|氷点下|マイナス|영하|تحت الصفر)"
)


def in_other_forms(text: str, language: str) -> Iterator[str]:
    """Yield the text with its myriads and millions, discounts or years as plain numbers."""
    pattern, scales = _scales(language)

    def total(found: re.Match[str]) -> str:
        return f" {_sum(pattern, scales, found[0]):f} "

    yield re.sub(rf"(?:{pattern.pattern})++(?:(?<=[{UNSPACED}])[\d,]*\d)?", total, text)
    if not text.isascii():
        yield _SHARE_PAID.sub(_discount, text)
        yield _TENTHS.sub(lambda found: f" {found[1]}{found[2] or 0} ", text)
        for era, start in _ERAS.get(language.partition("-")[0], {}).items():
            yield re.sub(era, partial(_our_year, start), text)


def same_signs(source: str, answer: str) -> bool:
    """Whether each number that is negative in one text has a minus, or its word, in the other."""
    if not (_MINUS.search(source) or _MINUS.search(answer)):
        return True
    if source.startswith("-") and answer.startswith("-"):  # a list's item
        source, answer = source[1:], answer[1:]
    return all(
        _BELOW_ZERO.search(other) or re.search(rf"[-−–—－‐‑] ?{number}(?!\d)", other)
        for text, other in ((source, answer), (answer, source))
        for number in _NEGATIVE.findall(text)
        if number in other
    )


def long_fractions(text: str, language: str) -> set[str]:
    """Return the numbers that this language reads as fractions, and others as thousands."""
    found = _THREE_PLACES.findall(text)
    point = found and get_decimal_symbol(locale_of(language))
    return {whole + places for whole, mark, places in found if mark == point}


def _our_year(start: int, year: re.Match[str]) -> str:
    return f" {start + int(year[1])} "


def _discount(share: re.Match[str]) -> str:
    return f" {100 - int((share[1] + (share[2] or '0')).translate(_NUMERALS))} "


def _sum(pattern: re.Pattern[str], scales: dict[str, int], written: str) -> Decimal:
    """Add up a number such as 1億2000万 or 3万5000."""
    rest = pattern.sub("", written).replace(",", "")
    parts = (_value(number) * scales[scale] for number, scale in pattern.findall(written))
    return sum(parts, Decimal(rest or 0)).normalize()


def _value(number: str) -> Decimal:
    return Decimal(re.sub(r",(?=\d{3})", "", number).replace(",", "."))


@cache
def _scales(language: str) -> tuple[re.Pattern[str], dict[str, int]]:
    """Find a number with a word such as "million", "Mio." or 万. The words are Unicode CLDR's."""
    scales = {
        "千": 10**3,
        "千万": 10**7,
        "百万": 10**6,
        "千萬": 10**7,
        "百萬": 10**6,
        "천만": 10**7,
    }
    for width in locale_of(language).compact_decimal_formats.values():
        for patterns in width.values():
            for size, each in patterns.items():
                if (word := each.pattern.strip("0 \xa0'.")) and (zeros := each.pattern.count("0")):
                    scales[word] = int(size) // 10 ** (zeros - 1)
    words = "|".join(map(re.escape, sorted(scales, key=len, reverse=True)))
    ends = rf"(?:(?<=[{UNSPACED}])|(?![^\W\d]))"
    return re.compile(rf"({_DECIMAL})[\s-]?({words}){ends}"), scales
