"""Mends the spaces around an answer's tags, which engines often drop or move inside."""

import re

from domain.languages import script_of
from domain.text.passages import CLOSE, OPEN, UNSPACED, WORD
from domain.text.segments import Parts, Sentence
from domain.text.vocabulary import share

GRAMMATICAL = 5e-4  # the share of running text that words such as "aus" and "with" have
SHORTEST_WORD = 3  # letters; fewer may be an ending
# These join nouns, so `<b>Merino</b>wolle` is one word.
_COMPOUNDING = ("de", "nl", "sv", "da", "nb", "nn", "no", "is", "fi", "et", "hu", "tr")
_WITH_PREFIXES = ("Arab", "Hebr")  # "and" and "in" are joined to the next word

_LAST_WORD = re.compile(rf"(?:[^\W_{UNSPACED}]{{1,40}}|(?<!\d)[,;:.!?])\Z")
_FIRST_WORD = re.compile(rf"[^\W_{UNSPACED}]++")


def respaced(sentence: Sentence, answer: Parts, language: str) -> Parts:
    """Keep a space out of each tag, and beside it, wherever the source has it so."""
    parts, source = list(answer), sentence.parts
    around = {source[at]: (source[at - 1], source[at + 1]) for at in range(1, len(source), 2)}
    for at in range(1, len(parts), 2):
        held, (before, after) = sentence.placeholders[parts[at]], around[parts[at]]
        left, right = parts[at - 1], parts[at + 1]
        if held.kind == OPEN and right.strip() and right[0] == " " and after[:1] != " ":
            left, right = left if left.endswith(" ") else left + " ", right.lstrip()
        elif held.kind == CLOSE and left.strip() and left[-1] == " " and before[-1:] != " ":
            left, right = left.rstrip(), right if right.startswith(" ") else " " + right
        if held.kind == WORD:
            left += _space(left, held.shown if held.replaced else "X", language, before, "x")
            right = _space("x", right, language, "x", after, may_end=True) + right
        elif held.kind == OPEN:
            left += _space(left, right, language, before, after)
        elif held.kind == CLOSE:
            right = _space(left, right, language, before, after) + right
        parts[at - 1], parts[at + 1] = left, right
    parts[0] = parts[0].lstrip() if parts[0].isspace() and not answer[0] else parts[0]
    parts[-1] = parts[-1].rstrip() if parts[-1].isspace() and not answer[-1] else parts[-1]
    return tuple(parts)


def _space(
    left: str, right: str, language: str, before: str, after: str, *, may_end: bool = False
) -> str:
    """Return a space if two words have run together that were apart `before` and `after`."""
    last, first = _LAST_WORD.search(left[-40:]), _FIRST_WORD.match(right)
    if not (last and first) or (before[-1:].strip() and after[:1].strip()):
        return ""
    if script_of(language) in _WITH_PREFIXES:
        return ""
    if not last[0].isalnum() or (first[0][0].isupper() and not last[0].isupper()):
        return " "
    halves = last[0].casefold(), first[0].casefold()
    is_ending = halves[1] == "s" or (may_end and len(halves[1]) < SHORTEST_WORD)
    if is_ending or share("".join(halves), language):
        return ""
    is_grammatical = any(len(half) > 1 and share(half, language) >= GRAMMATICAL for half in halves)
    joins_words = language.partition("-")[0] in _COMPOUNDING
    return " " if is_grammatical or not (joins_words or len(halves[1]) < SHORTEST_WORD) else ""
