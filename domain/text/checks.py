"""The checks that an engine's answer must pass before it is used."""

import html
import re

from domain.check_names import Check
from domain.languages import ANY_PAIR, Pair
from domain.text.dates import same_months
from domain.text.number_forms import long_fractions, same_signs
from domain.text.number_order import changed_places
from domain.text.numbers import in_digits, same_numbers
from domain.text.passages import CLOSE, FIXED, OPEN, UNPRINTABLE, UNSPACED, WORD, count_in
from domain.text.protected import code_in
from domain.text.segments import Parts, Sentence, with_tidy_placeholders
from domain.text.units import same_currencies, same_units
from domain.text.wording import failed_check
from domain.text.wrong_language import needs_translating

_PLACEHOLDER = re.compile(r"(</?g\d{1,3}>|<x\d{1,3}/>)")
_OTHER_TAG = re.compile(r"<[A-Za-z/!?]")
_MARKDOWN = re.compile(r"\*\*|\] ?\((?:[/#]|http)")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_LINE_END = re.compile(r"[\t\n\r\x85\u2028\u2029]++")
_LETTER = re.compile(r"[^\W\d_]")
_FIGURE = re.compile(r"[\d¼-¾⅐-⅞$€£¥￥₹₩₽]")
_WORDLIKE = re.compile(r"\w")
_MERGED = re.compile(rf"[^\W{UNSPACED}]</g\d+><g\d+>[^\W{UNSPACED}]")
_IDEOGRAPH = re.compile("[\u2e80-\ud7ff\uf900-\ufaff]++")
_REPEATED = re.compile(r"(\S.{1,79}?)(?: ?\1){3}|\A(.{12,}) ?\2\Z")
_SMALL_WORD = re.compile(r"(?<!\S)[^\W\dA-Z]{2,}+")
_FINISHED = re.compile(rf"(?:[^\w\s,]|[{UNSPACED}])\s*\Z")

NUMBERS_MOVED = "has its numbers in another order: see that each still says the same"
_WORDING = {
    Check.LANGUAGE: "seems to be wholly or partly in the wrong language",
    Check.COMMENT: "seems to be a refusal, or to hold a comment",
    Check.OMISSION: "seems to leave out part of the text",
    Check.NEGATION: "seems to have lost a negation",
}
# These faults may be none, so the answer stays for a person to read. Any other is dropped.
DOUBTS = (NUMBERS_MOVED, "seems ")


class CheckFailed(Exception):
    """An answer is not fit to use. The message finishes "The translation of … "."""


def read_answer(answer: str | None) -> Parts:
    """Split an engine's XML into unescaped text and placeholders."""
    if answer is None:
        raise CheckFailed("did not come back")
    if "<" in answer:
        parts = _PLACEHOLDER.split(with_tidy_placeholders(answer.strip()))
        if any(map(_OTHER_TAG.search, parts[::2])):
            raise CheckFailed("added markup")
    else:
        parts = [answer.strip()]
    for index in range(0, len(parts), 2):
        text = parts[index]
        if "&" in text:
            text = _ENTITY.sub(_unescape, text)
        if not text.isprintable():
            if UNPRINTABLE.search(text):
                raise CheckFailed("held control characters")
            text = _LINE_END.sub(" ", text)
        parts[index] = text
    return tuple(parts)


def _unescape(entity: re.Match[str]) -> str:
    """Decode an entity, even one escaped twice. The source's own entities are never sent."""
    return html.unescape(f"&{entity[1]};")


def check_words(source: str, answer: str, pair: Pair) -> None:
    if not _LETTER.search(answer) and (
        not _FIGURE.search(answer) or _LETTER.search(in_digits(source, pair.source))
    ):
        raise CheckFailed("was empty")
    sent, came = length_of(source), length_of(answer)
    if came > 3 * sent + 30:
        raise CheckFailed("was far too long")
    if sent >= 30 and came < sent * 0.3:
        raise CheckFailed("was far too short")
    if sent >= 40 and came < sent * 0.6 and source[-1] in ".!?。" and not _FINISHED.search(answer):
        raise CheckFailed("was cut off")
    if came > 1.5 * sent and _REPEATED.search(answer) and not _REPEATED.search(source):
        raise CheckFailed("repeated itself")
    if "\ufffd" in answer and "\ufffd" not in source:
        raise CheckFailed("held garbled characters")
    if (
        ("*" in answer or "]" in answer)
        and _MARKDOWN.search(answer)
        and not _MARKDOWN.search(source)
    ):
        raise CheckFailed("added markup")
    check_figures(source, answer, pair)


def check_figures(source: str, answer: str, pair: Pair) -> None:
    """Compare numbers, dates, units and currencies."""
    if not _FIGURE.search(source + answer):
        return
    if not same_numbers(source, answer, pair) or not same_signs(source, answer):
        raise CheckFailed("changed a number")
    if long_fractions(source, pair.source) != long_fractions(answer, pair.target):
        raise CheckFailed("changed a number, since a comma or a point reads otherwise here")
    if not same_months(source, answer, pair):
        raise CheckFailed("changed a date")
    if not same_units(source, answer, pair) or not same_currencies(source, answer, pair):
        raise CheckFailed("changed a unit or a currency")


def check(sentence: Sentence, answer: Parts, pair: Pair = ANY_PAIR) -> None:
    if answer == sentence.parts:
        return
    if len(answer) > 1 or sentence.placeholders:
        check_placeholders(sentence, answer)
    check_words(_text(sentence.parts).strip(), _text(answer).strip(), pair)
    check_code(sentence, answer)


def check_code(sentence: Sentence, answer: Parts) -> None:
    """Compare code with the placeholders filled in, since text beside a link can lengthen it."""
    if _code(sentence, answer) != _code(sentence, sentence.parts):
        raise CheckFailed("added or changed a link, a variable or markup")


def check_wording(source: Parts, answer: Parts, pair: Pair, skip: frozenset[Check]) -> None:
    """Raise for an engine's answer whose words look wrong. A person's are never checked so."""
    if failed := failed_check(_text(source), _text(answer), pair, skip):
        raise CheckFailed(_WORDING[failed])


def check_doubts(sentence: Sentence, answer: Parts, pair: Pair) -> None:
    """Raise for a well-formed answer that only a person can tell from a wrong one."""
    source, text = _text(sentence.parts), _text(answer)
    if text.strip(" .") != source.strip(" ."):
        if changed_places(source, text, pair):
            raise CheckFailed(NUMBERS_MOVED)
    elif should_change(answer, pair):
        raise CheckFailed("came back unchanged")


def should_change(parts: Parts, pair: Pair) -> bool:
    """Whether a translation must differ from this text. Within one language, most need not."""
    return not pair.same_language and (is_prose(parts) or needs_translating(_text(parts), pair))


def is_untranslated(sentence: Sentence, answer: Parts) -> bool:
    """Whether ordinary prose came back unchanged. Names and loan words are allowed to."""
    return answer == sentence.parts and is_prose(answer)


def is_prose(parts: Parts) -> bool:
    return len(_SMALL_WORD.findall(_text(parts))) >= 5


def _text(parts: Parts) -> str:
    return " ".join(parts[::2]) if len(parts) > 1 else parts[0]


def length_of(text: str) -> int:
    """Measure text so that scripts compare: an ideograph counts as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * count_in(text, _IDEOGRAPH)


def check_placeholders(sentence: Sentence, answer: Parts) -> None:
    if answer[1::2] != sentence.parts[1::2]:
        if sorted(answer[1::2]) != sorted(sentence.placeholders):
            raise CheckFailed("lost or added a tag, a variable or a glossary term")
        after, before = _parents(sentence, answer), _parents(sentence, sentence.parts)
        if after != before or (sentence.keeps_order and list(after) != list(before)):
            raise CheckFailed("put tags or variables out of order")
    worded = _holding_words(sentence, sentence.parts)
    if worded and worded - _holding_words(sentence, answer):
        raise CheckFailed("left a link or a tag empty")
    merged = _MERGED.findall("".join(answer))
    if merged and len(merged) > len(_MERGED.findall("".join(sentence.parts))):
        raise CheckFailed("ran two links or tags together")


def _parents(sentence: Sentence, parts: Parts) -> dict[str, str]:
    """Map each piece of markup, in order, to the tag around it. Words may move freely."""
    within = [""]
    parents = {}
    for name in parts[1::2]:
        if sentence.placeholders[name].kind != WORD or sentence.placeholders[name].element:
            parents[name] = within[-1]
        if name.startswith("<g"):
            within.append(name)
        elif name.startswith("</") and len(within) > 1:
            within.pop()
    return parents


def _holding_words(sentence: Sentence, parts: Parts) -> set[str]:
    """Return the tags that hold words, and the fixed placeholders that words follow."""
    worded: set[str] = set()
    within: list[str] = []
    since = "start"
    for index, part in enumerate(parts):
        kind = sentence.placeholders[part].kind if index % 2 else None
        if kind in (None, WORD):
            if (within or sentence.keeps_order) and (kind or _WORDLIKE.search(part)):
                worded.update(within, [since] if sentence.keeps_order else [])
        elif kind == OPEN:
            within.append(part)
        elif kind == CLOSE:
            within.pop()
        elif kind == FIXED:
            since = part
    return worded


def _code(sentence: Sentence, parts: Parts) -> tuple[list[tuple[str, str]], int]:
    """Return the code, and the count of open `[`, which a later `]` could make a shortcode."""
    shown = parts[0]
    for index in range(1, len(parts), 2):
        shown += sentence.placeholders[parts[index]].shown + parts[index + 1]
    return code_in(shown), shown.count("[") - shown.count("]")
