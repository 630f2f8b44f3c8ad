"""Whether a translation kept a number but changed its unit or currency.

Names come from Unicode's CLDR. A word that it lacks is no unit, so an answer passes in doubt.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from babel.numbers import get_currency_name, get_currency_symbol
from babel.units import format_unit

from domain.languages import Pair, locale_of
from domain.text.number_words import with_digits
from domain.text.numbers import numbers_in
from domain.text.passages import UNSPACED, is_unspaced

Unit = tuple[str, str]  # what it measures, and its name
Meanings = frozenset[Unit]  # of one word: "pounds" are weight or money

# For each thing measured: CLDR's names for a unit, and other spellings of it.
_UNITS = {
    "length": {
        "length-millimeter": "mm",
        "length-centimeter area-square-centimeter": "cm cm2 centimetre centimetres センチ 公分",
        "length-meter area-square-meter": "m m2 metre metres",
        "length-kilometer speed-kilometer-per-hour": "km",
        "length-inch area-square-inch": "in inch inches \" ” ″ ''",
        "length-foot area-square-foot": "ft ′",
        "length-yard": "yd yds",
        "length-mile speed-mile-per-hour": "mph",
    },
    "amount": {
        "mass-milligram": "mg",
        "mass-gram": "g gr",
        "mass-kilogram": "kg kilo kilos",
        "mass-ounce volume-fluid-ounce": "oz fl.oz",
        "mass-pound": "lb lbs",
        "volume-milliliter": "ml",
        "volume-centiliter": "cl",
        "volume-liter": "l litre litres",
        "volume-quart": "qt",
        "volume-gallon": "gal",
    },
    "temperature": {"temperature-celsius": "°c ºc", "temperature-fahrenheit": "°f ºf"},
    "data": {"digital-megabyte": "mb", "digital-gigabyte": "gb", "digital-terabyte": "tb"},
    "time": {f"duration-{name}": "" for name in ("minute", "hour", "day", "week", "month", "year")},
}
_CURRENCIES = {
    **dict.fromkeys(("USD", "CAD", "AUD", "NZD", "SGD", "HKD"), "$ ドル 달러"),
    **dict.fromkeys(("MXN", "BRL"), "$"),
    **dict.fromkeys(("SEK", "NOK", "DKK"), "kr"),
    **{"EUR": "€", "GBP": "£", "CHF": "", "PLN": "zł", "CZK": "kč", "HUF": "", "INR": "₹"},
    **{"JPY": "¥ ￥ 円", "CNY": "¥ ￥ 元", "KRW": "₩ 원", "RUB": "₽"},
}
_COUNTS = (1, 2, 5, 1.5)  # between them they take each plural form
_NUMBER = r"[\d¼-¾⅐-⅞](?:(?<=\d)\d*+(?:[.,'’]\d++)*+)?"
_SIGN = rf"(?:[$€£¥￥₹₩₽]|(?<![A-Za-z])(?:{'|'.join(_CURRENCIES)})(?![A-Za-z]))"
_MAY_BE_A_SIGN = re.compile(r"[$€£¥￥₹₩₽A-Z](?:(?<![A-Z])|[A-Z]{2})")
_ANY_NUMBER = re.compile(_NUMBER)
_ANY_SIGN = re.compile(_SIGN)
_SIGN_FIRST = re.compile(rf"({_SIGN})\s*+({_NUMBER})")
_WORD_END = rf"(?:(?<![^\W{UNSPACED}])|(?![^\W\d{UNSPACED}]|['’]\w))"


def same_currencies(source: str, answer: str, pair: Pair) -> bool:
    """Compare the signs and codes, wherever they stand: an amount may be a variable."""
    if not (_MAY_BE_A_SIGN.search(source) and (before := _ANY_SIGN.findall(source))):
        return True
    meanings = _lexicon(pair.source)[1]
    after = _ANY_SIGN.findall(answer)
    return not _swapped(*({meanings[_key(sign)] for sign in side} for side in (before, after)))


def same_units(source: str, answer: str, pair: Pair) -> bool:
    if len(_ANY_NUMBER.findall(source)) != len(_ANY_NUMBER.findall(answer)):  # some are words
        source, answer = with_digits(source, pair.source), with_digits(answer, pair.target)
    before = _quantities(source, pair.source)
    after = _quantities(answer, pair.target) if before else {}
    return not any(_swapped(before[number], after[number]) for number in before.keys() & after)


def units_at(before: str, after: str, language: str) -> tuple[Meanings, str]:
    """Return the unit of a number between these lower-case texts, and the text that follows it."""
    pattern, meanings = _lexicon(language)
    if (sign := before.rstrip()[-1:]) and _ANY_SIGN.match(sign):
        return meanings[sign], after
    found = pattern.match(f"0{after}")
    if not (found and found[2]):
        return frozenset(), after
    return meanings[_key(found[2])], after[found.end() - 1 :]


def _swapped(before: set[Meanings], after: set[Meanings]) -> bool:
    """Whether a unit has gone, and another that measures the same thing has come."""
    return not _measured_only_by(before, after).isdisjoint(_measured_only_by(after, before))


def _measured_only_by(words: set[Meanings], others: set[Meanings]) -> set[str]:
    alone = (word for word in words if all(map(word.isdisjoint, others)))
    return {measured for word in alone for measured, _ in word}


def _quantities(text: str, language: str) -> dict[str, set[Meanings]]:
    """Map each number to the units that stand beside it."""
    pattern, meanings = _lexicon(language)
    found = defaultdict(set)
    signs_first = _SIGN_FIRST.findall(text) if _MAY_BE_A_SIGN.search(text) else ()
    for number, unit in [*map(reversed, signs_first), *pattern.findall(text.casefold())]:
        if unit:
            found[_value(number)].add(meanings[_key(unit)])
    return found


@lru_cache(maxsize=1_024)
def _value(number: str) -> str:
    return " ".join(numbers_in(number))


def _key(name: str) -> str:
    return "".join(name.casefold().split())


@cache
def _lexicon(language: str) -> tuple[re.Pattern[str], dict[str, Meanings]]:
    meanings: dict[str, Meanings] = {}
    spellings = set()
    for name, unit in _names(language):
        if name := name.casefold().strip().rstrip("."):
            meanings[_key(name)] = meanings.get(_key(name), frozenset()) | {unit}
            spellings.add(r"\s?".join(map(re.escape, name.replace("°", "° ").split())))
    names = "|".join(sorted(spellings, key=len, reverse=True))
    return re.compile(rf"({_NUMBER})(?:[\s-]*+({names}){_WORD_END})?"), meanings


def _names(language: str) -> Iterator[tuple[str, Unit]]:
    locale = locale_of(language)
    for measured, units in _UNITS.items():
        for names, others in units.items():
            written = others.split() + [
                re.sub(r"\d[\d.,٫]*", "", format_unit(count, name, length, locale=locale))
                for name in names.split()
                for count in _COUNTS
                for length in ("long", "short")
                if length == "long" or measured != "time"  # an "m" or a "d" could be anything
            ]
            yield from ((each, (measured, names)) for each in written)
    for code, signs in _CURRENCIES.items():
        written = [code, get_currency_symbol(code, locale), *signs.split()]
        for name in (get_currency_name(code, count, locale) for count in _COUNTS):
            written += [name] if is_unspaced(name) else re.findall(r"\w{3,}|\bUS\b", name)
        yield from ((each, ("money", code)) for each in written)
