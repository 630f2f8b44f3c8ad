"""Finds numbers that are written as words, with Unicode CLDR's spellings for each language."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from domain.languages import locale_of
from domain.text.passages import UNSPACED

_CARDINALS = (*range(100), *range(100, 1_000, 100), *range(1_000, 10_001, 1_000))
_ORDINALS = range(1, 32)
# These join a number to the next word: dreiteilig, tweedelig, kolmiosainen.
_COMPOUNDING = ("de", "nl", "sv", "da", "no", "fi", "hu")
_LETTER = rf"[^\W\d_{UNSPACED}]"


def _twos(prefixes: str, stems: str, endings: str) -> dict[str, int]:
    words = product(["", *prefixes.split()], stems.split(), endings.split())
    return dict.fromkeys(map("".join, words), 2)


# Counts that CLDR lacks.
_MORE = {
    "en": {"single": 1, "once": 1, "pair": 2, "double": 2, "twice": 2, "triple": 3, "dozen": 12},
    "de": {"doppel": 2, "dutzend": 12},
    "fr": {"double": 2, "triple": 3, "douzaine": 12},
    "es": {"doble": 2, "triple": 3, "docena": 12},
    "it": {"doppio": 2, "doppia": 2, "dozzina": 12},
    "hu": {"két": 2},
    # These say "two years" with an ending, and join "and", "for" and "with" to the front.
    "ar": _twos("و ل ب", "سنت عام شهر أسبوع يوم ساعت دقيقت مرت قطعت زوج لون جيب لتر متر", "ان ين"),
    "he": _twos("ו ל ב", "שנת חודש שבוע יומ שעת פעמ", "יים"),
}


def spelled_numbers(text: str, language: str) -> Counter[str]:
    pattern, values = _lexicon(language)
    return Counter(values[word] for word in pattern.findall(_folded(text)))


def with_digits(text: str, language: str) -> str:
    """Return the text in lower case, with digits for its number words."""
    pattern, values = _lexicon(language)
    return pattern.sub(lambda word: values[word[0]], _folded(text))


def _folded(text: str) -> str:
    return text.casefold().replace("-", " ").replace("\u200b", "")


@cache
def _lexicon(code: str) -> tuple[re.Pattern[str], dict[str, str]]:
    language = {"nb": "no"}.get(locale_of(code).language, locale_of(code).language)
    values = {_folded(word): str(number) for word, number in _spellings(language)}
    # "hundred" and "tausend" can do without the "one" before them.
    ones = [word for word, value in values.items() if value == "1"]
    for word, value in list(values.items()):
        if value in ("100", "1000"):
            values |= {word.removeprefix(one).strip(): value for one in ones}
    longest_first = sorted(filter(None, values), key=len, reverse=True)
    ending = (
        f"(?:(?<={_LETTER}{{4}})|(?!{_LETTER}))" if language in _COMPOUNDING else f"(?!{_LETTER})"
    )
    words = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(f"(?<!{_LETTER})(?:{words}){ending}"), values


def _spellings(language: str) -> Iterator[tuple[str, int]]:
    """Yield each number's words in every gender and case. A cardinal wins, so it comes last."""
    if language not in RbnfEngine.get_supported_languages():
        return
    engine = RbnfEngine.for_language(language)
    yield from _MORE.get(language, {}).items()
    for purpose, numbers in (
        (FormatPurpose.ORDINAL, _ORDINALS),
        (FormatPurpose.CARDINAL, _CARDINALS),
    ):
        for number in numbers:
            with suppress(ValueError, RbnfError):  # the language has no such rule
                for word in engine.format_number(number, purpose).text_by_ruleset.values():
                    yield word, number
