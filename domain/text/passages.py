"""A field's visible text as flat strings, in which one control character stands for each tag.

Flat strings let regular expressions do the work, and the offsets lead back into the field.
"""

import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

BREAK = "\x00"  # no sentence crosses it: a block's edge, a line's end, `{% if %}`
OPEN = "\x01"
CLOSE = "\x02"
DECORATION = "\x03"  # plays no part in the grammar: an image, an emoji
FIXED = "\x04"  # the same, and its order matters: a shortcode
WORD = "\x05"  # stands for a word, and may move: a URL, a glossary term, `{{ count }}`
ORDERED_WORD = "\x06"  # stands for a word, and its order matters: `%s`
PADDING = "\x07"  # the rest of a protected stretch, so that offsets hold

Escape = Callable[[str], str]

# XML cannot carry these, and some would be taken for the marks above.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Scripts in which words touch their neighbours: Thai, Lao, Myanmar, Khmer, and those of CJK.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef"
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Chinese and Japanese, which have no spaces between sentences either.
_CHINESE_OR_JAPANESE = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f]")
LINE_END = re.compile("[\n\r\x85\u2028\u2029]")


@dataclass(slots=True)
class Passage:
    """Text that is read from start to end: a field's body, an `alt`, one string of a list."""

    source: str  # the whole field
    escape: Escape  # how new text is written here
    inside_tag: bool = False  # so it may lie within another passage's mark
    text: str = ""
    starts: "array[int]" = field(default_factory=lambda: array("I"))  # of each character
    names: dict[int, str] = field(default_factory=dict)  # of the tag at each mark that is one
    _pieces: list[str] = field(default_factory=list)

    def add_text(self, text: str, start: int, *, lines: bool) -> None:
        """Add text that is written as it reads. With `lines`, a line's end is a break."""
        if not text.isprintable():
            text = UNPRINTABLE.sub(DECORATION, text)
            text = LINE_END.sub(BREAK, text) if lines else text
        self._pieces.append(text)
        self.starts.extend(range(start, start + len(text)))

    def add_escaped(self, text: str, start: int, *, lines: bool) -> None:
        """Add what one entity or backslash escape reads as."""
        text = UNPRINTABLE.sub(DECORATION, text) or DECORATION
        self._pieces.append(LINE_END.sub(BREAK, text) if lines else text)
        self.starts.extend([start] * len(text))

    def add_mark(self, mark: str, start: int, name: str = "") -> None:
        """Add a mark for everything from `start` to whatever is added next."""
        if name:
            self.names[len(self.starts)] = name
        self._pieces.append(mark)
        self.starts.append(start)

    def add_part(self, other: "Passage", start: int, end: int) -> None:
        """Add a stretch of another reading of the same field."""
        shift = len(self.starts) - start
        self.names |= {at + shift: other.names[at] for at in range(start, end) if at in other.names}
        self._pieces.append(other.text[start:end])
        self.starts.extend(other.starts[start:end])

    def finish(self, end: int) -> "Passage":
        self.text = "".join(self._pieces)
        self._pieces.clear()
        self.starts.append(end)
        return self

    def label(self, start: int, end: int, escape: Escape) -> "Passage":
        """Return a part of this text that lies within a tag, as a passage of its own."""
        label = Passage(self.source, escape, inside_tag=True)
        label.add_part(self, start, end)
        return label.finish(self.starts[end])


class Direction(NamedTuple):
    """An `ltr` or `rtl` in an element's attributes."""

    at: int  # in the field
    start: int  # of the element's content, in the first passage
    end: int


@dataclass(frozen=True, slots=True)
class ParsedField:
    passages: tuple[Passage, ...]
    problem: str | None = None  # why some of the field could not be read
    directions: tuple[Direction, ...] = ()


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


def takes_no_space(character: str) -> bool:
    return not character.isascii() and _CHINESE_OR_JAPANESE.match(character) is not None


def read_plain(text: str) -> ParsedField:
    if text.strip() == "Default Title":  # Shopify's option value for a product with no options
        return ParsedField(())
    passage = Passage(text, escape=str)
    passage.add_text(text, 0, lines=True)
    return ParsedField((passage.finish(len(text)),))
