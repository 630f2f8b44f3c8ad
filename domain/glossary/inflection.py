"""Recognises a word in its other forms: plurals, cases and compounds."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from html import unescape

from domain.languages import language_name
from domain.sweep.engine import Pairs

_ENGLISH_PLURALS = (("$", "s"), ("(?<=[sxzho])$", "es"), ("y$", "ies"), ("fe?$", "ves"))
SHORTEST_STEM = 3


def english_plurals(word: str) -> set[str]:
    """Return each way that a noun's plural might be spelled."""
    return {re.sub(ending, plural, word) for ending, plural in _ENGLISH_PLURALS} - {word}


@cache
def stemmer_for(language: str) -> Callable[[str], str] | None:
    """Return a function that gives a lower-case word's stem, if the language has one.

    English has none, since its stemmer would take "lining" for "line" and "dressed" for "dress".
    """
    if (root := language.partition("-")[0]) == "en":
        return None
    import snowballstemmer

    name = language_name(root).split()[0].lower()
    if name not in snowballstemmer.algorithms():
        return None
    # A stemmer keeps state, so threads cannot share one.
    return lru_cache(50_000)(lambda word: str(snowballstemmer.stemmer(name).stemWord(word)))


def missing_term(answer: str, terms: Pairs) -> str | None:
    """Return the first term's translation that an answer does not use."""
    return next((to for _, to in terms if not uses(unescape(answer), to)), None)


def uses(text: str, term: str) -> bool:
    """Whether `text` holds the stem of each word of `term`, alone or within a compound.

    It is lenient in every language: "Mäuse" passes for "Maus", and "czapce" for "czapka".
    """
    plain, words = _unaccented(text), re.findall(r"\w+", _unaccented(term))
    main_words = [word for word in words if len(word) >= SHORTEST_STEM] or words
    return all(_start(word) in plain for word in main_words)


def _start(word: str) -> str:
    ending = 2 if len(word) <= 8 else 3
    return word[: max(len(word) - ending, SHORTEST_STEM)]


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.casefold())
    bare = "".join(each for each in letters if not unicodedata.category(each).startswith("M"))
    return unicodedata.normalize("NFC", bare)
