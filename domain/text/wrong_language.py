"""Whether an answer is in another script or language, wholly or in part."""

import re
from functools import cache, lru_cache
from itertools import takewhile

from domain.languages import Pair, script_of
from domain.text.passages import UNSPACED
from domain.text.vocabulary import (
    EVERYDAY,
    TIMES_AS_COMMON,
    WITH_IDEOGRAPHS,
    alphabet,
    commonest_words,
    frequencies,
    list_name,
    loaded_once,
)

LONGEST_RUN = 2.5  # ordinary words of the source language; more are no name or loan
GRAMMATICAL = 1e-3  # the share of running text that words such as "the" and "your" have
LONG_WORD = 8  # letters; loan words are mostly shorter
STEM = 4  # letters; a name that is inflected still starts with these

# Unicode's names for the letters of a script that mixes several.
_LETTERS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
# Each national character set lacks most of the ideographs that only the others use.
_CHARACTER_SETS = {"Hans": "gb2312", "Hant": "big5hkscs", "Jpan": "cp932"}
_IDEOGRAPH = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]++|[^\W\d_a-zA-Z]++")
_LATIN_WORD = re.compile(r"[a-zß-ɏ]{2,}")
_HYPHENATED = re.compile(r"-[a-z]++")  # "make-up" is one loan word
_QUOTED = re.compile(r"[\"“„«「『《][^\"“”„«»「」『』《》]{0,50}+[\"”“»」』》]")


def is_foreign(source: str, answer: str, pair: Pair) -> bool:
    return (
        _in_another_script(source, answer, pair)
        or _has_source_words(source, answer, pair)
        or _in_another_language(source, answer, pair)
    )


def _in_another_script(source: str, answer: str, pair: Pair) -> bool:
    """Latin letters are read everywhere. Others may stay only if the source quotes them too."""
    script = script_of(pair.target)
    if not _foreign_letters("Latn").search(answer):
        if script == "Latn" or pair.target == "sr":  # Serbian has two scripts
            return False
        before, after = (set(_LATIN_WORD.findall(text.lower())) for text in (source, answer))
        return len(after - before) > 1
    for letters in _foreign_letters(script).findall(answer):
        if letters not in source or not _foreign_letters(script_of(pair.source)).match(letters):
            return True
    if script not in WITH_IDEOGRAPHS:
        return False
    ideographs = "".join(_IDEOGRAPH.findall(answer))
    unknown = ideographs.encode(_CHARACTER_SETS[script], "replace").count(b"?")
    if script == "Jpan" and not _KANA.search(answer):
        return unknown > 0 or len(ideographs) > 15
    return unknown > 1 + len(ideographs) / 20


@cache
def _foreign_letters(script: str) -> re.Pattern[str]:
    """A lone Greek letter is a symbol, as in 5 μm."""
    import regex  # only now, since it is slow to load

    own = "".join(rf"\p{{sc={name}}}" for name in _LETTERS.get(script, script).split())
    other = rf"[^\x00-ɏ\P{{L}}\p{{sc=Latn}}\p{{sc=Zyyy}}{own}]"
    letters: re.Pattern[str] = regex.compile(rf"{other}(?:{other}++|(?<!\p{{sc=Grek}}))")
    return letters


def _has_source_words(source: str, answer: str, pair: Pair) -> bool:
    """Whether a run of words reads as the source language. Names and quotations may stay."""
    theirs, ours, telling = _word_lists(pair)
    if telling.isdisjoint(_words(answer)):
        return False
    run, in_name = 0.0, False
    for word in _WORD.findall(_HYPHENATED.sub("", _QUOTED.sub(" ", answer))):
        there, here = theirs.get(folded := word.casefold(), 0), ours.get(folded, 0)
        if folded in telling:
            in_name = word != folded or (in_name and there >= GRAMMATICAL)  # as in "Bank of China"
            if in_name or len(word) == 1:
                run += 0.5 if _is_title(source) else 0.2
            else:
                run += 1.5 if there >= GRAMMATICAL or len(word) >= LONG_WORD else 1
        elif here > TIMES_AS_COMMON * there or not (there or word.isascii()):
            run, in_name = 0, False
        elif not here and word == folded and len(word) > STEM and word in source:
            run += 0.5  # a rare word, which may be a loan
        if run >= LONGEST_RUN:
            return True
    return False


@loaded_once
def _word_lists(pair: Pair) -> tuple[dict[str, float], dict[str, float], frozenset[str]]:
    """Return both languages' lists, and the everyday words that only the source language has."""
    scripts = script_of(pair.source), script_of(pair.target)
    if scripts[0] == "Latn" != scripts[1] and pair.target != "sr":
        ours = {}  # its list has the commonest English words too
    elif pair.same_language or scripts[0] != scripts[1] or not (ours := frequencies(pair.target)):
        return {}, {}, frozenset()
    theirs = frequencies(pair.source)
    everyday = takewhile(lambda word: theirs[word] >= EVERYDAY, theirs)
    telling = (word for word in everyday if theirs[word] >= TIMES_AS_COMMON * ours.get(word, 0))
    return theirs, ours, frozenset(telling)


@lru_cache(maxsize=64)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def _is_title(text: str) -> bool:
    """In a title, capitals say little about which words are names."""
    words = _WORD.findall(text)
    return sum(map(str.islower, words)) * 3 < len(words)


def _in_another_language(source: str, answer: str, pair: Pair) -> bool:
    """Whether another language knows far more of the words that the engine chose."""
    script = script_of(pair.target)
    if script in WITH_IDEOGRAPHS or not (known := frequencies(pair.target)):
        return False
    unknown = _words(answer).difference(known)
    if len(unknown) < 2 or len(unknown) * 5 < len(_words(answer)):
        return False
    copied = {word[:STEM] for word in _words(source)}
    chosen = {word for word in _words(answer) if word[:STEM] not in copied}
    unknown &= chosen
    if len(unknown) < 2 or len(unknown) * 3 < len(chosen):
        return False
    lists = commonest_words(script)
    if (ours := lists.get(list_name(pair.target))) is None:
        return False
    misspelled = {word for word in unknown if not alphabet(pair.target).issuperset(word)}
    native = chosen & ours
    return any(
        len(unknown & theirs | misspelled) >= 2 + 2 * len(native - theirs)
        for theirs in lists.values()
    )
