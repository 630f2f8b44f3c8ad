"""Checks of an answer's words that cost nothing. `skip_checks` switches each off by its name."""

import re
from functools import cache

from domain.check_names import Check
from domain.languages import ANY_PAIR, Pair, script_of
from domain.text.negations import plain_negations, possible_negations
from domain.text.passages import count_in, is_unspaced
from domain.text.vocabulary import WITH_IDEOGRAPHS, loaded_once, wordiness
from domain.text.wrong_language import is_foreign

SHORTEST_MEASURED = 40  # letters; the length of anything shorter says little
LEAST_FULLNESS = 0.72

# The words by which an engine speaks of its own work, and those by which it apologises.
# `_` stands for a space.
_TRANSLATING = """translat traduc traduç tradut traduz tradui übersetz vertal översätt oversæt
    overset перевод перевест перевед переклад překla překlá přelož prekla preklá prelož tłumacz
    fordít käännö käänne çeviri 翻訳 翻译 翻譯 訳文 訳注 译文 译注 譯文 譯注 번역 ترجم תרגום תרגם
    अनुवाद μετάφρ terjemah แปล bản_dịch"""
_SORRY = """sorry apolog tut_mir_leid entschuldig désolé lo_siento mi_dispiace desculp spijt
    przepraszam извин простите вибач omlouv mi_líto 申し訳 すみません 抱歉 对不起 對不起 죄송"""
_EITHER = f"{_TRANSLATING} {_SORRY}"
_REGRET = f"{_SORRY} regret afraid unfortunate excuse leider bedauer"
_NOTE = re.compile(r"```|[(（][^\W\d]++ ?[:：][^()（）]*+[)）]\Z")  # such as "(Note: …)"
_ASIDE = re.compile("[:：(（]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]++")
_SYLLABLE = re.compile("[\u3041-\u30ff\uac00-\ud7a3]++")


def failed_check(source: str, answer: str, pair: Pair, skip: frozenset[Check]) -> Check | None:
    if pair == ANY_PAIR or source == answer:
        return None
    size, before, after = _size(source), source.lower(), answer.lower()
    fullness = _size(answer) / (size or 1) / _usual_ratio(pair)  # as a share of the usual length
    if _is_comment(before, after, pair, fullness) and Check.COMMENT not in skip:
        return Check.COMMENT
    if Check.LANGUAGE not in skip and is_foreign(source, answer, pair):
        return Check.LANGUAGE
    if size >= SHORTEST_MEASURED and fullness < LEAST_FULLNESS and Check.OMISSION not in skip:
        return Check.OMISSION
    if _drops_negation(before, after, pair) and Check.NEGATION not in skip:
        return Check.NEGATION
    return None


def _is_comment(before: str, after: str, pair: Pair, fullness: float) -> bool:
    """Whether it adds a note, speaks of translating or apologises, where its source does not."""
    may_be_noted = after.endswith((")", "）")) or "`" in after
    if may_be_noted and _NOTE.search(after) and not _NOTE.search(before):
        return True
    if not _holds(after, _EITHER) or not (
        (_holds(after, _TRANSLATING) and not _holds(before, _TRANSLATING))
        or (_holds(after, _SORRY) and not _holds(before, _REGRET))
    ):
        return False
    # The same words can mean a bank transfer or a gear ratio, so it takes a second sign.
    return (
        len(_ASIDE.findall(after)) > len(_ASIDE.findall(before))
        or plain_negations(after, pair.target) > plain_negations(before, pair.source)
        or not 0.9 < fullness < 1.5
    )


def _holds(text: str, stems: str) -> bool:
    return _any_of(stems).search(text) is not None


@cache
def _any_of(stems: str) -> re.Pattern[str]:
    """Look for each stem's rarest letter, and then around it, so that most letters are skipped."""
    branches = []
    for stem in stems.split():
        at = stem.index(min(stem, key="gmculhdosrtinae_".find))
        branches.append(f"{stem[at]}(?<={stem[: at + 1]}){stem[at + 1 :]}".replace("_", " "))
    return re.compile("|".join(branches))


def _drops_negation(source: str, answer: str, pair: Pair) -> bool:
    """One that is left in the source language is for the `language` check to find."""
    said = min(plain_negations(source, pair.source), 2)  # a list of them may share one
    return said > 0 and said > (
        possible_negations(answer, pair.target) + plain_negations(answer, pair.source)
    )


@loaded_once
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
    if text.isascii() or not is_unspaced(text):
        return len(text)
    return len(text) + 2.1 * count_in(text, _IDEOGRAPH) + 0.6 * count_in(text, _SYLLABLE)
