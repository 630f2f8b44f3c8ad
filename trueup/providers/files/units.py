"""A sentence and its translation, as XLIFF and TMX carry them between trueup and an agency.

Both formats have inline codes where trueup's sentences have placeholders.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from html import escape, unescape
from typing import Any, NamedTuple

from msgspec import Struct

from domain.field.states import State
from domain.field.submissions import SentenceUnit
from domain.text.segments import PLACEHOLDER, as_parts, normalize_spaces
from trueup.providers.files.spool import Spool

Element = Any  # lxml's, which has no types

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_PLAIN = re.compile("[\x00-\x1f\ufffe\uffff&<>\"']")
_WRAPPING = ("g", "pc")
_SIDES = {
    **dict.fromkeys(("bpt", "bx", "sc"), "open"),
    **dict.fromkeys(("ept", "ex", "ec"), "close"),
    **dict.fromkeys(("x", "ph", "it", "ut"), "single"),
}
# The attributes by which an opening code and its closing one, or a code and its copy in the
# translation, name each other.
_NAMING = ("startRef", "rid", "i", "id", "x")
_FIRST_REAL_YEAR = 1980  # for "never", tools write the year 1 or 1970


class OutgoingUnit(Struct, gc=False):
    """`source` and `text` are XML, with the sentence's placeholders."""

    language: str
    source: str
    context: str
    text: str | None
    state: State = State.FRESH
    author: str = "person"
    by_machine: bool = False
    found_in: tuple[str, str] = ("", "")  # the first field that holds it, and its resource's title
    note: str | None = None
    markup: dict[str, str] = {}  # by placeholder
    written_at: datetime | None = None

    @property
    def words(self) -> int:
        return len(unescape(PLACEHOLDER.sub("", self.source)).split())


@dataclass(frozen=True, slots=True)
class SentenceFile:
    name: str
    units: Spool[SentenceUnit]
    by_language: Mapping[str, Sequence[int]]  # indexes of `units`, one for each sentence
    notices: tuple[str, ...] = ()
    is_memory: bool = False  # TMX, and not XLIFF


class InlineCode(NamedTuple):
    side: str  # "open", "close" or "single"
    name: str


def marked_up(xml: str, markup: Mapping[str, str], code: Callable[[str, str], str]) -> str:
    """Escape a sentence's text, and write each placeholder as the format's inline `code`."""
    if not _NOT_PLAIN.search(xml):
        return xml
    parts = as_parts(_NOT_XML.sub("", xml))
    return "".join(
        code(part, markup.get(part, "")) if at % 2 else escaped(part)
        for at, part in enumerate(parts)
    )


def escaped(text: str) -> str:
    """Make text fit for an element or an attribute."""
    if not _NOT_PLAIN.search(text):
        return text
    return _NOT_XML.sub("", escape(text)).replace("\r", "&#13;")


def moment(text: str | None) -> datetime | None:
    """Read a time in ISO 8601, in Trados's form, or in Phrase's milliseconds. Its zone is UTC."""
    if not text:
        return None
    with suppress(ValueError, OverflowError, OSError):
        if "/" in text:
            found = datetime.strptime(f"{text}Z", "%m/%d/%Y %H:%M:%S%z")
        elif text.isdecimal() and len(text) > len("YYYYMMDD"):
            found = datetime.fromtimestamp(int(text) / 1000, UTC)
        else:
            found = datetime.fromisoformat(text)
        if found.year >= _FIRST_REAL_YEAR:
            return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    return None


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element, *tags: str) -> list[Element]:
    """Return the children with these names, in the element's own namespace."""
    wanted = _qualified(element.tag, tags)
    return [child for child in element if child.tag in wanted]


@lru_cache
def _qualified(parent: str, tags: tuple[str, ...]) -> set[str]:
    return {parent[: parent.find("}") + 1] + tag for tag in tags}


def as_sentences(source: Sequence[Element], target: Sequence[Element]) -> tuple[str, str]:
    """Return both as XML. Codes are numbered in the source's order, as trueup's sentences are."""
    if len(source) == len(target) == 1 and not (len(source[0]) or len(target[0])):  # no codes
        first, second = escape(source[0].text or "", False), escape(target[0].text or "", False)
        return normalize_spaces(first).strip(), second.strip()
    sides = [_named(source), _named(target)]
    codes = [each for each in sides[0] if isinstance(each, InlineCode)]
    placeholders: dict[InlineCode, str] = {}
    number, found = 0, set(codes)
    for code in codes:
        if code not in placeholders:
            number += 1
            closing = InlineCode("close", code.name)
            if code.side == "open" and closing in found and closing not in placeholders:
                placeholders |= {code: f"<g{number}>", closing: f"</g{number}>"}
            else:
                placeholders[code] = f"<x{number}/>"
    first, second = (
        "".join(
            # A code that the source lacks gets a number that no sentence has, and is refused.
            escape(each, quote=False) if isinstance(each, str) else placeholders.get(each, "<x0/>")
            for each in side
        )
        for side in sides
    )
    return normalize_spaces(first).strip(), second.strip()


def _named(elements: Sequence[Element]) -> list[str | InlineCode]:
    """Flatten the elements. Codes with no name, as TMX allows, are named by their order."""
    pieces = [piece for element in elements for piece in _pieces(element)]
    unnamed = [at for at, each in enumerate(pieces) if each == ("single", "")]
    for number, at in enumerate(unnamed):
        pieces[at] = InlineCode("single", f"#{number}")
    return pieces


def _pieces(element: Element) -> Iterator[str | InlineCode]:
    yield element.text or ""
    for child in element:
        tag, name = tag_of(child), next(filter(None, map(child.get, _NAMING)), "")
        # Trados and memoQ keep the words that a reviewer struck out.
        is_deleted = child.get("mtype") == "x-sdl-deleted" or child.get("{MQXliff}tctype") == "del"
        if tag in _WRAPPING:
            yield from (InlineCode("open", name), *_pieces(child), InlineCode("close", name))
        elif tag in _SIDES:
            yield InlineCode(_SIDES[tag], name)
        elif tag != "cp" and not is_deleted:  # a control character; the rest annotate their text
            yield from _pieces(child)
        yield child.tail or ""
