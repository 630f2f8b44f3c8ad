"""Cuts HTML into the strings that TranslatePress looks up when it shows a page.

A string is one text node. A block is an element's whole content, which keeps a sentence together
across inline tags, and which TranslatePress recognises by its words alone.
"""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from domain.errors import Refused
from domain.text.tags import Tag, tags

_INLINE = frozenset(
    {"a", "abbr", "b", "bdo", "br", "code", "del", "em", "font", "i", "img", "ins", "kbd", "mark"}
    | {"q", "s", "small", "span", "strike", "strong", "sub", "sup", "u", "wbr"}
)
_MAY_BE_BLOCKS = frozenset(
    {"p", "div", "li", "h1", "h2", "h3", "h4", "h5", "h6", "td", "th", "figcaption", "blockquote"}
    | {"cite", "label", "section", "article", "footer"}
)
_SPACE = re.compile(r"\A(?:[ \t\n\r\v\xa0]|&nbsp;)*+")
_SPACE_BACKWARDS = re.compile(r"\A(?:[ \t\n\r\v\xa0]|;psbn&)*+")
_OCTET = re.compile(r"%(?=[0-9a-fA-F]{2})")  # TranslatePress deletes these when it shows text
_JSON_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")  # as in a block's attributes
_PERCENT = "&#37;"
OTHER_TAGS = (
    "TranslatePress shows this text piece by piece, so its translation needs the same tags as "
    "the source, in the same order and with text in the same places"
)


class String(NamedTuple):
    start: int
    end: int
    original: str
    is_block: bool = False


class Run(NamedTuple):
    """What lies between two tags that are not inline."""

    nodes: list[String]  # one before, between and after its inline tags, even if empty
    inline: list[str]
    whole: String
    may_be_block: bool


IsWhole = Callable[[Run], bool]  # whether a run is shown as a block


def runs(markup: str) -> Iterator[Run]:
    nodes: list[String] = []
    inline: list[str] = []
    before, at = Tag(0, 0, ""), 0
    for tag in (*tags(markup), Tag(len(markup), len(markup), "")):
        nodes.append(_trimmed(markup, at, tag.start))
        at = tag.end
        if tag.name in _INLINE:
            inline.append(tag.name)
            continue
        fills = tag.closes and not before.closes and tag.name == before.name in _MAY_BE_BLOCKS
        is_cut = bool(set(inline) - {"br"}) and sum(bool(node.original) for node in nodes) > 1
        whole = _trimmed(markup, before.end, tag.start)._replace(is_block=True)
        yield Run(nodes, inline, whole, fills and is_cut)
        nodes, inline, before = [], [], tag


def strings(markup: str, is_whole: IsWhole) -> Iterator[String]:
    for run in runs(markup):
        yield from filter(has_words, [run.whole] if is_whole(run) else run.nodes)


def paired(source: str, translation: str, is_whole: IsWhole) -> Iterator[tuple[String, str]]:
    """Yield each of the source's strings with its part of the translation, or raise Refused."""
    ours, theirs = list(runs(source)), list(runs(translation))
    if len(ours) != len(theirs):
        raise Refused(OTHER_TAGS)
    for run, other in zip(ours, theirs, strict=True):
        if is_whole(run):
            pairs = [(run.whole, other.whole)]
        elif run.inline == other.inline:
            pairs = list(zip(run.nodes, other.nodes, strict=True))
        else:
            raise Refused(OTHER_TAGS)
        for string, part in pairs:
            if has_words(string) and part.original:
                yield string, part.original
            elif has_words(string) or has_words(part):
                raise Refused(OTHER_TAGS)


def has_words(string: String) -> bool:
    return any(map(str.isalpha, words(string.original)))


def words(markup: str) -> str:
    """Return the text without its tags, as TranslatePress compares blocks."""
    return re.sub(r"\s+", " ", html.unescape(re.sub(r"<[^<>]*+>", "", markup)).strip(), flags=re.A)


def bare_words(text: str) -> str:
    """Keep only the words, between spaces, since WordPress restyles the marks that it shows."""
    plain = html.unescape(_JSON_ESCAPE.sub(lambda it: chr(int(it[1], 16)), text))
    found = re.findall(r"[^\W_]+", re.sub(r"(?<=\d)×(?=\d)", "x", plain.casefold()))
    return f" {' '.join(found)} " if found else ""


def escaped(text: str) -> str:
    """Return the markup that WordPress's `esc_html` makes."""
    return html.escape(text).replace("&#x27;", "&#039;")


def protected(markup: str) -> str:
    """Spell `100%Baumwolle` or a link's `%20` so that it survives being shown."""
    return _OCTET.sub(_PERCENT, markup)


def unprotected(markup: str) -> str:
    return markup.replace(_PERCENT, "%")


def _trimmed(markup: str, start: int, end: int) -> String:
    text = markup[start:end]
    start = end - len(_SPACE.sub("", text))
    end = max(start, end - len(text) + len(_SPACE_BACKWARDS.sub("", text[::-1])))
    return String(start, end, markup[start:end])
