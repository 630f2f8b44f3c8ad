"""A field cut into sentences, and put together again by splicing into its own text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Concatenate, ParamSpec, TypeVar

from domain.catalog.resources import Format
from domain.languages import ANY_PAIR, Pair, direction
from domain.text.html_fields import read_html
from domain.text.json_fields import NOT_UNDERSTOOD, read_json
from domain.text.page_builders import read_blocks
from domain.text.passages import (
    UNPRINTABLE,
    Direction,
    ParsedField,
    Passage,
    escaped,
    offsets,
    read_plain,
)
from domain.text.protected import mask
from domain.text.segments import Parts, Sentence, TermAt, cut, normalize_spaces, sentence_at
from domain.text.shortcodes import shortcode_labels
from domain.text.splicing import splice
from domain.text.typed_text import as_typed

OPENING_CHARACTERS = 120

_JSON = re.compile(
    r'\ufeff?\s*+(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:|\s*+\[\s*+"[^"]*+"(?:\s*+,\s*+"[^"]*+")*+\s*+\]\s*+\Z'
)
# Plural forms differ between languages, and PHP's strings state their own length.
_NOT_UNDERSTOOD = {
    "a message with plural or other variants": re.compile(
        r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal|choice)\s*+,"
    ),
    "serialized PHP data": re.compile(r'\A(?:a|O:\d++:"[^"]*+"):\d++:\{'),
}
# No markup, code or link can hide in these. Shopify's "Default Title" is no text at all.
_JUST_WORDS = re.compile(r"(?! *Default Title)[A-Za-z ,'/()-]{1,100}+(?:(?<= )\d{1,9})?")
_UNSPACED = re.compile(r"\S+")
_WORD = re.compile(r"[^\W\d_]{2,}")

P = ParamSpec("P")
T = TypeVar("T")
Terms = tuple[Sequence[TermAt], ...]  # for each passage, or for none


def is_json(text: str, format: Format) -> bool:
    """A text column may hold JSON too, as it does in shops that use a page builder."""
    return format is Format.JSON or _JSON.match(text) is not None


def _read(text: str, format: Format) -> ParsedField:
    if "{" in text:
        for syntax, pattern in _NOT_UNDERSTOOD.items():
            if pattern.search(text):
                return ParsedField((), NOT_UNDERSTOOD.format(syntax))
    if is_json(text, format):
        return read_json(text)
    if format is not Format.HTML:
        parsed = read_plain(text)
        return ParsedField((as_typed(parsed.passages[0]),)) if parsed.passages else parsed
    parsed, blocks = read_html(text), read_blocks(text) if "wp:" in text else ParsedField(())
    passages = *map(as_typed, parsed.passages), *blocks.passages
    return ParsedField(passages, parsed.problem or blocks.problem, parsed.directions)


class Document:
    passages: tuple[Passage, ...]
    problem: str | None  # why some of the field could not be read
    _directions: tuple[Direction, ...]

    def __init__(self, text: str, format: Format) -> None:
        self.text = text
        self._last_cut: tuple[Terms, list[Sentence]] | None = None
        if format is not Format.JSON and _JUST_WORDS.fullmatch(text):  # as most fields are
            escape = escaped if format is Format.HTML else str
            self.passages = (Passage(text, escape, False, text, offsets(len(text)), {}, text),)
            self.problem, self._directions = None, ()
            return
        parsed = _read(text, format)
        self.problem = parsed.problem
        self.passages = parsed.passages
        for passage in parsed.passages:
            if "[" in passage.text:
                self.passages += tuple(shortcode_labels(passage))
        for passage in self.passages:
            passage.masked = mask(passage.text)
        self._directions = parsed.directions

    @cached_property
    def opening(self) -> str:
        """Return its first words, on one line."""
        start = "".join(passage.text[: 4 * OPENING_CHARACTERS] for passage in self.passages[:1])
        return " ".join(UNPRINTABLE.sub(" ", start).split())[:OPENING_CHARACTERS]

    def sentences(self, terms: Terms = ()) -> list[Sentence]:
        last = self._last_cut
        if last is None or last[0] != terms:
            sentences: list[Sentence] = []
            for at, passage in enumerate(self.passages):
                sentences += cut(passage, terms[at] if terms else ())
            last = self._last_cut = terms, sentences
        return last[1]

    def joined(
        self, first: Sentence, last: Sentence, tidy: Callable[[str], str] = normalize_spaces
    ) -> Sentence:
        """Read from one sentence to another as a single one, with no glossary term hidden."""
        passage = first.passage
        start, end = (bisect_left(passage.starts, at) for at in (first.start, last.end))
        return sentence_at(passage, passage.masked, start, end, first.block, {}, tidy)

    def pieces(self, sentence: Sentence, parts_words: Callable[[str, str], bool]) -> list[Sentence]:
        """Cut a sentence at each space where `parts_words` says so of the words on either side."""
        passage, masked = sentence.passage, sentence.passage.masked
        start, end = (bisect_left(passage.starts, at) for at in (sentence.start, sentence.end))
        words = pairwise(_UNSPACED.finditer(masked, start, end))
        cuts = [right.start() for left, right in words if parts_words(_bare(left), _bare(right))]
        spans = pairwise([start, *cuts, end])
        found = (sentence_at(passage, masked, *span, sentence.block, {}) for span in spans)
        return [each for each in found if each.start < each.end]

    def write(self, translations: Iterable[tuple[Sentence, Parts]], pair: Pair = ANY_PAIR) -> str:
        """Return the field with these sentences replaced, running in the target's direction."""
        return splice(self.turned(pair), translations)

    def turned(self, pair: Pair) -> str:
        """Return the field with the target's `dir`. An element with no words keeps its own."""
        if not self._directions or (old := direction(pair.source)) == (
            new := direction(pair.target)
        ):
            return self.text
        words = [word.start() for word in _WORD.finditer(self.passages[0].masked)]
        text = list(self.text)
        for at, start, end in self._directions:
            has_words = bisect_left(words, start) < bisect_left(words, end)
            if has_words and self.text[at : at + len(old)].lower() == old:
                text[at : at + len(old)] = new
        return "".join(text)


def _bare(word: re.Match[str]) -> str:
    return normalize_spaces(UNPRINTABLE.sub("", word[0]))


def keeping_recent(read: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """Cache work on a field's text, as its languages follow closely. Fewer long ones are kept."""
    short, usual, long = (lru_cache(most)(read) for most in (2_048, 512, 128))

    def cached(text: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        size = len(text)
        reader: Callable[..., T] = short if size <= 150 else usual if size <= 4_000 else long
        return (reader if size <= 20_000 else read)(text, *args, **kwargs)

    return cached


document = keeping_recent(Document)
