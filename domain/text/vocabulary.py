"""What wordfreq's lists say of a language: which words it uses, and how long its texts run."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice, repeat
from math import log
from threading import RLock
from typing import TypeVar

from domain.languages import script_of

EVERYDAY = 4e-6  # a word's share of running text; a rarer one says nothing either way
TIMES_AS_COMMON = 8
COMMONEST = 8_000  # words, which are enough to know a language by
WITH_IDEOGRAPHS = frozenset({"Hans", "Hant", "Jpan"})

_LISTED_AS = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_SHARES = [10 ** (-band / 100) for band in range(600)]  # a list groups its words in these bands
_BINS = 4_096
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


class WordTable:
    """Small numbers by word. A few long strings hold them in a fifth of a dictionary's memory."""

    def __init__(self, entries: Iterable[tuple[str, int]]) -> None:
        self._bins = bins = [""] * _BINS
        for word, number in entries:
            bins[hash(word) % _BINS] += f"\n{word}\t{chr(number + 32)}"

    def get(self, word: str) -> int | None:
        _, found, rest = self._bins[hash(word) % _BINS].rpartition(f"\n{word}\t")
        return ord(rest[0]) - 32 if found else None

    def numbers(self, word: str) -> list[int]:
        found = self._bins[hash(word) % _BINS].split(f"\n{word}\t")
        return [ord(rest[0]) - 32 for rest in found[1:]]


def list_name(code: str) -> str:
    language = code.partition("-")[0]
    return _LISTED_AS.get(language, language)


def is_listed(code: str) -> bool:
    return list_name(code) in _files()


@lru_cache(maxsize=4_096)
def share(word: str, code: str) -> float:
    """Return a casefolded word's share of running text, or 0 if the language's list lacks it."""
    band = words(code).get(word)
    return 0 if band is None else _SHARES[band]


@loaded_once
def words(code: str) -> WordTable:
    return WordTable(_banded(code))


def ranked(code: str, most: int | None = None) -> Iterator[tuple[str, float]]:
    """Yield a language's words with their shares, the commonest first."""
    return ((word, _SHARES[band]) for word, band in islice(_banded(code), most))


@loaded_once
def commonest_words(script: str) -> tuple[list[str], WordTable]:
    """Return the listed languages of a script, and for each word the indexes of those using it."""
    names = [name for name in _files() if script_of("hr" if name == "sh" else name) == script]
    lists = (islice(_banded(name), COMMONEST) for name in names)
    return names, WordTable((word, at) for at, each in enumerate(lists) for word, _ in each)


@loaded_once
def alphabet(code: str) -> frozenset[str]:
    return frozenset("".join(word for word, _ in ranked(code, COMMONEST)))


@cache
def wordiness(code: str) -> float | None:
    """Return the characters that it takes to say one thing: word length over word entropy."""
    shares = list(ranked(code, COMMONEST))
    characters = sum(share * (len(word) + 1) for word, share in shares)
    return characters / sum(-share * log(share) for _, share in shares) if shares else None


def _banded(code: str) -> Iterator[tuple[str, int]]:
    import wordfreq

    if path := _files().get(list_name(code)):
        for band, listed in enumerate(wordfreq.read_cBpack(path)):
            yield from zip(listed, repeat(band))


@cache
def _files() -> dict[str, str]:
    import wordfreq  # only now, since it is slow to load

    return wordfreq.available_languages("small")
