"""A sentence as an engine sees it: words, and numbered placeholders for everything else."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import unescape
from typing import NamedTuple

from msgspec import Struct

from domain.text.passages import (
    BREAK,
    CLOSE,
    DECORATION,
    FIXED,
    OPEN,
    ORDERED_WORD,
    PADDING,
    WORD,
    Passage,
    escaped,
)
from domain.text.protected import has_words
from domain.text.sentences import sentence_spans

# Text and placeholders alternate, with text first and last: ("Try ", "<g1>", "this", "</g1>", "").
Parts = tuple[str, ...]

_MARK = re.compile(f"[{OPEN}-{ORDERED_WORD}]{PADDING}*+")
PLACEHOLDER = re.compile(r"(</?g\d+>|<x\d+/>)")
_LOOSE_PLACEHOLDER = re.compile(r"<(x\d{1,3})(?: /|></\1)>")
_TAG = re.compile(f"[{OPEN}{CLOSE}]")
_TOUCHING = re.compile(rf"[{OPEN}{CLOSE}]*+[\w{WORD}「『“]")
_INVISIBLE = re.compile("[\ufeff\u200b\xad]")
_SPACE = re.compile(r"\s(?:\s++|(?<! )(?<!\d[^\t\n\r\x85\u2028\u2029]))")  # `5&nbsp;kg` stays whole
_TYPED_SPACES = re.compile(r"[ \t\r\n]++")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # the last is CJK's
_EDGE = f" {OPEN}{CLOSE}{DECORATION}{FIXED}{PADDING}\ufeff\u200b•·‣{_SPACES}"
_DASHES = "-–—*"  # with a space after it, each is a bullet
_DASHES_AND_WORDS = _DASHES + WORD + ORDERED_WORD
_BULLET_OR_EDGE = re.compile(rf"[{_EDGE}]|[{_DASHES}]\s")
_RUN = re.compile(r"([\s.,;:!?)®™。、，]*+)(.*\S)?(\s*)", re.DOTALL)


class TermAt(Struct, frozen=True, gc=False):
    start: int
    end: int
    replacement: str | None


class Placeholder(NamedTuple):
    """The part of a field that `<g1>`, `</g1>` or `<x1/>` replaces."""

    kind: str
    start: int  # in the field
    end: int
    shown: str  # as a reader will see it
    replaced: bool = False  # by the glossary, with `shown`
    element: bool = False  # it is markup, even if it reads as a word
    term: bool = False  # of the glossary


class Sentence(Struct, frozen=True, gc=False):
    start: int  # in the field
    end: int
    passage: Passage
    block: int  # shared by the sentences of one paragraph of a passage
    parts: Parts
    placeholders: Mapping[str, Placeholder]
    keeps_order: bool  # its tags must come back in the same order
    touches_next: bool  # the next words follow it with no space between
    text: str  # `parts` as XML; empty when there is nothing for an engine to do

    @property
    def shape(self) -> object:
        """All that its translation and the checks depend on, as a key."""
        if not self.placeholders:
            return self.parts, self.keeps_order
        held = [(it.kind, it.shown, it.replaced, it.element) for it in self.placeholders.values()]
        return self.parts, self.keeps_order, *held

    @property
    def has_terms(self) -> bool:
        return any(each.term for each in self.placeholders.values())


def cut(passage: Passage, terms: Sequence[TermAt]) -> list[Sentence]:
    """Return the sentences that have words to translate or a glossary term."""
    masked = passage.masked
    replacements: dict[int, str | None] = {}
    if terms:
        pieces, at = list[str](), 0
        for term in terms:
            pieces += masked[at : term.start], WORD.ljust(term.end - term.start, PADDING)
            at, replacements[term.start] = term.end, term.replacement
        masked = "".join([*pieces, masked[at:]])
    sentences, block = [], 0
    for start, end in sentence_spans(masked):
        if start and masked[start - 1] == BREAK:
            block = start
        first, last, words = _trimmed(masked, start, end)
        if not words.isprintable() or "  " in words:
            sentence = sentence_at(passage, masked, start, end, block, replacements)
            if sentence.text or sentence.has_terms:
                sentences.append(sentence)
        elif has_words(words):  # most sentences are words alone, with no mark and tidy spaces
            touches = masked[last : last + 1] != " " and bool(_TOUCHING.match(masked, last))
            start, end, xml = passage.starts[first], passage.starts[last], escaped(words)
            sentences.append(
                Sentence(start, end, passage, block, (words,), {}, False, touches, xml)
            )
    return sentences


def as_xml(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return escaped(parts[0])
    xml = list(parts)
    xml[::2] = map(escaped, parts[::2])
    return "".join(xml)


def as_parts(xml: str) -> Parts:
    parts = PLACEHOLDER.split(xml) if "<" in xml else [xml]
    if "&" in xml:
        parts[::2] = map(unescape, parts[::2])
    return tuple(parts)


def with_tidy_placeholders(answer: str) -> str:
    """Engines may write `<x1/>` as `<x1 />` or `<x1></x1>`."""
    return _LOOSE_PLACEHOLDER.sub(r"<\1/>", answer) if "<x" in answer else answer


def words_of(parts: Parts) -> str:
    """Return the text without its placeholders."""
    return " ".join("".join(parts[::2]).split())


def tidy_spaces(text: str) -> str:
    """Collapse the spaces that a person typed, but not a no-break one, which French needs."""
    return _TYPED_SPACES.sub(" ", text)


def normalize_spaces(text: str) -> str:
    """Collapse spaces and drop invisible characters, so that the memory finds the text."""
    if "  " not in text and text.isprintable():
        return text
    return _SPACE.sub(" ", _INVISIBLE.sub("", text))


def split_run(text: str) -> tuple[str, str, str]:
    """Split the text between two placeholders into what comes before its words, them, and after."""
    run = _RUN.match(text)
    if run is None or not has_words(text):
        return text, "", ""
    return run[1], run[2] or "", run[3]


def sentence_at(
    passage: Passage,
    masked: str,
    start: int,
    end: int,
    block: int,
    replacements: Mapping[int, str | None],
    tidy: Callable[[str], str] = normalize_spaces,
) -> Sentence:
    """Read a stretch of a passage as one sentence. `replacements` has each term, by its start."""
    first, last, words = _trimmed(masked, start, end)
    partners = _tag_pairs(passage, masked, start, end) if OPEN in words or CLOSE in words else {}
    start, end = first, last
    for at, other in partners.items():
        if first <= at < last:  # a pair with one half among the words is needed whole
            start, end = min(start, other), max(end, other + 1)
    parts: list[str] = []
    placeholders: dict[str, Placeholder] = {}
    closers: dict[int, tuple[str, int]] = {}
    at, number, keeps_order = start, 0, False
    while found := _MARK.search(masked, at, end):
        first, last = found.span()
        parts.append(tidy(masked[at:first]))
        kind = masked[first]
        if first in closers:
            name, last = closers[first]
        elif first in partners:
            number += 1
            name, inner = f"<g{number}>", first
            while partners.get(inner + 1) == partners[inner] - 1 > inner + 1:  # `<b><i>` as one
                inner += 1
            closers[partners[inner]] = f"</g{number}>", partners[first] + 1
            last = inner + 1
            keeps_order |= first not in passage.names
        else:
            number += 1
            name, kind = f"<x{number}/>", FIXED if kind in (OPEN, CLOSE) else kind
            keeps_order |= kind in (FIXED, ORDERED_WORD)
        replacement = replacements.get(first)
        shown = replacement or passage.text[first:last]
        span = passage.starts[first], passage.starts[last]
        origin = replacement is not None, first in passage.names, first in replacements
        placeholders[name] = Placeholder(kind, *span, shown, *origin)
        parts.append(name)
        at = last
    parts.append(tidy(masked[at:end]))
    text = as_xml(parts) if any(map(has_words, parts[::2])) else ""
    span = passage.starts[start], passage.starts[end]
    keeps_order |= passage.source.find("{%", *span) >= 0  # Liquid within a tag's attributes
    touches = _TOUCHING.match(masked, end) is not None
    return Sentence(*span, passage, block, tuple(parts), placeholders, keeps_order, touches, text)


def _tag_pairs(passage: Passage, masked: str, start: int, end: int) -> dict[int, int]:
    """Map each tag that opens and closes properly within the sentence to its other half."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for tag in _TAG.finditer(masked, start, end):
        at = tag.start()
        if tag[0] == OPEN:
            opened.append(at)
        elif opened and passage.names.get(opened[-1]) == passage.names.get(at):
            partners[at] = opened.pop()
            partners[partners[at]] = at
        else:
            opened.clear()
    return partners


def _trimmed(masked: str, start: int, end: int) -> tuple[int, int, str]:
    """Narrow the span past spaces, bullets and tags at its edges, which need no engine."""
    words = masked[start:end].lstrip(_EDGE)
    first, words = end - len(words), words.rstrip(_EDGE)
    last = first + len(words)
    if not words or (words[0] not in _DASHES and words[-1] not in _DASHES_AND_WORDS):
        return first, last, words
    while first < last and _BULLET_OR_EDGE.match(masked, first):
        first += 1
    while first < last and _BULLET_OR_EDGE.match(masked, last - 1):
        last -= 1
    if first < last and masked[last - 1] in (WORD, ORDERED_WORD):
        last = end - len(masked[last:end].lstrip(PADDING))
    return first, last, masked[first:last]
