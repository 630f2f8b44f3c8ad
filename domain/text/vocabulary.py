"""What wordfreq's lists say of a language: which words it uses, and how long its texts run."""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import chain, islice
from math import log
from threading import RLock
from typing import TypeVar

from domain.languages import script_of

EVERYDAY = 4e-6  # a word's share of running text; a rarer one says nothing either way
TIMES_AS_COMMON = 8
COMMONEST = 8_000  # words, which are enough to know a language by
WITH_IDEOGRAPHS = frozenset({"Hans", "Hant", "Jpan"})

_LISTED_AS = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_LOADING = RLock()

T = TypeVar("T")


def loaded_once(load: Callable[..., T]) -> Callable[..., T]:
    """Cache it. With a plain cache, each thread that starts at once would load its own copy."""
    loaded = cache(load)

    @cache
    def waiting(*key: Hashable) -> T:
        with _LOADING:
            return loaded(*key)

    return waiting


def list_name(code: str) -> str:
    language = code.partition("-")[0]
    return _LISTED_AS.get(language, language)


@loaded_once
def frequencies(code: str) -> dict[str, float]:
    """Return each word's share of running text. It is empty for a language with no list."""
    import wordfreq  # only now, since it is slow to load

    is_listed = list_name(code) in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(list_name(code), "small") if is_listed else {}


@loaded_once
def commonest_words(script: str) -> dict[str, frozenset[str]]:
    """Return those of each listed language that is written in this script."""
    import wordfreq

    return {
        name: frozenset(islice(chain.from_iterable(wordfreq.read_cBpack(path)), COMMONEST))
        for name, path in wordfreq.available_languages("small").items()
        if script_of("hr" if name == "sh" else name) == script
    }


@loaded_once
def alphabet(code: str) -> frozenset[str]:
    return frozenset("".join(islice(frequencies(code), COMMONEST)))


@loaded_once
def wordiness(code: str) -> float | None:
    """Return the characters that it takes to say one thing: word length over word entropy."""
    shares = list(islice(frequencies(code).items(), COMMONEST))
    characters = sum(share * (len(word) + 1) for word, share in shares)
    return characters / sum(-share * log(share) for _, share in shares) if shares else None
