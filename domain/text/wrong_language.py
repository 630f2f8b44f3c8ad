"""Whether text is in another script or language, wholly or in part.

Names and loan words may stay as they are. To tell them from words that were left untranslated, it
compares how often each language uses a word: German has "Jeans" as often as English has, but
"wash" hardly ever.
"""

import re
from functools import cache, lru_cache
from itertools import takewhile

from domain.languages import Pair, script_of
from domain.text import vocabulary
from domain.text.passages import UNSPACED, is_latin, keeping, spaced_out
from domain.text.vocabulary import (
    EVERYDAY,
    TIMES_AS_COMMON,
    WITH_IDEOGRAPHS,
    is_listed,
    loaded_once,
    share,
)

LONGEST_RUN = 2.5  # ordinary words of the source language; more are no name or loan
GRAMMATICAL = 1e-3  # the share of running text that words such as "the" and "your" have
LONG_WORD = 8  # letters; loan words are mostly shorter
STEM = 4  # letters; a name that is inflected still starts with these

# Unicode's names for the letters of a script that mixes several.
_LETTERS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
# Each national character set lacks most of the ideographs that only the others use.
_CHARACTER_SETS = {"Hans": "gb2312", "Hant": "big5hkscs", "Jpan": "cp932"}
_IDEOGRAPH = re.compile("[\u4e00-\u9fff]++")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]++|[^\W\d_a-zA-Z]++")
_ONLY_LETTERS = keeping(_WORD)
_LONGER_WORD = re.compile(r"[^\W\d_]{3,}")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{2}")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7a3]")
_MAY_BE_ANOTHER_SCRIPT = re.compile("[^\x00-ɏ\u2000-\u206f€™]")
_LATIN_WORD = re.compile(r"[a-zß-ɏ]{2,}")
_HYPHENATED = re.compile(r"-[a-z]++")  # "make-up" is one loan word
_QUOTED = re.compile(r"[\"“„«「『《][^\"“”„«»「」『』《》]{0,50}+[\"”“»」』》]")


@lru_cache(maxsize=1_024)
def needs_translating(text: str, pair: Pair) -> bool:
    """Whether most of its everyday words are far more common in the source language.

    Half of them are enough, unless it is capitalised like the name "New York".
    """
    # Only Latin letters are read everywhere: even a name in any others has to be respelled.
    scripts = set(map(script_of, pair))
    letters = _KANA_OR_HANGUL if scripts <= WITH_IDEOGRAPHS else _NOT_LATIN
    if len(scripts) > 1 and script_of(pair.source) != "Latn" and letters.search(text):
        return True
    target = pair.target
    if not is_listed(target) or script_of(target) != "Latn":  # its list lacks Latin names
        target = "de" if pair.source.startswith("en") else "en"
    foreign = [
        there >= TIMES_AS_COMMON * share(word, target)
        for word in _LONGER_WORD.findall(text.casefold())
        if (there := share(word, pair.source)) >= EVERYDAY
    ]
    return any(foreign) and 2 * sum(foreign) >= len(foreign) + text.istitle()


def is_foreign(source: str, answer: str, pair: Pair) -> bool:
    words = _words(answer)
    return (
        _in_another_script(source, answer, pair)
        or (not _telling(pair).isdisjoint(words) and _has_source_words(source, answer, pair))
        or _in_another_language(source, words, pair.target)
    )


def _in_another_script(source: str, answer: str, pair: Pair) -> bool:
    """Latin letters are read everywhere. Others may stay only if the source quotes them too."""
    script = script_of(pair.target)
    if not (_MAY_BE_ANOTHER_SCRIPT.search(answer) and _foreign_letters("Latn").search(answer)):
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
    telling, target = _telling(pair), _compared_with(pair)
    run, in_name = 0.0, False
    for word in _WORD.findall(_HYPHENATED.sub("", _QUOTED.sub(" ", answer))):
        there, here = share(folded := word.casefold(), pair.source), share(folded, target)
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


def _compared_with(pair: Pair) -> str:
    """Return the target, unless it has another script: its list then has English words too."""
    return pair.target if script_of(pair.source) == script_of(pair.target) else ""


@loaded_once
def _telling(pair: Pair) -> frozenset[str]:
    """Return the everyday words that only the source language has."""
    if target := _compared_with(pair):
        if pair.same_language or not is_listed(target):
            return frozenset()
    elif script_of(pair.source) != "Latn" or pair.target == "sr":
        return frozenset()
    everyday = takewhile(lambda entry: entry[1] >= EVERYDAY, vocabulary.ranked(pair.source))
    return frozenset(
        word for word, there in everyday if there >= TIMES_AS_COMMON * share(word, target)
    )


@loaded_once
def _most_used(language: str) -> frozenset[str]:
    """Return the few words that make up most text, and are quicker to find in a set."""
    return frozenset(word for word, _ in vocabulary.ranked(language, 4_000))


def _words(text: str) -> set[str]:
    text = text.casefold()
    return set(spaced_out(text, _ONLY_LETTERS).split() if is_latin(text) else _WORD.findall(text))


@lru_cache(maxsize=8)
def _is_title(text: str) -> bool:
    """In a title, capitals say little about which words are names."""
    words = _WORD.findall(text)
    return sum(map(str.islower, words)) * 3 < len(words)


def _in_another_language(source: str, words: set[str], language: str) -> bool:
    """Whether another language knows far more of the words that the engine chose."""
    script = script_of(language)
    if script in WITH_IDEOGRAPHS or len(rare := words - _most_used(language)) < max(
        2, len(words) / 5
    ):
        return False
    known = vocabulary.words(language)
    unknown = {word for word in rare if known.get(word) is None}
    if len(unknown) < 2 or len(unknown) * 5 < len(words) or not is_listed(language):
        return False
    copied = {word[:STEM] for word in _words(source)}
    chosen = {word for word in words if word[:STEM] not in copied}
    unknown &= chosen
    if len(unknown) < 2 or len(unknown) * 3 < len(chosen):
        return False
    names, table = vocabulary.commonest_words(script)
    used: dict[str, set[str]] = {name: set() for name in names}
    for word in chosen:
        for at in table.numbers(word):
            used[names[at]].add(word)
    misspelled = {word for word in unknown if not vocabulary.alphabet(language).issuperset(word)}
    native = used.get(vocabulary.list_name(language))
    return native is not None and any(
        len(unknown & theirs | misspelled) >= 2 + 2 * len(native - theirs)
        for theirs in used.values()
    )
