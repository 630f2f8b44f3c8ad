"""A sentence as an engine sees it: words, and numbered placeholders for everything else."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape, unescape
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
)
from domain.text.protected import has_words
from domain.text.sentences import sentence_spans

# Text and placeholders alternate, with text first and last: ("Try ", "<g1>", "this", "</g1>", "").
Parts = tuple[str, ...]

_MARK = re.compile(f"[{OPEN}-{ORDERED_WORD}]{PADDING}*+")
PLACEHOLDER = re.compile(r"(</?g\d+>|<x\d+/>)")
_TAG = re.compile(f"[{OPEN}{CLOSE}]")
_TOUCHING = re.compile(rf"[{OPEN}{CLOSE}]*+[\w{WORD}「『“]")
_WORD_OR_TERM = re.compile(rf"[\w{WORD}]")
_INVISIBLE = re.compile("[\ufeff\u200b\xad]")
_SPACE = re.compile(r"(?<!\d)\s++|\s{2,}+|[\t\n\r\x85\u2028\u2029]")  # `5&nbsp;kg` stays whole
_TYPED_SPACES = re.compile(r"[ \t\r\n]++")
_EDGE = re.compile(rf"[\s{OPEN}{CLOSE}{DECORATION}{FIXED}{PADDING}\ufeff\u200b•·‣]|[-–—*]\s")
_RUN = re.compile(r"([\s.,;:!?)®™。、，]*+)(.*\S)?(\s*)", re.DOTALL)


class TermAt(NamedTuple):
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
        held = [(it.kind, it.shown, it.replaced, it.element) for it in self.placeholders.values()]
        return self.parts, self.keeps_order, *held

    @property
    def has_terms(self) -> bool:
        return any(each.term for each in self.placeholders.values())


def cut(passage: Passage, masked: str, terms: Sequence[TermAt]) -> Iterator[Sentence]:
    """Yield the sentences that have words to translate or a glossary term."""
    pieces, at = [], 0
    for term in terms:
        pieces += [masked[at : term.start], WORD.ljust(term.end - term.start, PADDING)]
        at = term.end
    masked = "".join([*pieces, masked[at:]])
    replacements = {term.start: term.replacement for term in terms}
    block = 0
    for start, end in sentence_spans(masked):
        if masked[start - 1 : start] == BREAK:
            block = start
        if _WORD_OR_TERM.search(masked, start, end):
            sentence = sentence_at(passage, masked, start, end, block, replacements)
            if sentence.text or sentence.has_terms:
                yield sentence


def as_xml(parts: Parts) -> str:
    xml = list(parts)
    for at in range(0, len(xml), 2):
        xml[at] = escape(xml[at], quote=False)
    return "".join(xml)


def as_parts(xml: str) -> Parts:
    return tuple(part if i % 2 else unescape(part) for i, part in enumerate(PLACEHOLDER.split(xml)))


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
    partners = _tag_pairs(passage, masked, start, end)
    start, end = _trimmed(masked, start, end, partners)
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
        placeholders[name] = Placeholder(
            kind,
            *span,
            shown,
            replacement is not None,
            first in passage.names,
            first in replacements,
        )
        parts.append(name)
        at = last
    parts.append(tidy(masked[at:end]))
    text = as_xml(tuple(parts)) if any(map(has_words, parts[::2])) else ""
    span = passage.starts[start], passage.starts[end]
    keeps_order |= passage.source.find("{%", *span) >= 0  # Liquid within a tag's attributes
    touches_next = _TOUCHING.match(masked, end) is not None
    return Sentence(
        *span, passage, block, tuple(parts), placeholders, keeps_order, touches_next, text
    )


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


def _trimmed(masked: str, start: int, end: int, partners: dict[int, int]) -> tuple[int, int]:
    """Narrow the span past spaces, bullets and tags at its edges, which need no engine."""
    first, last = start, end
    while first < last and _EDGE.match(masked, first):
        first += 1
    while first < last and _EDGE.match(masked, last - 1):
        last -= 1
    if masked[last - 1 : last] in (WORD, ORDERED_WORD):
        while last < end and masked[last] == PADDING:
            last += 1
    if not partners:
        return first, last
    # A pair with one half among the words is needed whole.
    needed = [other for at, other in partners.items() if first <= at < last]
    return min([first, *needed]), max([last, *(at + 1 for at in needed)])
