"""A field's visible text as flat strings, in which one control character stands for each tag.

Flat strings let regular expressions do the work, and the offsets lead back into the field.
"""

import re
from array import array
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec import Struct, field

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
_BEYOND_LATIN = re.compile("[^\x00-\xff\u2000-\u206f€™\ufeff]")
LINE_END = re.compile("[\n\r\x85\u2028\u2029]")
_COUNTED = array("I", range(8_192))  # copying numbers is far quicker than counting them


def offsets(length: int) -> "array[int]":
    """Return each offset in a text of this length, and its end."""
    return _COUNTED[: length + 1] if length < len(_COUNTED) else array("I", range(length + 1))


class Passage(Struct, gc=False):
    """Text that is read from start to end: a field's body, an `alt`, one string of a list."""

    source: str  # the whole field
    escape: Escape  # how new text is written here
    inside_tag: bool = False  # so it may lie within another passage's mark
    text: str = ""
    starts: "array[int]" = field(default_factory=partial(array, "I"))  # of each character
    names: dict[int, str] = {}  # of the tag at each mark that is one
    masked: str = ""  # `text` with a mark over each link or code, once it is in a document
    pieces: list[str] = []  # of `text`, until it is finished

    def add_text(self, text: str, start: int, *, lines: bool) -> None:
        """Add text that is written as it reads. With `lines`, a line's end is a break."""
        self.pieces.append(_printable(text, lines=lines))
        self.starts.extend(range(start, start + len(text)))

    def add_escaped(self, text: str, start: int, *, lines: bool) -> None:
        """Add what one entity or backslash escape reads as."""
        text = _printable(text, lines=lines) or DECORATION
        self.pieces.append(text)
        self.starts.extend([start] * len(text))

    def add_mark(self, mark: str, start: int, name: str = "") -> None:
        """Add a mark for everything from `start` to whatever is added next."""
        if name:
            self.names[len(self.starts)] = name
        self.pieces.append(mark)
        self.starts.append(start)

    def add_part(self, other: "Passage", start: int, end: int) -> None:
        """Add a stretch of another reading of the same field."""
        shift = len(self.starts) - start
        self.names |= {at + shift: other.names[at] for at in range(start, end) if at in other.names}
        self.pieces.append(other.text[start:end])
        self.starts.extend(other.starts[start:end])

    def finish(self, end: int) -> "Passage":
        self.text = "".join(self.pieces)
        self.pieces.clear()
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


class ParsedField(Struct, frozen=True, gc=False):
    passages: tuple[Passage, ...]
    problem: str | None = None  # why some of the field could not be read
    directions: tuple[Direction, ...] = ()


def escaped(text: str) -> str:
    """Write text for HTML or XML. `html.escape` takes twice as long."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def is_latin(text: str) -> bool:
    """Whether Latin-1 has all of its letters and digits."""
    return text.isascii() or not _BEYOND_LATIN.search(text)


def keeping(characters: re.Pattern[str]) -> bytes:
    return bytes(code if characters.match(chr(code)) else ord(" ") for code in range(256))


def spaced_out(latin: str, kept: bytes) -> str:
    """Put a space for each character not kept. This finds words far sooner than a pattern does."""
    return latin.encode("latin-1", "replace").translate(kept).decode("latin-1")


def count_in(text: str, runs: re.Pattern[str]) -> int:
    """Count the characters that a pattern finds."""
    return len("".join(runs.findall(text)))


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


def takes_no_space(character: str) -> bool:
    return not character.isascii() and _CHINESE_OR_JAPANESE.match(character) is not None


def read_plain(text: str) -> ParsedField:
    if text.strip() == "Default Title":  # Shopify's option value for a product with no options
        return ParsedField(())
    passage = Passage(text, str, False, _printable(text, lines=True), offsets(len(text)))
    return ParsedField((passage,))


def _printable(text: str, *, lines: bool) -> str:
    if text.isprintable():
        return text
    text = UNPRINTABLE.sub(DECORATION, text)
    return LINE_END.sub(BREAK, text) if lines else text
