"""Checks of an answer's words that cost nothing. `skip_checks` switches each off by its name."""

import re
from functools import lru_cache

from domain.check_names import Check
from domain.languages import ANY_PAIR, Pair, script_of
from domain.text.negations import plain_negations, possible_negations
from domain.text.vocabulary import WITH_IDEOGRAPHS, wordiness
from domain.text.wrong_language import is_foreign

SHORTEST_MEASURED = 40  # letters; the length of anything shorter says little
LEAST_FULLNESS = 0.72

# The words by which an engine speaks of its own work, and those by which it apologises.
_TRANSLATING = re.compile(
    "translat|tradu[cçtzi]|übersetz|vertal|översätt|overs[æe]t|перев(?:од|ест|ед)|переклад"
    "|p[řr]e(?:kl[aá]d|lož)|tłumacz|fordít|käänn[öe]|çeviri|翻[訳译譯]|[訳译譯][文注]|번역|ترجم"
    "|תרגו?ם|अनुवाद|μετάφρ|terjemah|bản dịch|แปล"
)
_SORRY = re.compile(
    "sorry|apolog|tut mir leid|entschuldig|désolé|lo siento|mi dispiace|desculp|spijt|przepraszam"
    "|извин|простите|вибач|omlouv|mi líto|申し訳|すみません|抱歉|[对對]不起|죄송"
)
_REGRET = re.compile(f"{_SORRY.pattern}|regret|afraid|unfortunate|excuse|leider|bedauer")
_NOTE = re.compile(r"```|[(（][^\W\d]++ ?[:：][^()（）]*+[)）]\Z")  # such as "(Note: …)"
_ASIDE = re.compile("[:：(（]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_SYLLABLE = re.compile("[\u3041-\u30ff\uac00-\ud7a3]")


def failed_check(source: str, answer: str, pair: Pair, skip: frozenset[Check]) -> Check | None:
    if pair != ANY_PAIR and source != answer:
        for check, fails in _CHECKS.items():
            if check not in skip and fails(source, answer, pair):
                return check
    return None


def _is_comment(source: str, answer: str, pair: Pair) -> bool:
    """Whether it adds a note, speaks of translating or apologises, where its source does not."""
    before, after = source.lower(), answer.lower()
    if _NOTE.search(after) and not _NOTE.search(before):
        return True
    if not (
        (_TRANSLATING.search(after) and not _TRANSLATING.search(before))
        or (_SORRY.search(after) and not _REGRET.search(before))
    ):
        return False
    # The same words can mean a bank transfer or a gear ratio, so it takes a second sign.
    return (
        len(_ASIDE.findall(after)) > len(_ASIDE.findall(before))
        or plain_negations(after, pair.target) > plain_negations(before, pair.source)
        or not 0.9 < _fullness(source, answer, pair) < 1.5
    )


def _leaves_out(source: str, answer: str, pair: Pair) -> bool:
    return _size(source) >= SHORTEST_MEASURED and _fullness(source, answer, pair) < LEAST_FULLNESS


def _drops_negation(source: str, answer: str, pair: Pair) -> bool:
    """One that is left in the source language is for the `language` check to find."""
    said = min(plain_negations(source, pair.source), 2)  # a list of them may share one
    return said > 0 and said > (
        possible_negations(answer, pair.target) + plain_negations(answer, pair.source)
    )


def _fullness(source: str, answer: str, pair: Pair) -> float:
    """Return the answer's length, as a share of what is usual for these languages."""
    return _size(answer) / (_size(source) or 1) / _usual_ratio(pair)


@lru_cache
def _usual_ratio(pair: Pair) -> float:
    """Where it is less sure, as between scripts, it errs towards a short answer."""
    if pair.same_language:
        return 1
    english, ratio = wordiness("en") or 1, 1.0
    for language, power in zip(pair, (-1, 1), strict=True):
        own = wordiness(language)
        is_unsure = own is None or script_of(language) in {*WITH_IDEOGRAPHS, "Kore"}
        ratio *= 0.79 if is_unsure or own is None else (own / english) ** power
    return ratio * (0.9 if pair.target.startswith("en") else 1)


def _size(text: str) -> float:
    """Count letters, or as many as each ideograph or syllable stands for."""
    if text.isascii():
        return len(text)
    return len(text) + 2.1 * len(_IDEOGRAPH.findall(text)) + 0.6 * len(_SYLLABLE.findall(text))


# An answer is checked again for each field that uses it.
_CHECKS = {
    Check.COMMENT: lru_cache(4_096)(_is_comment),
    Check.LANGUAGE: lru_cache(4_096)(is_foreign),
    Check.OMISSION: lru_cache(4_096)(_leaves_out),
    Check.NEGATION: lru_cache(4_096)(_drops_negation),
}
