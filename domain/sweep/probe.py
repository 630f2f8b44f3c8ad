"""Tells a broken engine from a difficult text, by having it translate texts that are easy."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from functools import cache, partial
from math import inf
from typing import Literal

from babel.dates import format_timedelta

from domain.check_names import OF_ONE_TEXT
from domain.languages import locale_of
from domain.sweep.engine import Segment, Target
from domain.text.checks import CheckFailed, check_wording, check_words, length_of, read_answer
from domain.text.protected import code_in

# Sentences are the best test, since an engine may rightly leave a name as it is.
ENGLISH = (
    "This soft cotton shirt is made for the summer of 2025.",
    "The blue wool hat is warm, and we have 38 in stock.",
    "The black leather bag is new, and ships within 51 days.",
)
# For any other source: Unicode's locale data has these everyday phrases in every language.
SPANS: tuple[tuple[Literal["year", "week", "day"], int], ...] = (
    ("year", -365),
    ("week", 7),
    ("day", -1),
)
# Fewer answers than this that fail a check, say on a number, are put down to their texts.
RUN_OF_FAILURES = 3

Answers = Mapping[Segment, str | None]


def suspicious(answers: Answers, passed: Answers, target: Target) -> set[Segment]:
    """Return one call's odd answers, if over a third are: short, unchanged, alike or failed."""
    alike = Counter(answers.values())
    odd = {
        segment
        for segment, answer in answers.items()
        if length_of((answer or "").strip()) * 2 < length_of(segment.text)
        or (_is_echo(segment, answer) and not target.same_language)
        or (len(answers) >= RUN_OF_FAILURES and (segment not in passed or alike[answer] > 2))
    }
    return odd if len(odd) * 3 > len(answers) else set()


def probes(target: Target) -> list[Segment]:
    """Return three easy texts in the source language."""
    is_english = target.source.partition("-")[0] == "en"
    return [Segment(text) for text in (ENGLISH if is_english else time_phrases(target.source))]


def fault_in(answers: Answers, target: Target) -> str | None:
    """Say what is wrong with the answers to `probes`, in words that follow the engine's name."""
    for segment, answer in answers.items():
        if not (answer and answer.strip()):
            return "returns empty answers"
        reads_alike = target.same_language or segment.text in time_phrases(target.language)
        if _is_echo(segment, answer) and not reads_alike:
            return "returns texts unchanged"
        try:
            text, *placeholders = read_answer(answer)
            if placeholders or code_in(text):
                raise CheckFailed("added markup")
            check_words(segment.text, text, target.pair)
            check_wording((segment.text,), (text,), target.pair, target.skip_checks | OF_ONE_TEXT)
        except CheckFailed as failure:
            return f"returns answers that fail the checks (one {failure})"
    return None


def _is_echo(segment: Segment, answer: str | None) -> bool:
    return answer is not None and answer.strip() == segment.text


@cache
def time_phrases(language: str) -> tuple[str, ...]:
    """Return texts like "25 years ago, in 38 weeks, 51 days ago." in the language."""
    spell = partial(format_timedelta, threshold=inf, add_direction=True, locale=locale_of(language))
    return tuple(
        ", ".join(
            spell(timedelta(days * (25 + 13 * at + row)), unit)
            for at, (unit, days) in enumerate(SPANS)
        )
        + "."
        for row in range(len(ENGLISH))
    )
